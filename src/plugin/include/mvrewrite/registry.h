// How a plugin hands things to mvrewrite: it appends them to lists that hang on the server's
// rendezvous variables. Neither library links to the other, so they load in either order.
#pragma once

#include <new>

extern "C" {
#include "postgres.h"

#include "fmgr.h"
#include "utils/memutils.h"
#include "utils/plancache.h"
}

namespace mvrewrite {

// Raised whenever a struct in these headers changes its layout or meaning.
constexpr uint32 plugin_abi = 1;

// The start of every list entry, the same in every ABI. A kind of entry derives from it, adds its
// callbacks, and names itself in a `static constexpr const char *kind`.
struct Registration {
    uint32 abi = plugin_abi;
    uint32 size = 0;
    Registration *next = nullptr;
    const char *name = nullptr;
};

// The list of one kind, likewise the same in every ABI.
struct Registry {
    Registration *oldest;
    // Set by mvrewrite once it is loaded, to refuse a faulty entry while its plugin is loading.
    void (*admit)(const Registration &);
};

template <class Entry>
Registry &registry_of() {
    char name[NAMEDATALEN];
    snprintf(name, sizeof name, "mvrewrite %s", Entry::kind);
    void **variable = find_rendezvous_variable(name);
    if (*variable == nullptr)
        *variable = MemoryContextAllocZero(TopMemoryContext, sizeof(Registry));
    return *static_cast<Registry *>(*variable);
}

// Appends a copy of the entry to the list of its kind, for the life of the process.
template <class Entry>
void publish(const char *name, const Entry &entry) {
    if (name == nullptr || *name == '\0')
        ereport(ERROR, errcode(ERRCODE_INVALID_NAME),
                errmsg("an mvrewrite %s needs a name", Entry::kind));

    Registry &registry = registry_of<Entry>();
    Registration **end = &registry.oldest;
    for (; *end != nullptr; end = &(*end)->next)
        if (pg_strcasecmp((*end)->name, name) == 0)
            ereport(ERROR, errcode(ERRCODE_DUPLICATE_OBJECT),
                    errmsg("mvrewrite %s \"%s\" already exists", Entry::kind, name));

    Registration *copy = new (MemoryContextAlloc(TopMemoryContext, sizeof(Entry))) Entry(entry);
    copy->size = sizeof(Entry);
    copy->next = nullptr;
    copy->name = MemoryContextStrdup(TopMemoryContext, name);
    if (registry.admit != nullptr)
        registry.admit(*copy);
    *end = copy;
    ResetPlanCache();
}

} // namespace mvrewrite
