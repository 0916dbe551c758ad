// Containers and objects on MemoryContexts. Nothing here needs its destructor to run: an ereport
// may jump over it, and the context frees the memory.
#pragma once

#include "pg/server.h"

namespace mvrewrite {

// Allocates in the context that was current at its construction, so a container that grows later,
// say inside SPI, does not follow the caller into a context that is about to die.
template <class T>
class Allocator {
public:
    using value_type = T;

    Allocator() = default;
    explicit Allocator(MemoryContext context) : context_(context) {}
    template <class U>
    Allocator(const Allocator<U> &other) : context_(other.context()) {}

    T *allocate(std::size_t count) {
        static_assert(alignof(T) <= MAXIMUM_ALIGNOF);
        // NOLINTNEXTLINE(bugprone-sizeof-expression): T may well be a pointer
        return static_cast<T *>(MemoryContextAlloc(context_, count * sizeof(T)));
    }
    void deallocate(T *items, std::size_t) { pfree(items); }

    // A copy belongs to whoever made it, not to the cache it was copied from.
    Allocator select_on_container_copy_construction() const { return {}; }

    MemoryContext context() const { return context_; }
    bool operator==(const Allocator &) const = default;

private:
    MemoryContext context_ = CurrentMemoryContext;
};

template <class T>
using Vector = boost::container::vector<T, Allocator<T>>;

template <class T, std::size_t Inline>
using SmallVector = boost::container::small_vector<T, Inline, Allocator<T>>;

template <class Key, class Value>
using FlatMap =
    boost::container::flat_map<Key, Value, std::less<Key>, Allocator<std::pair<Key, Value>>>;

template <class Key>
using FlatSet = boost::container::flat_set<Key, std::less<Key>, Allocator<Key>>;

// A new object in the current context.
template <class T, class... Args>
T *make(Args &&...args) {
    return new (palloc(sizeof(T))) T{std::forward<Args>(args)...};
}

// Runs `work` with `context` current. An error leaves the switch to the server's recovery.
template <class Work>
auto in_context(MemoryContext context, Work &&work) {
    struct Restore {
        MemoryContext previous;
        ~Restore() { MemoryContextSwitchTo(previous); }
    } restore{MemoryContextSwitchTo(context)};
    return work();
}

// A borrowed callable, for interfaces that cannot be templates. std::function uses the C++ heap.
template <class Signature>
class FunctionRef;

template <class Result, class... Args>
class FunctionRef<Result(Args...)> {
public:
    template <class Callable>
    requires(std::is_class_v<Callable> && !std::is_same_v<Callable, FunctionRef>)
        FunctionRef(const Callable &callable)
        : callable_(&callable), call_([](const void *target, Args... args) -> Result {
              return (*static_cast<const Callable *>(target))(std::forward<Args>(args)...);
          }) {}

    FunctionRef(Result (*function)(Args...))
        : callable_(reinterpret_cast<const void *>(function)),
          call_([](const void *target, Args... args) -> Result {
              return reinterpret_cast<Result (*)(Args...)>(const_cast<void *>(target))(
                  std::forward<Args>(args)...);
          }) {}

    Result operator()(Args... args) const { return call_(callable_, std::forward<Args>(args)...); }

private:
    const void *callable_;
    Result (*call_)(const void *, Args...);
};

} // namespace mvrewrite
