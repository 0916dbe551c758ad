// Our side of mvrewrite/registry.h: reading what plugins have published.
#pragma once

#include "pg/server.h"

#include "mvrewrite/registry.h"

namespace mvrewrite {

// Raises an error unless the entry was built from the same headers as we were.
void check_abi(const Registration &entry, const char *kind, std::size_t size);

// The entries of one kind, oldest first: for (const Entry &entry : Registered<Entry>()).
template <class Entry>
class Registered {
public:
    Registered begin() const { return *this; }
    std::default_sentinel_t end() const { return {}; }
    bool operator==(std::default_sentinel_t) const { return empty(); }
    void operator++() { current_ = current_->next; }
    const Entry &operator*() const { return checked(*current_); }

    bool empty() const { return current_ == nullptr; }

    // Null if there is none of that name.
    const Entry *find(const char *name) const {
        for (const Registration *entry = current_; entry != nullptr; entry = entry->next)
            if (pg_strcasecmp(entry->name, name) == 0)
                return &checked(*entry);
        return nullptr;
    }

    // Shows `Admit` every entry, now and as each is published. An error from it refuses the entry.
    template <void (*Admit)(const Entry &)>
    static void subscribe() {
        for (const Entry &entry : Registered())
            Admit(entry);
        registry_of<Entry>().admit = [](const Registration &entry) { Admit(checked(entry)); };
    }

private:
    static const Entry &checked(const Registration &entry) {
        check_abi(entry, Entry::kind, sizeof(Entry));
        return static_cast<const Entry &>(entry);
    }

    static const Registration *oldest() {
        static const Registry *registry = nullptr;
        if (registry == nullptr)
            registry = &registry_of<Entry>();
        return registry->oldest;
    }

    const Registration *current_ = oldest();
};

} // namespace mvrewrite
