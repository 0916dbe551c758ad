// The functions behind the views mvrewrite.views and mvrewrite.misses, and those that reset them.
#include "catalog/installation.h"
#include "oneof/explain_choice.h"
#include "oneof/preview.h"
#include "pg/catalog_row.h"
#include "pg/sql_function.h"
#include "readiness/status.h"
#include "refresh/attempts.h"
#include "stats/counters.h"
#include "stats/miss_log.h"
#include "stats/shared_memory.h"

extern "C" {
#include "catalog/pg_authid.h"
#include "utils/acl.h"
#include "utils/snapmgr.h"
}

using namespace mvrewrite;

namespace {

// Statements and error messages can quote their user's data.
bool may_read_texts_of(Oid user) {
    return user == GetUserId() || has_privs_of_role(GetUserId(), ROLE_PG_READ_ALL_STATS);
}

template <class T>
std::optional<T> only_if(bool known, T value) {
    return known ? std::optional(value) : std::nullopt;
}

} // namespace

MVREWRITE_SQL_FUNCTION(mvrewrite_view_state) {
    ResultRows rows(fcinfo);
    Oid view = PG_GETARG_OID(0);
    const auto *relation = cached_row<FormData_pg_class>(RELOID, view);
    if (relation == nullptr || relation->relkind != RELKIND_MATVIEW || is_store(view))
        return 0;

    Verdict verdict = preview_readiness(view);
    ViewStatus status = view_status(view, GetActiveSnapshot());
    std::optional<LastAttempt> attempt = last_attempt(view);
    std::optional<ViewCounters> counters = view_counters(view);
    const char *error = attempt ? attempt->error : nullptr;
    if (error != nullptr && !has_privs_of_role(GetUserId(), relation->relowner) &&
        !may_read_texts_of(relation->relowner))
        error = "<insufficient privilege>";

    rows.add(status.enrolled, readiness_name(verdict.readiness), verdict.reason.code,
             verdict.reason.text, verdict.reason.fix, status.stale_since, status.refreshed_at,
             status.settings, status.options.live, static_cast<int64>(verdict.pending_rows),
             status.options.refresh_every, attempt ? Field(attempt->milliseconds) : std::nullopt,
             error, counters ? Field(counters->hits) : std::nullopt,
             counters ? Field(counters->fallbacks) : std::nullopt);
    return 0;
}

MVREWRITE_SQL_FUNCTION(mvrewrite_list_misses) {
    require_shared_memory("mvrewrite.misses");
    ResultRows rows(fcinfo);
    for (const LoggedMiss &miss : logged_misses()) {
        bool visible = may_read_texts_of(miss.key.user);
        MissCause cause = visible ? miss.cause : MissCause{"<insufficient privilege>"};
        bool has_view = get_rel_relkind(cause.view) == RELKIND_MATVIEW;
        rows.add(miss.key.user, only_if(visible, miss.key.query_id), cause.query,
                 only_if(has_view, cause.view), cause.code, cause.reason, cause.fix, miss.calls,
                 static_cast<double>(miss.microseconds) / 1000, miss.last_seen);
    }
    return 0;
}

MVREWRITE_SQL_FUNCTION(mvrewrite_reset_counters) {
    require_shared_memory("mvrewrite.reset_counters");
    reset_view_counters(PG_ARGISNULL(0) ? InvalidOid : PG_GETARG_OID(0));
    PG_RETURN_VOID();
}

MVREWRITE_SQL_FUNCTION(mvrewrite_reset_misses) {
    require_shared_memory("mvrewrite.reset_misses");
    reset_miss_log();
    PG_RETURN_VOID();
}
