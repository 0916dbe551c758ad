// What mvrewrite.enable(), disable() and refresh() do. The current user must own the view, and
// there must be an active snapshot.
#pragma once

#include "catalog/options.h"

namespace mvrewrite {

void enable_view(Oid view, const EnrolmentOptions &options);
void disable_view(Oid view);

// Brings the view up to date in the cheapest way, and says what it did.
const char *refresh_view(Oid view);

// SECURITY LABEL FOR mvrewrite, which is how a dump restores the options. It refreshes nothing.
void restore_options(const SecLabelStmt *statement);

} // namespace mvrewrite
