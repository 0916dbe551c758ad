// What a user is told on asking for a live view.
#pragma once

#include "block/reason.h"

namespace mvrewrite {

// Why the view cannot be live; no reason if it can.
Reason why_not_live(Oid view);

// Names the further columns that would let more changes be merged into a live view.
void advise_on_live_view(Oid view);

} // namespace mvrewrite
