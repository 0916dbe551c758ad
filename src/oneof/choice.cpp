#include "oneof/choice.h"

namespace mvrewrite {
namespace {

constexpr const char *node_name = "mvrewrite Choice";

Branch *copy_of(const Branch *branch) {
    return branch != nullptr ? make<Branch>(branch->copy()) : nullptr;
}

void copy_choice(ExtensibleNode *to, const ExtensibleNode *from) {
    const auto *source = reinterpret_cast<const Choice *>(from);
    auto *target = new (to) Choice(*source);
    target->original = source->original.copy();
    target->stock = copy_of(source->stock);
    target->offer = source->offer.copy();
}

bool equal_choices(const ExtensibleNode *a, const ExtensibleNode *b) {
    return a == b;
}

// For debug_print_plan.
void print_choice(StringInfo out, const ExtensibleNode *node) {
    auto print = [&](const char *label, const Branch *branch) {
        appendStringInfo(out, " :%s %s", label,
                         nodeToString(branch->plan ? branch->plan->statement : nullptr));
    };
    const auto *choice = reinterpret_cast<const Choice *>(node);
    print("stock", choice->stock);
    for (const auto *branch : each<Branch>(choice->offer ? choice->offer->branches : NIL))
        print("branch", branch);
}

// Parallel workers receive parts of the chosen branch, never the carrier.
void read_choice(ExtensibleNode *) {
    elog(ERROR, "a OneOf plan cannot be read from text");
}

const ExtensibleNodeMethods choice_methods{node_name,     sizeof(Choice), copy_choice,
                                           equal_choices, print_choice,   read_choice};

} // namespace

BranchPlan BranchPlan::copy() const {
    BranchPlan result = *this;
    result.statement = deep_copy(statement);
    for (List **list : {&result.repairs, &result.tables, &result.indexes, &result.functions})
        *list = deep_copy(*list);
    return result;
}

Branch Branch::copy() const {
    return {deep_copy(query), list_copy(views), deep_copy(guards),
            least_cost,       readiness,        plan.copy()};
}

Offer Offer::copy() const {
    Offer result = *this;
    result.branches = mapped<Branch>(branches, copy_of);
    result.amended = copy_of(amended);
    result.permissions = permissions.copy();
    for (List **list : {&result.relations, &result.tables, &result.left_out})
        *list = list_copy(*list);
    return result;
}

Choice *Choice::of(const Original &original, bool custom) {
    auto *choice = make<Choice>();
    choice->node = {T_ExtensibleNode, node_name};
    choice->original = original;
    choice->stock = make<Branch>();
    choice->custom = custom;
    return choice;
}

void register_choice_node() {
    RegisterExtensibleNodeMethods(&choice_methods);
}

} // namespace mvrewrite
