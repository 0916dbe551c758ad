"""Queries made by mutating a view: respellings, narrowings and near misses."""

from __future__ import annotations

from dataclasses import replace

from .aggregates import COUNT_ALL, aggregate
from .joins import SET_OPERATORS, aliases, columns, table_columns
from .scalars import COMPARISONS
from .schema import COLUMNS
from .steps import Check
from .times import TYPE_NAMES
from .tree import Cte, Expr, Exprs, Join, Query, Scan, Select, SetOperation, Source, listed, test, walk
from .views import Views, unique

SQL_TYPES = {kind: name.split("(")[0] for name, kind in reversed(COLUMNS.values())} | {"char": "bpchar"}


def is_row_level(expr: Expr) -> bool:
    return not any(isinstance(node, Expr) and (node.role == "aggregate" or " OVER " in node.template
                                               or node.template.startswith("grouping(")) for node in walk(expr))


class Queries:
    """The mutations of one view."""

    def __init__(self, views: Views, view: Select) -> None:
        self.views, self.view, self.dice = views, view, views.dice
        self.scalars, self.joins, self.aggregates = views.scalars, views.joins, views.aggregates
        self.stored = view.aggregates()
        self.exposed = [output for output in view.outputs if is_row_level(output)]
        self.times = [node for output in self.exposed for node in walk(output)
                      if isinstance(node, Expr) and node.role == "column" and node.type in TYPE_NAMES]

    def query(self) -> Query:
        if self.dice.chance(0.5 if self.view.limit or " OVER " in self.view.outputs[-1].text else 0.1):
            query = self.own_query()
            return self.wrapped(query, []) if self.dice.chance(0.5) else query
        if self.dice.chance(0.04) and self.stored and self.exposed:
            return self.above_union()
        query, pool = self.block()
        if self.dice.chance(0.04) and query.aggregates():
            return self.above_finer_groups(query)
        if self.dice.chance(0.02) and query.aggregates():
            return self.above_distinct_rows(query)
        if self.dice.chance(0.02) and (integers := [expr for expr in pool if expr.type == "int"]):
            query = self.joins.without_partner(query, integers)
            return query if self.dice.chance(0.5) else replace(query, keys=query.outputs,
                                                               outputs=(*query.outputs, COUNT_ALL))
        return self.wrapped(query, pool) if self.dice.chance(0.2) else query

    def own_query(self) -> Select:
        """The view's own query, or nearly so."""
        dice, view = self.dice, self.view
        roll = dice.random()
        if roll < 0.25:
            return replace(view, where=self.filters(view.where, columns(view.source), 0.6))
        if roll < 0.4 and not view.sets:
            return self.joins.changed(view)
        if roll < 0.5:
            return replace(view, having=self.filters(view.having, [], 0.6), distinct=dice.chance(0.3),
                           limit=dice.pick((view.limit, "LIMIT 2", "LIMIT 9", "")))
        if roll < 0.6:
            return replace(view, outputs=tuple(output if output in view.keys or "grouping(" in output.text
                                               else self.scalars.confused(output, []) for output in view.outputs))
        if roll < 0.85 and self.exposed:
            windowed = [arg for arg in view.outputs[-1].operands() if arg in self.exposed]
            return replace(view, where=view.where + (self.scalars.predicate(windowed or self.exposed),),
                           outputs=dice.some(view.outputs, 1, 3) + view.outputs[-1:])
        return view.mapped(self.scalars.respelled) if roll < 0.92 and not view.keys else view

    def above_union(self) -> Select:
        """Aggregates of a UNION ALL, one of whose arms has the rows that the view has aggregated."""
        total = self.dice.pick(self.stored)
        keys = self.dice.some(self.exposed, 1, 2)
        rows = Select(self.view.source, keys + tuple(total.operands()), self.view.where)
        scan = Scan(self.joins.alias(), query=replace(self.views.set_operation(rows), operator="UNION ALL"))
        pool = columns(scan)
        stored = [replace(total, args=tuple(pool[len(keys):])), COUNT_ALL]
        return Queries(self.views, rows).summary(Select(scan), pool[:len(keys)], stored)

    def above_distinct_rows(self, query: Select) -> Select:
        """As an ORM counts: the distinct values of what may be a key."""
        scans = self.dice.some(query.source.scans(), 1, 3)
        keys = unique([column for scan in scans for column in columns(scan)[:self.dice.pick((1, 2, 2))]])
        rows = Select(query.source, keys, query.where, distinct=True)
        return Select(Scan(self.joins.alias(), query=rows), (COUNT_ALL,))

    def above_finer_groups(self, query: Select) -> Select:
        """Aggregates of the query's results, for which it groups by one more column."""
        dice = self.dice
        keys = unique(query.keys + dice.some(columns(query.source), 1, 1))
        totals = unique([total for total in query.aggregates() if total.type != "other"])
        scan = Scan(self.joins.alias(), query=replace(query, keys=keys, outputs=keys + totals, sets="", limit=""))
        pool, parts = columns(scan)[:len(query.keys)], columns(scan)[len(keys):]
        stored = [replace(total, args=(part,)) if total.template in ("min({})", "max({})") else
                  aggregate("sum({})", "loose", part) if part.type in ("int", "num", "loose") else
                  self.aggregates.of(part) for total, part in zip(totals, parts)]
        where = (self.scalars.predicate(pool),) if pool and dice.chance(0.3) else ()
        return Queries(self.views, Select(scan, tuple(pool))).summary(Select(scan, where=where), pool, stored)

    def block(self) -> tuple[Select, list[Expr]]:
        """A query block, and the row-level expressions that the view should let it use."""
        dice = self.dice
        query = Select(self.view.source, self.view.outputs, self.view.where)
        if isinstance(query.source, Join):
            for _ in range(dice.pick((0, 0, 1, 1, 1, 2, 3))):
                query = self.joins.changed(query)
        elif dice.chance(0.4 if query.source.query else 0.15):
            query = self.joins.changed(query)
        subqueries = [scan for scan in query.source.scans() if scan.query and not scan.name]
        if subqueries and dice.chance(0.2):
            query = self.joins.with_other_subquery(query, dice.pick(subqueries))
        present, everything = aliases(query.source), columns(query.source)
        pool, stored, times = ([expr for expr in exprs if query.source is self.view.source or expr.aliases() <= present]
                               for exprs in (self.exposed, self.stored, self.times))
        if dice.chance(0.08) or not (pool or stored):
            pool.append(dice.pick(everything))
        source, where = query.source, self.filters(query.where, everything, 0.15)
        if pool and dice.chance(0.17):
            source = self.joins.extended(source, pool)
            pool += dice.some(columns(source.right), 1, 3)
        if times and self.views.profile != "general":
            pool += [self.scalars.clock.bucket(dice.pick(times)) for _ in range(dice.pick((0, 1, 1, 2)))]
            where += self.scalars.clock.range(dice.pick(times)) if dice.chance(0.55) else ()
        if pool:
            where += tuple(self.scalars.predicate(pool) for _ in range(dice.pick((0, 0, 0, 1, 1, 2))))
            where += (self.joins.sublink(pool, source),) if dice.chance(0.06) else ()
        where += self.joins.found_again(source, pool) if dice.chance(0.03) else ()
        aggregated = [operand for total in stored for operand in total.operands()]
        where += (test("({} IS NOT NULL)", dice.pick(aggregated)),) if aggregated and dice.chance(0.04) else ()
        integers = [expr for expr in pool if expr.type == "int"]
        if integers and self.scalars.hazards and dice.chance(0.6):
            where += self.scalars.hazard(dice.pick(integers), pool)
        query = Select(source, where=where)
        grouped = self.stored or self.view.keys
        if not pool or dice.chance(0.94 if grouped else 0.45):
            return self.finished(self.summary(query, pool, stored)), pool
        outputs = tuple(self.scalars.operand(pool) for _ in range(dice.pick((1, 2, 3))))
        return self.finished(replace(query, outputs=outputs, distinct=bool(grouped) and dice.chance(0.8))), pool

    def filters(self, conditions: Exprs, pool: list[Expr], risk: float) -> Exprs:
        """The same conditions, each with the given risk of being changed or lost."""
        kept = []
        for condition in conditions:
            roll = self.dice.random()
            if roll > risk:
                kept.append(self.scalars.respelled(condition) if pool and roll > 0.6 else condition)
            elif roll > risk * 0.45:
                kept.append(self.scalars.confused(condition, pool))
            elif roll > risk * 0.3 and condition.template == "({} OR {})":
                kept.append(self.dice.pick(condition.operands()))
            elif roll > risk * 0.15 and pool and condition.template in COMPARISONS:
                kept += self.scalars.chain(condition, pool)
            elif roll > risk * 0.3 and pool:
                kept.append(test("({} OR {})", condition, self.scalars.predicate(pool)))
        return tuple(kept)

    def summary(self, query: Select, pool: list[Expr], stored: list[Expr]) -> Select:
        dice, view = self.dice, self.view
        same_keys = view.keys and dice.chance(0.7 if view.having else 0.2)
        if same_keys:
            keys = tuple(key for key in view.keys if key.aliases() <= aliases(query.source))
        else:
            keys = unique([self.scalars.function(key, pool) if dice.chance(0.12) else key
                           for key in dice.some(pool, 0, 2)])
        results = [self.aggregates.derived(stored, pool) for _ in range(dice.pick((1, 1, 2, 2, 3)))]
        if dice.chance(0.04):
            results[0] = self.scalars.confused(results[0], columns(query.source))
        having = self.filters(view.having, [], 0.3) if same_keys and query.source is view.source else ()
        if dice.chance(0.12):
            having += (self.scalars.predicate(results + [key for key in keys if key.type not in ("loose", "float")]),)
        if dice.chance(0.12):
            results[-1] = self.scalars.function(results[-1], results)
        shown = keys[dice.chance(0.08):] + tuple(map(self.aggregates.or_zero, results))
        query = replace(query, keys=keys, having=having, outputs=shown)
        if same_keys and keys == view.keys and view.sets and dice.chance(0.4):
            return replace(query, sets=view.sets)
        if keys and dice.chance(0.09):
            return self.views.with_grouping_sets(query)
        return replace(query, outputs=keys) if keys and dice.chance(0.04) else query

    def finished(self, query: Select) -> Select:
        dice, roll = self.dice, self.dice.random()
        if roll < 0.04:
            return replace(query, outputs=query.outputs + (self.aggregates.window(query.outputs),))
        if roll < 0.08:
            return replace(query, distinct=True)
        if roll < 0.16:
            return replace(query, order=dice.pick(("ASC", "DESC", "NULLS FIRST")),
                           limit=dice.pick(("", "LIMIT 3", "LIMIT 2 OFFSET 1", "OFFSET 0")))
        return query

    def wrapped(self, query: Select, pool: list[Expr]) -> Query:
        """The query as a part of a larger statement."""
        dice, roll = self.dice, self.dice.random()
        integers = [expr for expr in pool if expr.type == "int"]
        if roll < 0.25 and integers:
            return self.correlated(query, dice.pick(integers))
        if roll < 0.45:
            where = query.where[1:] if dice.chance(0.3) or not pool else query.where + (self.scalars.predicate(pool),)
            return SetOperation(dice.pick(SET_OPERATORS), query, replace(query, where=where))
        scan = Scan(self.joins.alias(), query=query)
        ctes: tuple[Cte, ...] = ()
        if roll < 0.6:
            ctes, scan = (Cte("w", query, dice.chance(0.4)),), replace(scan, name="w")
        source: Source = self.joins.extended(scan, columns(scan)) if dice.chance(0.25) else scan
        pool = columns(scan)
        outer = Select(source, dice.some(columns(source), 1, 4), ctes=ctes,
                       where=(self.scalars.predicate(pool),) if dice.chance(0.4) else ())
        return self.summary(outer, pool, []) if dice.chance(0.4) and not self.view.keys or dice.chance(0.3) else outer

    def correlated(self, query: Select, link: Expr) -> Select:
        dice, alias = self.dice, self.joins.alias()
        outer, key = Scan(alias, "shop"), table_columns("shop", alias)[dice.pick(("id", "a"))]
        correlation = test(dice.pick(("({} = {})", "({} = {})", "({} < {})")), link, key)
        inner = replace(query, where=query.where + (correlation,))
        roll = dice.random()
        if roll < 0.3:
            lateral = Scan(self.joins.alias(), query=inner, prefix="LATERAL ")
            return Select(Join(dice.pick(("INNER", "LEFT")), outer, lateral, ()), (key, *columns(lateral)))
        if roll < 0.5:
            return Select(outer, (key,), (test(dice.pick(("(EXISTS ({}))", "(NOT EXISTS ({}))")), inner),))
        if roll < 0.65:
            values = Select(query.source, (link,), query.where)
            return Select(outer, (key,), (test(dice.pick(("({} IN ({}))", "({} NOT IN ({}))")), key, values),))
        result = dice.pick(query.aggregates() or [COUNT_ALL])
        return Select(outer, (key, Expr("({})", result.type, (Select(query.source, (result,), inner.where),))))

    def executions(self, query: Select) -> list[Check]:
        """The query with parameters for the constants of its WHERE: with their own values, then with others."""
        constants: list[Expr] = []

        def parameter(node: Expr) -> Expr:
            if node.role != "constant" or self.dice.chance(0.3):
                return node
            constants.append(node)
            return Expr(f"${len(constants)}", node.type)

        prepared = replace(query, where=tuple(condition.mapped(parameter) for condition in query.where))
        constants = constants or [self.scalars.constant("int")]
        types = listed(SQL_TYPES[constant.type] for constant in constants)
        variants = [[self.dice.pick((constant, self.scalars.constant(constant.type))) if self.dice.chance(0.95)
                     else Expr("NULL", constant.type) for constant in constants] for _ in range(3)]
        return [Check(prepared, types, listed(arguments)) for arguments in [constants, *variants]]
