#include "knowledge/inference.h"

#include "knowledge/outputs.h"
#include "pg/walk.h"

namespace mvrewrite {
namespace {

// Recursive CTEs inside each other multiply their rounds. After this many levels have been read for
// the sake of a fixpoint, nothing is known of the next, which ends each loop at once.
constexpr int max_levels_in_rounds = 5000;

const Columns *cte_columns(const RangeTblEntry *rte, const Level *level) {
    for (Index up = 0; up < rte->ctelevelsup && level != nullptr; up++)
        level = level->parent;
    for (std::size_t i = 0; level != nullptr && i < level->ctes.size(); i++) {
        const auto *cte = nth<CommonTableExpr>(level->query->cteList, static_cast<int>(i));
        if (strcmp(cte->ctename, rte->ctename) == 0)
            return &level->ctes[i];
    }
    return nullptr;
}

Query *definition(const Level &level, std::size_t index) {
    return as<Query>(nth<CommonTableExpr>(level.query->cteList, static_cast<int>(index))->ctequery);
}

class Inference {
public:
    explicit Inference(const Observer *observer) : observer_(observer) {}

    // Without `wants_columns` the level is read for the observer's sake alone.
    Columns read(Query *query, const Level *parent, bool wants_columns = true) {
        check_stack_depth();
        CHECK_FOR_INTERRUPTS();
        if (open_fixpoints_ > 0 && ++levels_in_rounds_ > max_levels_in_rounds)
            return {};
        Level level{query, parent};
        level.rows.nest_in(facts_for_outer_references(parent));
        read_ctes(level);

        Columns columns;
        bool is_plain = query->commandType == CMD_SELECT && query->setOperations == nullptr;
        if (is_plain)
            describe(level, as_node(query->jointree), level.rows);
        else if (query->setOperations != nullptr)
            columns = columns_of_set_operation(
                query, [&](int index) { return read(rte_at(query, index)->subquery, &level); });
        else if (is_observed())
            read_subqueries(level, 0);

        if (is_observed()) {
            if (query->commandType == CMD_SELECT && query->hasSubLinks)
                read_subqueries(level, QTW_IGNORE_RT_SUBQUERIES);
            observer_->on_level(level);
        }
        return is_plain && wants_columns ? columns_of_select(level) : columns;
    }

private:
    bool is_observed() const { return observer_ != nullptr && open_fixpoints_ == 0; }

    // Grouping sets show a subquery NULLs that the sources do not have.
    static const Facts *facts_for_outer_references(const Level *parent) {
        return parent != nullptr && parent->query->groupingSets == NIL ? &parent->rows : nullptr;
    }

    void read_subqueries(const Level &level, int flags) {
        auto read_query = [&](Node *node) {
            if (auto *subquery = as<Query>(node))
                read(subquery, &level, false);
            return false;
        };
        walk_query(
            level.query, [&](Node *part) { return any_at_level(part, read_query); },
            flags | QTW_IGNORE_CTE_SUBQUERIES);
    }

    void read_ctes(Level &level) {
        List *ctes = level.query->cteList;
        std::size_t count = list_length(ctes);
        level.ctes.reserve(count);
        if (!any_of(each<CommonTableExpr>(ctes), [](auto *cte) { return cte->cterecursive; })) {
            for (std::size_t i = 0; i < count; i++)
                level.ctes.push_back(read(definition(level, i), &level));
            return;
        }

        for (const auto *cte : each<CommonTableExpr>(ctes))
            level.ctes.emplace_back(list_length(cte->ctecoltypes), Knowledge::bottom());
        open_fixpoints_++;
        level.recursion = find_fixpoint(level.ctes, [&](std::size_t i) {
            Columns found = read(definition(level, i), &level);
            found.resize(level.ctes[i].size(), Knowledge::top());
            return found;
        });
        open_fixpoints_--;
        for (std::size_t i = 0; i < count && is_observed(); i++)
            read(definition(level, i), &level, false);
    }

    // Adds a node of the join tree to `rows`, which it is inner-joined to.
    void describe(Level &level, Node *node, Facts &rows) {
        check_stack_depth();
        if (auto *from = as<FromExpr>(node)) {
            for (Node *item : each(from->fromlist))
                describe(level, item, rows);
            rows.assume(filter(level, from->quals, rows));
        } else if (auto *join = as<JoinExpr>(node)) {
            describe_join(level, join, rows);
        } else if (auto *reference = as<RangeTblRef>(node)) {
            describe_entry(level, reference->rtindex, rows);
        }
    }

    void describe_join(Level &level, JoinExpr *join, Facts &rows) {
        if (join->jointype == JOIN_INNER) {
            describe(level, join->larg, rows);
            describe(level, join->rarg, rows);
            rows.assume(filter(level, join->quals, rows));
        } else if (join->jointype == JOIN_LEFT || join->jointype == JOIN_RIGHT) {
            bool keeps_left = join->jointype == JOIN_LEFT;
            describe(level, keeps_left ? join->larg : join->rarg, rows);
            Facts side = separately(level, keeps_left ? join->rarg : join->larg);
            if (is_observed())
                filter(level, join->quals, rows.with_sources_of(side));
            side.assume(join->quals);
            rows.add_nullable_side(side);
        } else {
            Facts left = separately(level, join->larg);
            Facts right = separately(level, join->rarg);
            rows.add_nullable_side(left);
            rows.add_nullable_side(right);
        }
    }

    Facts separately(Level &level, Node *node) {
        Facts rows;
        rows.nest_in(facts_for_outer_references(level.parent));
        describe(level, node, rows);
        return rows;
    }

    void describe_entry(Level &level, int index, Facts &rows) {
        const RangeTblEntry *rte = rte_at(level.query, index);
        const Columns *cte = rte->rtekind == RTE_CTE ? cte_columns(rte, &level) : nullptr;
        if (cte != nullptr)
            rows.add_source(index, cte);
        else if (rte->rtekind == RTE_SUBQUERY)
            rows.add_source(index, make<Columns>(read(rte->subquery, &level)));
        else
            rows.add_source(index, rte);
    }

    const Node *filter(const Level &level, Node *&condition, const Facts &input) {
        if (condition != nullptr && is_observed())
            observer_->on_filter(level, condition, input);
        return condition;
    }

    const Observer *observer_;
    int open_fixpoints_ = 0;
    int levels_in_rounds_ = 0;
};

} // namespace

void observe_statement(Query *statement, const Observer &observer) {
    Inference(&observer).read(statement, nullptr, false);
}

Columns infer_columns(Query *query) {
    return Inference(nullptr).read(query, nullptr);
}

Columns infer_columns(const RangeTblEntry *rte) {
    if (rte->rtekind == RTE_SUBQUERY)
        return infer_columns(rte->subquery);
    return rte->rtekind == RTE_VALUES ? columns_of_values(rte) : Columns();
}

} // namespace mvrewrite
