// The statements that ran on their tables although these have views, by user and query id.
#pragma once

#include "pg/memory.h"

namespace mvrewrite {

struct MissKey {
    Oid database;
    Oid user;
    int64 query_id;
};

// Why a statement missed. Long texts are cut.
struct MissCause {
    const char *query;
    Oid view = InvalidOid; // the nearest, if any
    const char *code = nullptr;
    const char *reason = nullptr;
    const char *fix = nullptr;
};

struct LoggedMiss {
    MissKey key;
    MissCause cause;
    int64 calls;
    int64 microseconds;
    int64 last_seen; // a TimestampTz
};

void reserve_miss_log();

// `circumstances` is a hash of whatever could change the cause. The cause is due when the statement
// is new, when they differ, and once a minute, since one query id covers many constants.
bool miss_cause_is_due(const MissKey &key, uint32 circumstances);
void log_miss_cause(const MissKey &key, uint32 circumstances, const MissCause &cause);
void log_miss_call(const MissKey &key, int64 microseconds);

// Both are about this database.
Vector<LoggedMiss> logged_misses();
void reset_miss_log();

} // namespace mvrewrite
