#include "explain/misses.h"

#include "catalog/enrolment.h"
#include "config/settings.h"
#include "explain/findings.h"
#include "explain/rewritten_sql.h"
#include "pg/query_id.h"
#include "pg/subtransaction.h"
#include "stats/miss_log.h"

extern "C" {
#include "access/xact.h"
#include "common/hashfn.h"
}

namespace mvrewrite {
namespace {

// The diagnosis plans afresh, for the values at hand.
constexpr Reason cached_plan_missed{"cached_plan",
                                    "only a new plan for this execution could have used it",
                                    "set plan_cache_mode to force_custom_plan"};

std::string_view text_of(const Miss &miss) {
    int location = miss.execution->plannedstmt->stmt_location;
    int length = miss.execution->plannedstmt->stmt_len;
    const char *text = CleanQuerytext(miss.execution->sourceText, &location, &length);
    return {text, static_cast<std::size_t>(length)};
}

// Turning query ids on would tax every statement, so a miss that has none computes its own.
MissKey key_of(const Miss &miss) {
    auto id = static_cast<int64>(miss.execution->plannedstmt->queryId);
    return {MyDatabaseId, GetUserId(), id != 0 ? id : query_id_of(miss.statement)};
}

uint32 hash_of_views(const PlannedStmt *plan) {
    uint32 hash = 0;
    for (Oid table : each_oid(plan->relationOids))
        for (const Enrolment &enrolment : views_on(table))
            hash += murmurhash32(enrolment.view);
    return hash;
}

// The user asked for an answer, not for a diagnosis, so a failure of the latter stays in here.
MissCause find_cause(const Miss &miss) {
    std::string_view text = text_of(miss);
    MissCause cause{.query = pnstrdup(text.data(), text.size())};
    auto diagnose_nearest = [&] {
        Finding nearest = diagnose(miss.statement, miss.execution->sourceText,
                                   miss.execution->params, Depth::Nearest)
                              .findings.front();
        if (nearest.fate == Fate::Chosen)
            nearest.reason = cached_plan_missed;
        cause = {cause.query, nearest.view.value_or(InvalidOid), nearest.reason.code,
                 nearest.reason.text, nearest.reason.fix};
    };
    if (const ErrorData *error = run_and_roll_back(diagnose_nearest))
        cause = {cause.query, InvalidOid, "error", psprintf("no diagnosis: %s", error->message)};
    return cause;
}

void report(int level, const MissCause &cause) {
    const char *view =
        cause.view != InvalidOid ? relation_names(list_make1_oid(cause.view)) : nullptr;
    ereport(level, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
            errmsg("query is not answered from a materialized view"),
            view != nullptr ? errdetail("The nearest is %s, but %s.", view, cause.reason)
                            : errdetail("Reason: %s.", cause.reason),
            cause.fix != nullptr ? errhint("Fix: %s.", cause.fix) : 0);
}

} // namespace

void miss_started(const Miss &miss) {
    MissKey key = key_of(miss);
    uint32 circumstances = hash_of_views(miss.execution->plannedstmt);
    bool wanted = settings.on_miss != OnMissIgnore || miss_cause_is_due(key, circumstances);
    if (!wanted || IsInParallelMode())
        return;

    MemoryContext scratch =
        AllocSetContextCreate(CurrentMemoryContext, "mvrewrite miss", ALLOCSET_DEFAULT_SIZES);
    in_context(scratch, [&] {
        MissCause cause = find_cause(miss);
        log_miss_cause(key, circumstances, cause);
        if (settings.on_miss != OnMissIgnore)
            report(settings.on_miss == OnMissError ? ERROR : NOTICE, cause);
    });
    MemoryContextDelete(scratch);
}

void miss_ended(const Miss &miss, double milliseconds) {
    log_miss_call(key_of(miss), std::llround(milliseconds * 1000));
}

} // namespace mvrewrite
