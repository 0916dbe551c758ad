#include "stats/miss_log.h"

#include "stats/shared_table.h"

extern "C" {
#include "mb/pg_wchar.h"
}

namespace mvrewrite {
namespace {

template <int Size>
class ClippedText {
public:
    void set(const char *text) {
        int length = text == nullptr ? 0 : static_cast<int>(strnlen(text, Size));
        length = pg_mbcliplen(text, length, Size - 1);
        *std::copy_n(text, length, bytes_.begin()) = '\0';
    }
    const char *copy() const { return bytes_[0] == '\0' ? nullptr : pstrdup(bytes_.data()); }

private:
    std::array<char, Size> bytes_;
};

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
