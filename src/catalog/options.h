// What the owner asked for a view. It is kept as the view's security label, which pg_dump and
// pg_upgrade carry along, and which publications and subscribers never see.
#pragma once

#include "pg/server.h"

extern "C" {
#include "datatype/timestamp.h"
}

namespace mvrewrite {

inline constexpr const char *label_provider = "mvrewrite";

struct EnrolmentOptions {
    bool enabled = true;
    bool live = false;
    std::optional<Interval> refresh_every;
};

// Raises an error for text that store_options would not write.
EnrolmentOptions parse_options(const char *label);

// Nothing for a view that was never given to enable() or disable().
std::optional<EnrolmentOptions> stored_options(Oid view);
void store_options(Oid view, const std::optional<EnrolmentOptions> &options);

// The OIDs of the views that have stored options.
List *views_with_options();

} // namespace mvrewrite
