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

// Raises an error if no library has added it.
const CostFunction &current_cost_function();
// Does it choose by the planner's costs alone?
bool is_planner(const CostFunction &function);

// The index of the candidate that the function picks.
std::size_t pick_candidate(const CostFunction &function, const CostContext &context);

} // namespace mvrewrite
