// Why a view cannot serve, in words for the user.
#pragma once

#include "pg/server.h"

namespace mvrewrite {

struct Reason {
    const char *code = nullptr; // a fixed snake_case name; null when nothing stands in the way
    const char *text = nullptr; // lower case, naming the table, column or predicate
    const char *fix = nullptr;  // what to do about it, or null

    explicit operator bool() const { return code != nullptr; }
};

} // namespace mvrewrite
