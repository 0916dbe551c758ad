#include "entry/command_hooks.h"

#include "catalog/storage.h"
#include "config/settings.h"
#include "entry/chain.h"
#include "oneof/surroundings.h"
#include "pg/event_trigger_switch.h"
#include "readiness/hidden_triggers.h"
#include "readiness/own_writes.h"
#include "refresh/commands.h"
#include "refresh/ddl.h"
#include "refresh/refresh_view.h"
#include "refresh/rewrites.h"

extern "C" {
#include "access/xact.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_extension.h"
#include "tcop/utility.h"
}

namespace mvrewrite {
namespace {

ProcessUtility_hook_type next_process_utility = nullptr;
object_access_hook_type next_object_access = nullptr;

template <class T>
const T *statement_as(const Node *node, NodeTag tag) {
    return node != nullptr && nodeTag(node) == tag ? reinterpret_cast<const T *>(node) : nullptr;
}

const CreateTableAsStmt *as_view_creation(const Node *node) {
    const auto *create = statement_as<CreateTableAsStmt>(node, T_CreateTableAsStmt);
    return create != nullptr && create->objtype == OBJECT_MATVIEW ? create : nullptr;
}

bool explains_view_creation(const Node *node) {
    const auto *explain = statement_as<ExplainStmt>(node, T_ExplainStmt);
    const Query *query = explain != nullptr ? as<Query>(explain->query) : nullptr;
    return query != nullptr && as_view_creation(query->utilityStmt) != nullptr;
}

// If not, the command fails by itself or has no concern with us.
bool can_track() {
    return !XactReadOnly && !IsInParallelMode() && OidIsValid(extension_oid());
}

// `run` carries out the statement that it is given.
void dispatch(const Node *node, FunctionRef<void(const Node *)> run) {
    auto as_written = [&] { run(node); };
    const auto *label = statement_as<SecLabelStmt>(node, T_SecLabelStmt);
    const auto *refresh = statement_as<RefreshMatViewStmt>(node, T_RefreshMatViewStmt);
    const auto *alter = statement_as<AlterTableStmt>(node, T_AlterTableStmt);
    if (const CreateTableAsStmt *create = as_view_creation(node);
        create != nullptr && can_track()) {
        create_tracked(create, as_written);
    } else if (refresh != nullptr && can_track()) {
        refresh_tracked(refresh, as_written);
    } else if (alter != nullptr && can_track()) {
        const AlterTableStmt *changed = spare_our_triggers(alter);
        without_rewriting([&] { run(changed != nullptr ? as_node(changed) : node); });
    } else if (label != nullptr && label->provider != nullptr &&
               strcmp(label->provider, label_provider) == 0 && (IsBinaryUpgrade || can_track())) {
        // Registering as a provider would make every SECURITY LABEL without FOR ambiguous.
        restore_options(label);
    } else if (explains_view_creation(node)) {
        without_rewriting(as_written);
    } else {
        as_written();
    }
}

[[gnu::hot]] void object_access(ObjectAccessType access, Oid catalog, Oid object, int column,
                                void *argument) {
    if (next_object_access != nullptr)
        next_object_access(access, catalog, object, column, argument);
    if (access == OAT_DROP && catalog == ExtensionRelationId)
        before_extension_drop(object);
    if (catalog != RelationRelationId || column != 0)
        return;
    if (access == OAT_DROP && OidIsValid(extension_oid()))
        before_drop(object);
    else if (access == OAT_POST_ALTER && OidIsValid(extension_oid()))
        before_relation_changes(object);
}

// Every function call in every statement pays for this hook, and most connections run no DDL.
void watch_objects() {
    static bool is_hooked = false;
    if (!std::exchange(is_hooked, true))
        next_object_access = std::exchange(object_access_hook, object_access);
}

bool is_ddl(Node *command) {
    return command_tag_event_trigger_ok(CreateCommandTag(command));
}

bool may_change_relations(Node *command) {
    return IsA(command, VacuumStmt) || IsA(command, ClusterStmt) || is_ddl(command);
}

bool escapes_event_triggers(Node *command, ProcessUtilityContext context) {
    return !event_triggers_fire() && context != PROCESS_UTILITY_SUBCOMMAND && is_ddl(command) &&
           can_track();
}

Surroundings surroundings_of(const Node *command) {
    switch (nodeTag(command)) {
    case T_ExplainStmt:
        return {.explaining = true};
    case T_CopyStmt:
        return {.writing = reinterpret_cast<const CopyStmt *>(command)->is_from};
    case T_AlterDomainStmt:
    case T_CreateTableAsStmt:
    case T_IndexStmt:
        return {.writing = true};
    default:
        return {};
    }
}

void process_utility(PlannedStmt *statement, const char *text, bool read_only_tree,
                     ProcessUtilityContext context, ParamListInfo parameters,
                     QueryEnvironment *environment, DestReceiver *destination,
                     QueryCompletion *completion) {
    restore_triggers();
    if (may_change_relations(statement->utilityStmt))
        watch_objects();
    int open_before = open_statement_count();
    auto run = [&](const Node *node) {
        PlannedStmt *to_run = statement;
        if (node != statement->utilityStmt) {
            to_run = flat_copy(statement);
            to_run->utilityStmt = as_node(node);
        }
        bool stands_in = escapes_event_triggers(to_run->utilityStmt, context);
        if (stands_in)
            before_ddl(node);
        follow_rewrites(node, [&] {
            next_process_utility(to_run, text, read_only_tree, context, parameters, environment,
                                 destination, completion);
        });
        if (stands_in)
            after_ddl(node);
    };
    run_within(surroundings_of(statement->utilityStmt),
               [&] { dispatch(statement->utilityStmt, run); });
    if (open_statement_count() > open_before && IsTransactionState())
        end_statements_after(open_before);
}

} // namespace

void install_command_hooks() {
    next_process_utility = chain(ProcessUtility_hook, process_utility, standard_ProcessUtility);
    if (!process_shared_preload_libraries_in_progress) // a command may be under way
        watch_objects();
}

} // namespace mvrewrite
