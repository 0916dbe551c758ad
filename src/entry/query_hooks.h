// The planner's and the executor's hooks: a statement reaches OneOf, and its writes are noted.
#pragma once

namespace mvrewrite {

void install_query_hooks();

} // namespace mvrewrite
