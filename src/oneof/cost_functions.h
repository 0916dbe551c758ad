// The built-in cost functions, and calling the one that mvrewrite.cost_function names.
#pragma once

#include "pg/server.h"

#include "mvrewrite/cost.h"

extern "C" {
#include "utils/guc.h"
}

namespace mvrewrite {

// Must precede the definition of mvrewrite.cost_function.
void install_cost_functions();
bool check_cost_function(char **name, void **extra, GucSource source);

bool cost_function_is_planner();
bool cost_function_wants_cheapest_view();

// The index of the candidate that the function picks. Raises an error if no library has added it.
std::size_t pick_candidate(const CostContext &context);

} // namespace mvrewrite
