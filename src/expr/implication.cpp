// The server's predicate_implied_by misses equalities between columns, commuted operands, discrete
// ranges and lists of over a hundred items, all of which views and ORMs are full of.
#include "expr/implication.h"

#include "expr/build.h"
#include "expr/clauses.h"
#include "expr/comparison.h"
#include "expr/fold.h"
#include "expr/identity.h"
#include "expr/same.h"
#include "expr/value_set.h"
#include "pg/normal_form.h"
#include "pg/walk.h"

namespace mvrewrite {
namespace {

constexpr int max_steps = 400;
constexpr int max_cases = 100; // of an OR or an IN list that is taken one by one

// The outcomes (less, equal, greater) that a strategy accepts, as bits.
int outcomes(int strategy) {
    constexpr std::array<int, not_equal_strategy + 1> bits{0,     0b100, 0b110, 0b010,
                                                           0b011, 0b001, 0b101};
    return bits.at(strategy);
}

// A test by <, <=, >= or >, with the smaller operand on the left.
std::optional<Comparison> as_inequality(const Node *condition) {
    auto test = as_comparison(condition);
    if (!test || test->strategy == BTEqualStrategyNumber || test->strategy == not_equal_strategy)
        return std::nullopt;
    if (test->strategy > BTEqualStrategyNumber) {
        std::swap(test->left, test->right);
        test->strategy = commuted(test->strategy);
    }
    return test;
}

// The `abc` of `text LIKE 'abc%'`; with `whole`, nothing else may follow the one wildcard.
std::optional<std::string_view> like_prefix(const Node *condition, bool whole) {
    auto *like = as<OpExpr>(condition);
    auto *pattern = like && like->opfuncid == F_TEXTLIKE ? as<Const>(second(like->args)) : nullptr;
    if (pattern == nullptr || pattern->constisnull || !equal_is_identical(first(like->args)))
        return std::nullopt;
    std::string_view characters = TextDatumGetCString(pattern->constvalue);
    std::size_t end = std::min(characters.find_first_of("%_\\"), characters.size());
    if (whole && (end + 1 != characters.size() || characters.back() != '%'))
        return std::nullopt;
    return std::string_view(characters.data(), end);
}

// The conditions of which one holds if this one does.
List *cases_of(const Node *condition) {
    if (is_orclause(condition))
        return as<BoolExpr>(condition)->args;
    auto *list = as<ScalarArrayOpExpr>(condition);
    if (list == nullptr || !list->useOr)
        return NIL;
    auto *constant = as<Const>(second(list->args));
    auto *spelled = as<ArrayExpr>(second(list->args));
    List *elements = constant && !constant->constisnull ? array_elements(constant)
                     : spelled && !spelled->multidims   ? spelled->elements
                                                        : NIL;
    return mapped(list_length(elements) <= max_cases ? elements : NIL, [&](Node *element) {
        Node *test = operation(list->opno, first(list->args), element);
        as<OpExpr>(test)->inputcollid = list->inputcollid;
        return test;
    });
}

class Prover {
public:
    explicit Prover(const Premises &premises) : premises_(premises) {}

    bool prove(const List *known, const Node *goal) {
        check_stack_depth();
        CHECK_FOR_INTERRUPTS();
        if (is_true(goal) || any_of(each(known), [&](Node *fact) {
                return is_false(fact) || (nodeTag(fact) == nodeTag(goal) && alike(fact, goal));
            }))
            return true;
        if (--steps_ < 0)
            return false;
        if (is_about_other_columns(known, goal))
            return false;
        if (is_andclause(goal))
            return all_of(each(as<BoolExpr>(goal)->args),
                          [&](Node *part) { return prove(known, part); });
        return by_comparison(known, goal) || by_values(known, goal) || by_prefix(known, goal) ||
               by_subquery(known, goal) ||
               (is_orclause(goal) && any_of(each(as<BoolExpr>(goal)->args),
                                            [&](Node *arm) { return prove(known, arm); })) ||
               by_substitution(known, goal) || by_cases(known, goal) || by_chain(known, goal);
    }

private:
    bool alike(const Node *a, const Node *b) const { return same(a, b, &premises_.classes); }

    bool is_among(const Node *expression, const List *group) const {
        return any_of(each(group), [&](Node *member) { return alike(member, expression); });
    }

    static bool is_about_other_columns(const List *known, const Node *goal) {
        auto test = as_comparison(goal);
        auto *column = test && is<Const>(test->right) ? as<Var>(test->left) : nullptr;
        return column != nullptr && column->varlevelsup == 0 && !any_var(known, [&](Var *var) {
                   return var->varno == column->varno && var->varattno == column->varattno;
               });
    }

    // Everything that a chain of equalities in one ordering ties to the expression, identical or
    // not.
    List *equal_to(const List *known, Node *expression, Oid family, Oid collation) const {
        List *group = list_of(expression);
        for (int size = 0; size != list_length(group);) {
            size = list_length(group);
            for (Node *fact : each(known)) {
                auto test = as_comparison(fact);
                if (!test || test->strategy != BTEqualStrategyNumber || test->family != family ||
                    test->collation != collation)
                    continue;
                bool has_left = is_among(test->left, group);
                if (has_left != is_among(test->right, group))
                    group = lappend(group, has_left ? test->right : test->left);
            }
        }
        return group;
    }

    // a = b AND b < c implies a <= c.
    bool by_comparison(const List *known, const Node *goal) const {
        auto wanted = as_comparison(goal);
        if (!wanted || is<Const>(wanted->right))
            return false;
        List *left = equal_to(known, wanted->left, wanted->family, wanted->collation);
        auto suffices = [&](int strategy) {
            return (outcomes(strategy) & ~outcomes(wanted->strategy)) == 0;
        };
        if (is_among(wanted->right, left))
            return suffices(BTEqualStrategyNumber) &&
                   (list_length(left) > 1 || premises_.never_null(wanted->left));
        List *right = equal_to(known, wanted->right, wanted->family, wanted->collation);
        return any_of(each(known), [&](Node *fact) {
            auto test = as_comparison(fact);
            return test && test->family == wanted->family && test->collation == wanted->collation &&
                   ((suffices(test->strategy) && is_among(test->left, left) &&
                     is_among(test->right, right)) ||
                    (suffices(commuted(test->strategy)) && is_among(test->right, left) &&
                     is_among(test->left, right)));
        });
    }

    // a < b implies a < c if b <= c.
    bool by_chain(const List *known, const Node *goal) {
        auto wanted = as_inequality(goal);
        return wanted && any_of(each(known), [&](Node *fact) {
                   Node *rest = rest_of_chain(fact, *wanted);
                   return rest != nullptr && prove(list_delete_ptr(list_copy(known), fact), rest);
               });
    }

    // What has to hold besides the fact for `wanted` to follow; null if the fact is no link to it.
    Node *rest_of_chain(const Node *fact, const Comparison &wanted) const {
        auto link = as_inequality(fact);
        auto in_same_order = [&](const std::optional<Comparison> &test) {
            return test && test->family == wanted.family && test->collation == wanted.collation;
        };
        if (!in_same_order(link) || is<Const>(link->left) || is<Const>(link->right))
            return nullptr;
        bool starts = alike(link->left, wanted.left);
        if (!starts && !alike(link->right, wanted.right))
            return nullptr;
        int strategy =
            link->strategy == BTLessStrategyNumber ? BTLessEqualStrategyNumber : wanted.strategy;
        Node *low = starts ? link->right : wanted.left;
        Node *high = starts ? wanted.right : link->left;
        Node *rest = is<Const>(low) ? comparison(commuted(strategy), high, low)
                                    : comparison(strategy, low, high);
        return in_same_order(as_comparison(rest)) ? rest : nullptr;
    }

    // x IN (2, 5) implies x > 1 AND x < 8.
    bool by_values(const List *known, const Node *goal) const {
        std::optional<Subject> subject = subject_of(goal);
        if (!subject)
            return false;
        // The goal must be exact for the subject itself; its equals may have other types.
        ValueSet allowed = ValueSet::passing(goal, *subject, [&](const Node *expression) {
            return alike(expression, subject->expression);
        });
        if (!allowed.is_exact())
            return false;
        List *group = equal_to(known, subject->expression, subject->family, subject->collation);
        auto is_subject = [&](const Node *expression) { return is_among(expression, group); };
        ValueSet possible = ValueSet::passing(all_true(list_copy(known)), *subject, is_subject);
        if (possible.is_within(allowed))
            return true;
        possible.exclude_null();
        return possible.is_within(allowed) && premises_.never_null(subject->expression);
    }

    bool by_prefix(const List *known, const Node *goal) const {
        auto wanted = like_prefix(goal, true);
        return wanted && any_of(each(known), [&](Node *fact) {
                   auto prefix = like_prefix(fact, false);
                   return prefix && prefix->starts_with(*wanted) &&
                          alike(first(as<OpExpr>(fact)->args), first(as<OpExpr>(goal)->args));
               });
    }

    // EXISTS implies EXISTS with fewer conditions, and NOT EXISTS one with more.
    static bool by_subquery(const List *known, const Node *goal) {
        auto subquery = [&](const Node *condition) -> Query * {
            if (is_notclause(condition) != is_notclause(goal))
                return nullptr;
            auto *link =
                as<SubLink>(is_notclause(goal) ? first(as<BoolExpr>(condition)->args) : condition);
            auto *query =
                link && link->subLinkType == EXISTS_SUBLINK ? as<Query>(link->subselect) : nullptr;
            return query && !is_grouped(query) && !query->limitOffset && !query->hasTargetSRFs
                       ? query
                       : nullptr;
        };
        const Query *wanted = subquery(goal);
        return wanted != nullptr && any_of(each(known), [&](Node *fact) {
                   const Query *given = subquery(fact);
                   return given != nullptr && (is_notclause(goal) ? is_narrower(wanted, given)
                                                                  : is_narrower(given, wanted));
               });
    }

    static bool is_narrower(const Query *narrow, const Query *wide) {
        auto unfiltered = [](const Query *query) {
            Query *copy = flat_copy(query);
            copy->jointree = makeFromExpr(query->jointree->fromlist, nullptr);
            return copy;
        };
        Comparer comparer;
        return comparer.same_rows(unfiltered(narrow), unfiltered(wide), [&] {
            return comparer.same_order_and_limit() &&
                   all_of(each(conjuncts_of(wide->jointree->quals)), [&](Node *wanted) {
                       return any_of(each(conjuncts_of(narrow->jointree->quals)),
                                     [&](Node *given) { return comparer.same(given, wanted); });
                   });
        });
    }

    // status = 'paid' implies lower(status) LIKE 'p%'.
    bool by_substitution(const List *known, const Node *goal) {
        Equivalences own = known == premises_.conditions ? premises_.classes : Equivalences(known);
        if (!own.has_constants() || checkExprHasSubLink(as_node(goal)) ||
            contain_aggs_of_level(as_node(goal), 0))
            return false;
        Node *pinned =
            map_vars(goal, [&](Var *var) { return as_node(own.constant_for(as_node(var))); });
        if (equal(pinned, goal))
            return false;
        Node *simpler = fold_filter(pinned);
        return simpler == nullptr || (!is<Const>(simpler) && prove(known, simpler));
    }

    bool by_cases(const List *known, const Node *goal) {
        List *columns = pull_vars_of_level(as_node(goal), 0);
        for (Node *fact : each(known)) {
            if ((!is_orclause(fact) && !is<ScalarArrayOpExpr>(fact)) ||
                !any_var(fact, [&](Var *var) { return is_among(as_node(var), columns); }))
                continue;
            List *cases = cases_of(fact);
            List *others = list_delete_ptr(list_copy(known), fact);
            if (cases != NIL && list_length(cases) <= max_cases &&
                all_of(each(cases), [&](Node *one) {
                    return prove(list_concat_copy(others, conjuncts_of(one)), goal);
                }))
                return true;
        }
        return false;
    }

    const Premises &premises_;
    int steps_ = max_steps;
};

} // namespace

bool implies(const Premises &premises, const Node *goal) {
    return Prover(premises).prove(premises.conditions, goal);
}

bool implies_for_execution(const List *conditions, const Node *goal, ParamListInfo params) {
    List *known =
        conjuncts_of(fold_filter(fold_for_execution(all_true(list_copy(conditions)), params)));
    return implies({known, Equivalences(known), [](const Node *) { return false; }},
                   fold_for_execution(goal, params));
}

} // namespace mvrewrite
