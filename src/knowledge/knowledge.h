// The lattice over the server's values.
#pragma once

#include "knowledge/lattice.h"
#include "pg/memory.h"
#include "pg/node.h"

namespace mvrewrite {

// A value that is not NULL, compared byte for byte: 1.5 is not 1.50.
struct Image {
    Datum datum;
    int16 length;
    bool by_value;

    bool operator==(const Image &other) const;
};

using Knowledge = Lattice<Image>;

// Of each column of a relation. If it has no rows, all of them are at the bottom.
using Columns = Vector<Knowledge>;

Knowledge knowledge_of(const Const *constant);
Knowledge knowledge_of(bool value);

// A known value as a constant with the type, typmod and collation of `model`.
Node *constant_like(const Node *model, const Knowledge &known);

} // namespace mvrewrite
