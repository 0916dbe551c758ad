#include "knowledge/knowledge.h"

#include "expr/build.h"

extern "C" {
#include "utils/datum.h"
}

namespace mvrewrite {

bool Image::operator==(const Image &other) const {
    return length == other.length && by_value == other.by_value &&
           datum_image_eq(datum, other.datum, by_value, length);
}

Knowledge knowledge_of(const Const *constant) {
    if (constant->constisnull)
        return Knowledge::null();
    return Knowledge::constant(
        {constant->constvalue, static_cast<int16>(constant->constlen), constant->constbyval});
}

Knowledge knowledge_of(bool value) {
    return Knowledge::constant({BoolGetDatum(value), 1, true});
}

Node *constant_like(const Node *model, const Knowledge &known) {
    if (known.is_null())
        return null_like(model);
    const Image &image = known.value();
    return as_node(makeConst(exprType(model), exprTypmod(model), exprCollation(model), image.length,
                             datumCopy(image.datum, image.by_value, image.length), false,
                             image.by_value));
}

} // namespace mvrewrite
