// The hooks through which utility commands pass: refreshes, DDL, COPY and EXPLAIN.
#pragma once

namespace mvrewrite {

void install_command_hooks();

} // namespace mvrewrite
