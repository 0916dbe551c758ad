// Taking a place in one of the server's chains of hooks.
#pragma once

#include "pg/server.h"

namespace mvrewrite {

// Returns what `ours` is to call next.
template <class Hook>
Hook chain(Hook &hook, std::type_identity_t<Hook> ours, std::type_identity_t<Hook> standard) {
    Hook previous = std::exchange(hook, ours);
    return previous != nullptr ? previous : standard;
}

} // namespace mvrewrite
