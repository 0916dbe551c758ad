#include "catalog/source_names.h"

extern "C" {
#include "parser/scansup.h"
}

namespace mvrewrite {
namespace {

bool is_name_part(char byte) {
    return isalnum(static_cast<unsigned char>(byte)) || byte == '_' || IS_HIGHBIT_SET(byte);
}

void visit_truncated(char *name, FunctionRef<void(const char *)> visit) {
    truncate_identifier(name, static_cast<int>(strlen(name)), false);
    visit(name);
}

} // namespace

void for_each_name_in(const char *source, FunctionRef<void(const char *)> visit) {
    for (const char *at = source; *at != '\0';) {
        const char *end = at;
        while (is_name_part(*end) || (*end == '$' && end > at))
            end++;
        if (end > at)
            visit_truncated(downcase_identifier(at, static_cast<int>(end - at), false, false),
                            visit);
        else if (const char *closing = *at == '"' ? strchr(at + 1, '"') : nullptr)
            visit_truncated(pnstrdup(at + 1, closing - at - 1), visit);
        at = Max(end, at + 1);
    }
}

void for_each_operator_in(const char *source, FunctionRef<void(const char *)> visit) {
    constexpr const char *symbols = "+-*/<>=~!@#%^&|`?";
    for (const char *at = source; (at = strpbrk(at, symbols)) != nullptr;
         at += strspn(at, symbols)) {
        for (size_t length = Min(strspn(at, symbols), size_t{NAMEDATALEN - 1}); length > 0;
             length--) {
            visit(pnstrdup(at, length));
            if (at[length - 1] != '+' && at[length - 1] != '-')
                break;
        }
    }
}

} // namespace mvrewrite
