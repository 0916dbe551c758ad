// The hooks through which a statement reaches OneOf.
#pragma once

namespace mvrewrite {

void install_query_hooks();

} // namespace mvrewrite
