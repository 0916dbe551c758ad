// A lock for each tree that lets a committing writer leave out its mark.
//
// A mark is needless while every view that the write touches is stale anyway, but a refresh under
// way may be about to make one of them fresh. So a refresh holds the gates of its trees from before
// its snapshot until its commit, and a writer that cannot get the gate at once adds a mark. Writers
// hold it only while they commit, and never wait for it.
#pragma once

#include "readiness/own_writes.h"

namespace mvrewrite {

// Called as the transaction commits. If false, the gate stays held.
bool needs_mark(const OwnWrite &write);

void close_gate(Oid tree);

// Runs `work` unless another transaction holds the gate, and keeps all others out meanwhile.
void if_alone_at_gate(Oid tree, FunctionRef<void()> work);

} // namespace mvrewrite
