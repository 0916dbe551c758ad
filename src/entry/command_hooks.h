// The hooks through which tracking sees writes, refreshes and DDL.
#pragma once

namespace mvrewrite {

void install_tracking_hooks();

} // namespace mvrewrite
