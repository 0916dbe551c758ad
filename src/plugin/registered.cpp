#include "plugin/registered.h"

namespace mvrewrite {

void check_abi(const Registration &entry, const char *kind, std::size_t size) {
    if (entry.abi != plugin_abi || entry.size != size)
        ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
                errmsg("%s \"%s\" was built for another version of mvrewrite", kind, entry.name),
                errdetail("It has ABI %u and size %u; this version needs ABI %u and size %zu.",
                          entry.abi, entry.size, plugin_abi, size),
                errhint("Rebuild the plugin against the installed headers."));
}

} // namespace mvrewrite
