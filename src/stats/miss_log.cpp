#include "stats/miss_log.h"

#include "stats/clipped_text.h"
#include "stats/shared_table.h"

namespace mvrewrite {
namespace {

struct Record {
    SharedCount calls;
    SharedCount microseconds;
    SharedCount last_seen;
    TimestampTz explained_at;
    uint32 circumstances;
    Oid view;
    ClippedText<2048> query;
    ClippedText<NAMEDATALEN> code;
    ClippedText<512> reason;
    ClippedText<512> fix;
};

constexpr int most_statements = 1000;
constinit SharedTable<MissKey, Record> table("mvrewrite misses", most_statements);

} // namespace

void reserve_miss_log() {
    reserve_at_startup<table>();
}

bool miss_cause_is_due(const MissKey &key, uint32 circumstances) {
    bool due = table.attached();
    table.find(key, [&](const Record &record) {
        due = record.circumstances != circumstances ||
              GetCurrentStatementStartTimestamp() - record.explained_at > USECS_PER_MINUTE;
    });
    return due;
}

void log_miss_cause(const MissKey &key, uint32 circumstances, const MissCause &cause) {
    table.write(key, [&](Record &record) {
        record.explained_at = GetCurrentStatementStartTimestamp();
        record.circumstances = circumstances;
        record.view = cause.view;
        record.query.set(cause.query);
        record.code.set(cause.code);
        record.reason.set(cause.reason);
        record.fix.set(cause.fix);
    });
}

void log_miss_call(const MissKey &key, int64 microseconds) {
    table.find(key, [&](Record &record) {
        record.calls.add(1);
        record.microseconds.add(microseconds);
        record.last_seen.set(GetCurrentStatementStartTimestamp());
    });
}

Vector<LoggedMiss> logged_misses() {
    Vector<LoggedMiss> misses;
    table.for_each([&](const MissKey &key, const Record &record) {
        if (key.database != MyDatabaseId || record.calls.get() == 0)
            return;
        MissCause cause{record.query.copy(), record.view, record.code.copy(), record.reason.copy(),
                        record.fix.copy()};
        misses.push_back(
            {key, cause, record.calls.get(), record.microseconds.get(), record.last_seen.get()});
    });
    return misses;
}

void reset_miss_log() {
    table.remove_if([](const MissKey &key) { return key.database == MyDatabaseId; });
}

} // namespace mvrewrite
