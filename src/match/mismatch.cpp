#include "match/mismatch.h"

#include "expr/aggregates.h"
#include "pg/catalog_row.h"
#include "pg/expression_text.h"

namespace mvrewrite {
namespace {

const char *listed(const Mismatch &mismatch, const char *separator,
                   FunctionRef<bool(Node *)> wanted) {
    StringInfoData text;
    initStringInfo(&text);
    for (Node *subject : each(filtered(mismatch.subjects, wanted)))
        appendStringInfo(&text, "%s%s", text.len > 0 ? separator : "",
                         expression_text(subject, mismatch.range_table));
    return text.data;
}

bool never_rolls_up(Node *subject) {
    return is<Aggref>(subject) && roll_up(as<Aggref>(subject), subject) == nullptr;
}

} // namespace

int Mismatch::distance() const {
    // Each missing column or aggregate is one edit of the view, whichever kind comes first.
    constexpr int step = 10;
    int rank = static_cast<int>(Obstacle::InexactKey) - static_cast<int>(obstacle);
    return std::max(rank, 0) * step + std::min(list_length(subjects), step - 1);
}

Reason describe(const Mismatch &mismatch, Oid view) {
    auto every = [](Node *) { return true; };
    const char *all = listed(mismatch, ", ", every);
    const char *word = mismatch.word;
    switch (mismatch.obstacle) {
    case Obstacle::UnsupportedQuery:
        return {"unsupported_query", psprintf("the query has %s", word), nullptr};
    case Obstacle::DifferentQuery:
        return {"different_query",
                psprintf("the view has %s, so it answers only its own query", word),
                psprintf("leave %s out of the view, or repeat the view's query", word)};
    case Obstacle::TooManyMappings:
        return {"too_many_mappings",
                "the self-joins can be paired with the view's in too many ways",
                "list the tables in the view's order"};
    case Obstacle::ExtraTable:
        return {
            "extra_table",
            psprintf(
                "the view joins %s, which the query does not, and that may lose or repeat rows",
                word),
            psprintf("leave %s out of the view, or join it without a filter along a foreign key",
                     word)};
    case Obstacle::JoinsDiffer:
        return {"joins_differ",
                psprintf("the view's joins keep other rows of %s than the query's", word),
                "use the query's join types and ON conditions in the view"};
    case Obstacle::NeedsRows:
        return {"needs_rows", "the query needs single rows, and the view holds groups",
                "create a view without GROUP BY"};
    case Obstacle::ViewFilter:
        all = listed(mismatch, " AND ", every);
        return {"view_filter",
                psprintf("the view keeps only rows where %s, and the query may want others", all),
                psprintf("remove %s from the view%s", all, word ? word : "")};
    case Obstacle::GroupingSets:
        return {"grouping_sets", "the rows of the grouping sets cannot be told apart",
                "group the view plainly by all of the keys, or add grouping() of them to it"};
    case Obstacle::ViewHaving:
        return {"view_having",
                psprintf("the view keeps only groups where %s, and the query may want others", all),
                "remove HAVING from the view"};
    case Obstacle::NoWitness:
        return {"no_witness",
                psprintf("no column of the view tells whether a row has a partner in %s", word),
                psprintf("add %s to the view's select list, and to its GROUP BY if it has one",
                         *all != '\0' ? all : "a column of it that is never NULL")};
    case Obstacle::Setting:
        return {"other_setting", psprintf("the view was refreshed under another %s", word),
                psprintf("run REFRESH MATERIALIZED VIEW %s under this connection's %s",
                         qualified_name(view), word)};
    case Obstacle::InexactKey:
        return {"inexact_key",
                psprintf("the view's groups merge equal values of %s that the query can tell apart",
                         all),
                "group the view by the query's own expression"};
    case Obstacle::NoRollUp:
        if (any_of(each(mismatch.subjects), never_rolls_up))
            all = listed(mismatch, ", ", never_rolls_up);
        return {"no_roll_up", psprintf("%s cannot be combined from the view's finer groups", all),
                "create a view with the query's own GROUP BY"};
    case Obstacle::MissingColumn:
    case Obstacle::MissingAggregate:
        break;
    }
    const char *keys = listed(mismatch, ", ", [](Node *subject) { return !is<Aggref>(subject); });
    const char *aggregates =
        listed(mismatch, ", ", [](Node *subject) { return is<Aggref>(subject); });
    const char *add_keys = psprintf("add %s to the view's select list%s", keys, word ? word : "");
    return {mismatch.obstacle == Obstacle::MissingColumn ? "missing_column" : "missing_aggregate",
            psprintf("the view lacks %s", all),
            *aggregates == '\0' ? add_keys
            : *keys == '\0'     ? psprintf("add %s to the view", aggregates)
                                : psprintf("%s, and add %s", add_keys, aggregates)};
}

} // namespace mvrewrite
