// What a function's result depends on, besides its arguments. The server's volatility is too coarse
// for that: STABLE covers both now() and a cast that reads TimeZone, and some IMMUTABLE functions
// follow settings.
#pragma once

#include "expr/text_forms.h"

namespace mvrewrite {

struct FunctionTraits {
    SettingSet settings = 0;
    // It turns its arguments into text, or text into its result.
    std::optional<TextForm> converts = std::nullopt;
};

FunctionTraits traits_of(Oid function);

// The transition, final and other functions of an aggregate; none for any other function.
void for_each_support_function(Oid aggregate, FunctionRef<void(Oid)> visit);

} // namespace mvrewrite
