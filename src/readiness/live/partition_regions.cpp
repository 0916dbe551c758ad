#include "readiness/live/partition_regions.h"

#include "expr/build.h"
#include "expr/comparison.h"
#include "expr/failure.h"
#include "expr/fold.h"
#include "expr/identity.h"
#include "expr/time/zone.h"
#include "match/time_buckets.h"
#include "pg/normal_form.h"
#include "pg/walk.h"
#include "readiness/family.h"
#include "readiness/live/outline.h"
#include "readiness/live/partition_bounds.h"

extern "C" {
#include "access/table.h"
#include "pgtime.h"
#include "utils/partcache.h"
}

namespace mvrewrite {
namespace {

// The table's entry, if each row of the joins' result holds exactly one of its rows.
int required_entry(const Query *query, const Node *node, Oid table) {
    check_stack_depth();
    if (auto *reference = as<RangeTblRef>(node)) {
        const RangeTblEntry *rte = rte_at(query, reference->rtindex);
        return rte->rtekind == RTE_RELATION && rte->relid == table && rte->inh ? reference->rtindex
                                                                               : 0;
    }
    auto *join = as<JoinExpr>(node);
    List *sides = join == nullptr ? as<FromExpr>(node)->fromlist : NIL;
    if (join != nullptr && (join->jointype == JOIN_INNER || join->jointype == JOIN_LEFT))
        sides = lappend(sides, join->larg);
    if (join != nullptr && (join->jointype == JOIN_INNER || join->jointype == JOIN_RIGHT))
        sides = lappend(sides, join->rarg);
    for (Node *side : each(sides))
        if (int index = required_entry(query, side, table))
            return index;
    return 0;
}

bool is_read_once(const Query *query, Oid table) {
    const Family &family = family_of(table);
    int count = 0;
    return !any_node(query, [&](Node *node) {
        auto *rte = as<RangeTblEntry>(node);
        return rte != nullptr && rte->rtekind == RTE_RELATION &&
               family.members.contains(rte->relid) && ++count > 1;
    });
}

// A grouping key whose stored value is only equal to those of the group's rows, as 1.5 is to 1.50.
struct LooseKey : KeyColumn {
    Oid equality; // the operator that it is grouped by

    bool agrees_with(Oid family, Oid collation) const {
        return op_in_opfamily(equality, family) && collation == column->varcollid;
    }
};

const FuncExpr *as_hash_test(const Node *node) {
    auto *call = as<FuncExpr>(node);
    return call != nullptr && call->funcid == F_SATISFIES_HASH_PARTITION ? call : nullptr;
}

// The btree family of a comparison or an IN list, if that is its type's default, and its collation.
std::pair<Oid, Oid> ordering_in(const Node *node) {
    if (auto *test = as<OpExpr>(node))
        return {ordering_of(test->opno, exprType(first(test->args))).family, test->inputcollid};
    if (auto *test = as<ScalarArrayOpExpr>(node))
        return {ordering_of(test->opno, exprType(first(test->args))).family, test->inputcollid};
    return {InvalidOid, InvalidOid};
}

// The arguments are the partitioned table, the modulus, the remainder and the partition key.
bool hashes_alike(const FuncExpr *test, const LooseKey &key) {
    Relation parent = table_open(DatumGetObjectId(first<Const>(test->args)->constvalue), NoLock);
    PartitionKey partitioning = RelationGetPartitionKey(parent);
    bool alike = true;
    for (int i = 0; i < partitioning->partnatts; i++)
        if (equal(without_relabelling(nth(test->args, i + 3)), key.definition))
            alike &= key.agrees_with(partitioning->partopfamily[i], partitioning->partcollation[i]);
    table_close(parent, NoLock);
    return alike;
}

// Has a test of which the key is an operand one result for all rows of a group?
bool treats_alike(const Node *test, const LooseKey &key) {
    if (const FuncExpr *hash = as_hash_test(test))
        return hashes_alike(hash, key);
    auto [family, collation] = ordering_in(test);
    return is<NullTest>(test) || key.agrees_with(family, collation);
}

// The view's columns that can tell which partition a row comes from.
struct Keys {
    Vector<KeyColumn> exact;
    Vector<LooseKey> loose;
    // Those that the view itself computes for every row of the table.
    List *always_computed = NIL;

    explicit Keys(const Outline &outline) {
        const Query *query = outline.query;
        bool takes_every_row = list_length(query->jointree->fromlist) == 1 &&
                               is<RangeTblRef>(first(query->jointree->fromlist)) &&
                               query->jointree->quals == nullptr;
        for (auto *output : each<TargetEntry>(query->targetList)) {
            Node *definition = as_node(output->expr);
            if (output->resjunk || expression_returns_set(definition) ||
                (is_grouped(query) && !outline.is_group_key(definition)))
                continue;
            KeyColumn key{fold(definition), makeVarFromTargetEntry(1, output)};
            const SortGroupClause *grouping =
                get_sortgroupref_clause_noerr(output->ressortgroupref, query->groupClause);
            if (!is_grouped(query) || equal_is_identical(definition))
                exact.push_back(key);
            else if (grouping != nullptr)
                loose.push_back({key, grouping->eqop});
            if (is_grouped(query) && takes_every_row)
                always_computed = lappend(always_computed, key.definition);
        }
    }
};

Region everything() {
    return {bool_const(true), bool_const(true)};
}

// Widens conditions on a table until the view's keys can tell them.
class Widener {
public:
    Widener(Oid view, const Outline &outline)
        : zone_((outline.settings & time_zone_setting) != 0 ? pg_get_timezone_name(session_timezone)
                                                            : nullptr),
          keys_(outline), buckets_(view, {keys_.exact.data(), keys_.exact.size()}, zone_) {}

    // The condition has no NOT above an AND or OR. The result will be put to the rows of other
    // partitions, and under other settings than their writers', so it keeps only what is safe
    // there.
    Region widen(Node *condition) const {
        check_stack_depth();
        CHECK_FOR_INTERRUPTS();
        bool safe = !is_unsafe(condition);
        if (Node *stored = safe ? on_keys(condition) : nullptr)
            return {stored, condition};
        auto *junction = as<BoolExpr>(condition);
        if (junction == nullptr || junction->boolop == NOT_EXPR)
            return safe ? whole_buckets(condition) : everything();
        List *stored = NIL;
        List *raw = NIL;
        for (Node *operand : each(junction->args)) {
            Region region = widen(operand);
            if (!is_true(region.stored)) {
                stored = lappend(stored, region.stored);
                raw = lappend(raw, region.raw);
            } else if (junction->boolop == OR_EXPR) {
                return region;
            }
        }
        auto join = junction->boolop == OR_EXPR ? any_true : all_true;
        return {join(stored), join(raw)};
    }

private:
    // A bucket lies near its rows, so only clock changes near a bound can put them on different
    // sides of it.
    bool hold(const List *guards, const Node *condition) const {
        using namespace chrono;
        Span span{minus_infinity, plus_infinity};
        std::optional<Comparison> bound = as_comparison(condition);
        if (auto *value = bound ? as<Const>(bound->right) : nullptr;
            value != nullptr && !value->constisnull && is_time_type(value->consttype)) {
            Micros time = time_of(value->constvalue, value->consttype);
            if (time > earliest_time && time < latest_time)
                span = Span{time, time}.widened(10 * one_year);
        }
        return all_of(each<List>(guards), [&](const List *stored) {
            Guard guard = read_guard(stored);
            // Some keys, such as a formatted time, confuse times that lie far apart.
            Span near = guard.number < 0 ? Span{minus_infinity, plus_infinity} : span;
            return guard.kind == GuardKind::Settings ||
                   (guard.kind == GuardKind::TimeZone &&
                    time_zone_guard_holds(guard, zone_, near.low, near.high, nullptr));
        });
    }

    bool can_fail(Node *expression) const {
        return !list_member(keys_.always_computed, expression) &&
               (own_failure(expression) != Failure::Never ||
                walk_children(expression, [&](Node *child) { return can_fail(child); }));
    }

    // Operator classes are trusted, as the server trusts them, but not what they are given.
    bool is_unsafe(Node *node) const {
        if (is<List>(node) || is<BoolExpr>(node) || as_hash_test(node) != nullptr ||
            OidIsValid(ordering_in(node).first))
            return walk_children(node, [&](Node *child) { return is_unsafe(child); });
        return settings_read_by(node) != 0 || can_fail(node);
    }

    // `user` is the node that takes the expression's value.
    Node *on_keys(Node *expression, const Node *user = nullptr) const {
        for (const KeyColumn &key : keys_.exact)
            if (equal(expression, key.definition))
                return as_node(key.column);
        for (const LooseKey &key : keys_.loose)
            if (equal(expression, key.definition) && treats_alike(user, key))
                return as_node(key.column);
        if (!is<List>(expression) && !is<RelabelType>(expression))
            user = expression;
        bool complete = !is<Var>(expression);
        Node *result = map_children(expression, [&](Node *child) {
            Node *value = on_keys(child, user);
            complete &= value != nullptr;
            return value != nullptr ? value : child;
        });
        if (complete)
            return result;
        List *guards = NIL;
        result = is<List>(expression) ? nullptr : buckets_.compute(expression, guards);
        return hold(guards, expression) ? result : nullptr;
    }

    // A bound inside a bucket: all but the buckets that lie wholly beyond it.
    Region whole_buckets(Node *bound) const {
        List *guards = NIL;
        std::optional<TimeSplit> beyond = buckets_.split(list_of(negate_clause(bound)), guards);
        if (!beyond || !hold(guards, bound))
            return everything();
        return {negate_clause(all_true(beyond->whole)),
                any_true(lcons(bound, mapped<List>(beyond->edges, all_true)))};
    }

    const char *zone_;
    Keys keys_;
    TimeBuckets buckets_;
};

bool is_hashed(const Node *condition) {
    return any_node(condition, [](Node *node) { return as_hash_test(node) != nullptr; });
}

struct Regions {
    MemoryContext context;
    Watch watch;
    Node *repair;
    Vector<Region> regions;
    bool usable = false;
};

void find_regions(Oid view, const Repair &repair, Regions &found) {
    found.repair = deep_copy(repair_to_node(repair));
    found.watch.add(view);
    for (const auto &[oid, member] : family_of(repair.partitioned).members)
        if (!member.is_leaf())
            found.watch.add(oid);
    const Outline &outline = outline_of(view);
    if (outline.not_separable || !is_read_once(outline.query, repair.partitioned))
        return;
    int index = required_entry(outline.query, as_node(outline.query->jointree), repair.partitioned);
    if (index == 0)
        return;
    Widener widener(view, outline);
    bool whole_rows = any_var(outline.query, [](const Var *var) { return var->varattno <= 0; });
    auto add = [&](Node *condition, Oid leaf) {
        ChangeVarNodes(condition, 1, index, 0);
        condition = fold(condition);
        Region region = widener.widen(condition);
        bool exact = !whole_rows && is_hashed(condition) && equal(region.raw, condition);
        if (!is_false(region.stored))
            found.regions.push_back(
                {deep_copy(region.stored), deep_copy(region.raw), exact ? leaf : InvalidOid});
        found.usable &= !is_true(region.stored);
    };
    found.usable = true;
    for (Oid leaf : each_oid(repair.changed_leaves))
        add(partition_condition(repair.partitioned, leaf), leaf);
    for (Oid parent : each_oid(repair.with_gaps))
        add(gap_condition(repair.partitioned, parent), InvalidOid);
}

OidCache<Regions> last_regions;

} // namespace

std::span<const Region> changed_regions(Oid view, const Repair &repair) {
    Regions *found = last_regions.find(view);
    if (found == nullptr || !found->watch.holds() || !equal(found->repair, repair_to_node(repair)))
        found = last_regions.build(view, [&](Regions &made) { find_regions(view, repair, made); });
    return {found->regions.data(), found->usable ? found->regions.size() : 0};
}

} // namespace mvrewrite
