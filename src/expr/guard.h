// Guards: what a rewrite assumes and only executor start can tell. They are plain Node trees, so a
// cached plan can carry them. rewrite/guard_check.h evaluates them.
#pragma once

#include "expr/stability.h"

namespace mvrewrite {

enum class GuardKind {
    Condition,   // `detail` is true; it passes is_known_at_start
    Implication, // `detail` is (premises, goal); with this execution's values, they imply it
    Settings,    // the settings in `number` are those of the last refresh of view `relation`
    TimeZone,    // buckets of view `relation` serve in another zone; see match/time_buckets.h
    ForeignKey,  // no statement that could break a foreign key of table `relation` is under way
    AsStored,    // `relation` needs no repair: a view on it stands in, or `detail` could fail
};

struct Guard {
    GuardKind kind;
    Oid relation = InvalidOid;
    int number = 0;
    Node *detail = nullptr;
};

inline void add_guard(List *&guards, const Guard &guard) {
    List *numbers = list_make3_int(static_cast<int>(guard.kind), static_cast<int>(guard.relation),
                                   guard.number);
    guards = list_append_unique(guards, list_of(numbers, guard.detail));
}

inline Guard read_guard(const List *stored) {
    const List *numbers = first<List>(stored);
    return {static_cast<GuardKind>(nth_int(numbers, 0)), static_cast<Oid>(nth_int(numbers, 1)),
            nth_int(numbers, 2), second(stored)};
}

} // namespace mvrewrite
