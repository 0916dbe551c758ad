// The server's List and Bitmapset as ranges, for range-for and the standard algorithms.
#pragma once

#include "pg/server.h"

namespace mvrewrite {

// Iterates by index, as foreach does, so appending to the list in the loop is safe. The end is
// fixed when the loop starts.
template <class Item, Item (*Read)(const List *, int)>
class ListRange {
public:
    struct Iterator {
        using iterator_category = std::forward_iterator_tag;
        using value_type = Item;
        using difference_type = int;
        using pointer = void;
        using reference = Item;

        const List *list = nullptr;
        int index = 0;

        Item operator*() const { return Read(list, index); }
        Iterator &operator++() { return ++index, *this; }
        Iterator operator++(int) { return {list, index++}; }
        bool operator==(const Iterator &) const = default;
    };

    explicit ListRange(const List *list) : list_(list) {}
    Iterator begin() const { return {list_, 0}; }
    Iterator end() const { return {list_, list_length(list_)}; }

private:
    const List *list_;
};

template <class T = Node>
T *nth(const List *list, int index) {
    return static_cast<T *>(list_nth(list, index));
}

template <class T = Node>
T *first(const List *list) {
    return nth<T>(list, 0);
}
template <class T = Node>
T *second(const List *list) {
    return nth<T>(list, 1);
}

template <class T = Node>
auto each(const List *list) {
    return ListRange<T *, nth<T>>(list);
}

inline Oid nth_oid(const List *list, int index) {
    return list_nth_oid(list, index);
}
inline int nth_int(const List *list, int index) {
    return list_nth_int(list, index);
}
inline auto each_oid(const List *list) {
    return ListRange<Oid, nth_oid>(list);
}
inline auto each_int(const List *list) {
    return ListRange<int, nth_int>(list);
}

template <class... Items>
List *list_of(Items *...items) {
    List *list = NIL;
    ((list = lappend(list, items)), ...);
    return list;
}

template <class Range, class Test>
bool any_of(const Range &range, Test &&test) {
    for (auto &&item : range)
        if (test(item))
            return true;
    return false;
}

template <class Range, class Test>
bool all_of(const Range &range, Test &&test) {
    return !any_of(range, [&](auto &&item) { return !test(item); });
}

// A new list of the items that pass the test.
template <class T = Node, class Test>
List *filtered(const List *list, Test &&test) {
    List *result = NIL;
    for (T *item : each<T>(list))
        if (test(item))
            result = lappend(result, item);
    return result;
}

// A new list of what `change` makes of each item.
template <class T = Node, class Change>
List *mapped(const List *list, Change &&change) {
    List *result = NIL;
    for (T *item : each<T>(list))
        result = lappend(result, change(item));
    return result;
}

// The members of a set, ascending.
struct Members {
    const Bitmapset *set;
    int current = -1;

    Members begin() const { return {set, bms_next_member(set, -1)}; }
    std::default_sentinel_t end() const { return {}; }
    int operator*() const { return current; }
    void operator++() { current = bms_next_member(set, current); }
    bool operator==(std::default_sentinel_t) const { return current < 0; }
};

inline Members members(const Bitmapset *set) {
    return {set};
}

} // namespace mvrewrite
