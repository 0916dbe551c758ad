// An async rule on libpq. A second server, named by remote_bounds.server, keeps
//
//     CREATE TABLE lower_bounds (table_name text, column_name text, bound text);
//
// where each row promises that the column is at least the bound in every row of the table. The rule
// adds those promises to the query's WHERE clause, so that partitions are pruned and views with a
// filter match.
#include "mvrewrite/plugin.h"

extern "C" {
#include "libpq-fe.h"
#include "nodes/makefuncs.h"
#include "parser/parse_collate.h"
#include "parser/parse_oper.h"
#include "parser/parsetree.h"
#include "rewrite/rewriteManip.h"
#include "storage/fd.h"
#include "utils/builtins.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"
}

namespace {

using namespace mvrewrite;

char *server = nullptr;

// Calls visit(index, table) for each table of the FROM clause that no outer join can pad.
template <class Visit>
void for_each_table(const Query *query, Node *node, const Visit &visit) {
    if (IsA(node, FromExpr)) {
        List *items = castNode(FromExpr, node)->fromlist;
        for (int i = 0; i < list_length(items); i++)
            for_each_table(query, static_cast<Node *>(list_nth(items, i)), visit);
    } else if (IsA(node, JoinExpr)) {
        const JoinExpr *join = castNode(JoinExpr, node);
        if (join->jointype == JOIN_INNER || join->jointype == JOIN_LEFT)
            for_each_table(query, join->larg, visit);
        if (join->jointype == JOIN_INNER || join->jointype == JOIN_RIGHT)
            for_each_table(query, join->rarg, visit);
    } else {
        int index = castNode(RangeTblRef, node)->rtindex;
        if (const RangeTblEntry *rte = rt_fetch(index, query->rtable); rte->rtekind == RTE_RELATION)
            visit(index, rte->relid);
    }
}

template <class Visit>
void for_each_table(const Query *query, const Visit &visit) {
    for_each_table(query, reinterpret_cast<Node *>(query->jointree), visit);
}

char *name_of(Oid table) {
    return quote_qualified_identifier(get_namespace_name(get_rel_namespace(table)),
                                      get_rel_name(table));
}

Node *at_least(int index, Oid table, const char *column_name, char *bound) {
    AttrNumber column = get_attnum(table, column_name);
    if (column == InvalidAttrNumber)
        ereport(ERROR, errcode(ERRCODE_UNDEFINED_COLUMN),
                errmsg("lower_bounds names column \"%s\", which %s does not have", column_name,
                       name_of(table)));
    Oid type = InvalidOid;
    Oid collation = InvalidOid;
    int32 typmod = -1;
    get_atttypetypmodcoll(table, column, &type, &typmod, &collation);

    Var *left = makeVar(index, column, type, typmod, collation, 0);
    Const *right = makeConst(UNKNOWNOID, -1, InvalidOid, -2, CStringGetDatum(bound), false, false);
    ParseState *parser = make_parsestate(nullptr);
    List *name = list_make2(makeString(pstrdup("pg_catalog")), makeString(pstrdup(">=")));
    auto *test = reinterpret_cast<Node *>(make_op(parser, name, reinterpret_cast<Node *>(left),
                                                  reinterpret_cast<Node *>(right), nullptr, -1));
    assign_expr_collations(parser, test);
    return test;
}

class FetchBounds {
public:
    Wait start(const RuleContext &context) {
        if (*server == '\0' || context.query->commandType != CMD_SELECT)
            return Wait::done();
        for_each_table(context.query, [&](int, Oid table) {
            names_ = names_ ? psprintf("%s\n%s", names_, name_of(table)) : name_of(table);
        });
        if (names_ == nullptr)
            return Wait::done();

        ReserveExternalFD();
        step_ = Step::Connecting;
        connection_ = PQconnectStart(server);
        check(PQstatus(connection_) != CONNECTION_BAD);
        return Wait::writable(PQsocket(connection_));
    }

    Wait poll() {
        if (step_ == Step::Connecting)
            return connect();
        return step_ == Step::Sending ? send() : receive();
    }

    bool apply(RuleContext &context) {
        if (bounds_ == nullptr)
            return false;
        bool changed = false;
        for_each_table(context.query, [&](int index, Oid table) {
            for (int row = 0; row < PQntuples(bounds_); row++) {
                if (strcmp(PQgetvalue(bounds_, row, 0), name_of(table)) != 0)
                    continue;
                AddQual(context.query, at_least(index, table, PQgetvalue(bounds_, row, 1),
                                                PQgetvalue(bounds_, row, 2)));
                changed = true;
            }
        });
        return changed;
    }

    void finish() {
        if (step_ == Step::Idle)
            return;
        PQclear(bounds_);
        PQfinish(connection_);
        ReleaseExternalFD();
    }

private:
    enum class Step { Idle, Connecting, Sending, Receiving };

    Wait connect() {
        PostgresPollingStatusType status = PQconnectPoll(connection_);
        if (status == PGRES_POLLING_READING)
            return Wait::readable(PQsocket(connection_));
        if (status == PGRES_POLLING_WRITING)
            return Wait::writable(PQsocket(connection_));
        check(status == PGRES_POLLING_OK && PQsetnonblocking(connection_, 1) == 0);
        check(PQsendQueryParams(connection_,
                                "SELECT table_name, column_name, bound FROM lower_bounds "
                                "WHERE table_name = ANY (string_to_array($1, E'\\n'))",
                                1, nullptr, &names_, nullptr, nullptr, 0) == 1);
        step_ = Step::Sending;
        return send();
    }

    Wait send() {
        int unsent = PQflush(connection_);
        check(unsent >= 0);
        if (unsent > 0)
            return Wait::writable(PQsocket(connection_));
        step_ = Step::Receiving;
        return Wait::readable(PQsocket(connection_));
    }

    Wait receive() {
        check(PQconsumeInput(connection_) == 1);
        if (PQisBusy(connection_) == 1)
            return Wait::readable(PQsocket(connection_));
        bounds_ = PQgetResult(connection_);
        check(PQresultStatus(bounds_) == PGRES_TUPLES_OK);
        return Wait::done();
    }

    void check(bool succeeded) const {
        if (!succeeded)
            ereport(ERROR, errcode(ERRCODE_CONNECTION_EXCEPTION),
                    errmsg("could not fetch lower bounds"),
                    errdetail_internal("%s", pchomp(PQerrorMessage(connection_))));
    }

    Step step_ = Step::Idle;
    const char *names_ = nullptr; // one a line
    PGconn *connection_ = nullptr;
    PGresult *bounds_ = nullptr;
};

} // namespace

MVREWRITE_PLUGIN() {
    // libpq looks a host name up by blocking, so use hostaddr or a Unix socket.
    DefineCustomStringVariable("remote_bounds.server", "Sets the connection string of the server.",
                               nullptr, &server, "", PGC_SUSET, GUC_SUPERUSER_ONLY, nullptr,
                               nullptr, nullptr);
    add_phase("remote_metadata", {.async = true, .every_query = true, .before = "analysis"});
    add_async_rule<FetchBounds>("remote_metadata", "fetch_bounds", Stage::Analysis);
}
