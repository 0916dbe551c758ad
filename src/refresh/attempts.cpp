#include "refresh/attempts.h"

#include "stats/clipped_text.h"
#include "stats/shared_table.h"

extern "C" {
#include "utils/timestamp.h"
}

namespace mvrewrite {
namespace {

struct Attempt {
    TimestampTz started;
    double milliseconds;
    ClippedText<256> error;
};

constexpr int most_views = 2048;
constinit SharedTable<ViewKey, Attempt> attempts("mvrewrite refresh attempts", most_views);

} // namespace

void reserve_attempts() {
    reserve_at_startup<attempts>();
}

void record_attempt(Oid view, TimestampTz started, const char *error) {
    double milliseconds = static_cast<double>(GetCurrentTimestamp() - started) / 1000;
    attempts.write({MyDatabaseId, view}, [&](Attempt &stored) {
        stored.started = started;
        stored.milliseconds = milliseconds;
        stored.error.set(error);
    });
}

std::optional<LastAttempt> last_attempt(Oid view) {
    std::optional<LastAttempt> last;
    attempts.find({MyDatabaseId, view}, [&](const Attempt &stored) {
        last = {stored.started, stored.milliseconds, stored.error.copy()};
    });
    return last;
}

} // namespace mvrewrite
