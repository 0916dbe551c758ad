// The server does not know what a function's body refers to if that is a string. These find all
// that it might, in any language, and so far more than it does.
#pragma once

#include "pg/memory.h"

namespace mvrewrite {

// Each word in lower case, and whatever stands between two double quotes.
void for_each_name_in(const char *source, FunctionRef<void(const char *)> visit);

// Each run of operator characters, also without the signs at its end.
void for_each_operator_in(const char *source, FunctionRef<void(const char *)> visit);

} // namespace mvrewrite
