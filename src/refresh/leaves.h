// The leaves of a view's tables as they are now, for its record.
#pragma once

#include "catalog/view_inputs.h"
#include "readiness/record.h"

namespace mvrewrite {

// In the record's order, with `columns` left empty.
Vector<Leaf> current_leaves(const ViewInputs &inputs);

// The leaf's columns whose update can change what the view reads of it.
ColumnMask columns_read(const Leaf &leaf, const ViewInputs &inputs);

} // namespace mvrewrite
