// Our own phases and rules.
#pragma once

namespace mvrewrite {

// Must precede the definition of mvrewrite.disabled_rules, which checks names against them.
void install_default_phases();

} // namespace mvrewrite
