"""Random FROM clauses and sublinks, and changes to the joins of a query."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable
from dataclasses import replace

from .scalars import Scalars
from .schema import COLUMNS, LINKS, TABLES
from .tree import Expr, Exprs, Join, Query, Scan, Select, SetOperation, Source, call, test

KINDS = ["INNER"] * 5 + ["LEFT"] * 4 + ["RIGHT", "FULL"]
SET_OPERATORS = ["UNION ALL", "UNION ALL", "UNION ALL", "UNION", "INTERSECT", "EXCEPT ALL"]
MIRRORED = {"LEFT": "RIGHT", "RIGHT": "LEFT"}
KEYS = {name: shape.split("|")[0].split() for name, shape in TABLES.items()}
# By table: its columns, another table, and that one's columns. Mostly from a foreign key to its parent.
EDGES = {name: [(columns, parent, KEYS[parent]) for child, columns, parent in LINKS if child == name] * 3
         + [(KEYS[name], child, columns) for child, columns, parent in LINKS if parent == name] for name in TABLES}


@functools.cache
def table_columns(name: str, alias: str) -> dict[str, Expr]:
    return {column: Expr(f"{alias}.{column}", COLUMNS[column][1], role="column")
            for column in TABLES[name].replace("|", "").split()}


def columns(source: Source) -> list[Expr]:
    found: list[Expr] = []
    for scan in source.scans():
        if scan.query:
            found += [Expr(f"{scan.alias}.c{number + 1}", output.type, role="column")
                      for number, output in enumerate(scan.query.outputs)]
        else:
            found += table_columns(scan.name, scan.alias).values()
    return found


def aliases(source: Source) -> set[str]:
    return {scan.alias for scan in source.scans()}


def nodes(source: Source) -> list[Source]:
    return [source, *nodes(source.left), *nodes(source.right)] if isinstance(source, Join) else [source]


def substituted(source: Source, old: Source, new: Source) -> Source:
    if source is old or isinstance(source, Scan):
        return new if source is old else source
    return Join(source.kind, substituted(source.left, old, new), substituted(source.right, old, new), source.on)


class Joins:
    def __init__(self, scalars: Scalars) -> None:
        self.scalars, self.dice = scalars, scalars.dice
        self.numbers = itertools.count(1)

    def alias(self, prefix: str = "t") -> str:
        return f"{prefix}{next(self.numbers) % 1000}"

    def neighbour(self, pool: list[Expr], source: Source, prefix: str = "t") -> tuple[Scan, Exprs]:
        """A new table, and equalities between it and the source, on the pool's columns if possible."""
        dice, alias = self.dice, self.alias(prefix)
        usable = {expr.text for expr in pool}
        edges = [(scan, edge) for scan in source.scans() if not scan.query for edge in EDGES[scan.name]
                 if f"{scan.alias}.{edge[0][0]}" in usable]
        if edges and dice.chance(0.85):
            scan, (ours, name, theirs) = dice.pick(edges)
            near, far = table_columns(scan.name, scan.alias), table_columns(name, alias)
            on = tuple(test("({} = {})", near[a], far[b]) for a, b in zip(ours, theirs))
            return Scan(alias, name), on[:1] if dice.chance(0.05) else on
        name = dice.pick(("region", "shop", "shop", "item"))
        far = table_columns(name, alias)
        pairs = [(a, b) for a in dice.some(pool, 4, 4) for b in far.values() if a.type == b.type] or [(far["a"],) * 2]
        left, right = dice.pick(pairs)
        return Scan(alias, name), (test("({} = {})", left, far["id"] if left.type == "int" and dice.chance(0.6)
                                        else right),)

    def extended(self, source: Source, pool: list[Expr], kinds: list[str] = KINDS) -> Join:
        """The source, joined to one more table or to a join of two."""
        dice = self.dice
        scan, on = self.neighbour(pool, source)
        if dice.chance(0.1):
            scan = replace(scan, where=(self.scalars.predicate(columns(scan)),))
        right: Source = self.extended(scan, columns(scan), kinds) if dice.chance(0.08) else scan
        if dice.chance(0.15):
            on += (self.scalars.predicate(dice.pick((columns(right), columns(right), pool + columns(right)))),)
        return Join(dice.pick(kinds), source, right, on)

    def source(self, first: str, tables: int, kinds: list[str]) -> Source:
        source: Source = Scan(self.alias(), first, prefix="ONLY " * (first == "shop" and self.dice.chance(0.1)))
        if self.dice.chance(0.08):
            source = replace(source, where=(self.scalars.predicate(columns(source)),))
        while len(source.scans()) < tables:
            source = self.extended(source, columns(source), kinds)
        return source

    def sublink(self, pool: list[Expr], source: Source) -> Expr:
        scan, on = self.neighbour(pool, source, "s")
        where = (self.scalars.predicate(columns(scan)),) if self.dice.chance(0.6) else ()
        near, far = on[0].operands()
        roll = self.dice.random()
        if roll < 0.5 or near.text.startswith("s"):
            where += (self.scalars.predicate(pool),) if self.dice.chance(0.3) else ()
            return test(self.dice.pick(("(EXISTS ({}))", "(NOT EXISTS ({}))")), Select(scan, (), on + where))
        if roll < 0.85:
            inner: Source = self.extended(scan, columns(scan), ["INNER"]) if self.dice.chance(0.3) else scan
            return test(self.dice.pick(("({} IN ({}))", "({} IN ({}))", "({} NOT IN ({}))", "({} > ANY ({}))")),
                        near, Select(inner, (far,), where))
        count = Select(scan, (call("count(*)", "int"),), on + where)
        return test("(({}) >= {})", count, self.scalars.constant("int"))

    def found_again(self, source: Source, pool: list[Expr]) -> Exprs:
        """As an ORM filters a table: by looking its own key, or what is none, up in it."""
        scan, alias = self.dice.pick(source.scans()), self.alias("s")
        if scan.query:
            return ()
        own, again = table_columns(scan.name, scan.alias), table_columns(scan.name, alias)
        key = KEYS[scan.name] if self.dice.chance(0.85) else ["a"]
        usable = [again[name] for name, column in own.items() if column in pool] or list(again.values())
        where = (*(test("({} = {})", own[name], again[name]) for name in key), self.scalars.predicate(usable))
        return (test("(EXISTS ({}))", Select(Scan(alias, scan.name), (), where)),)

    def without_partner(self, query: Select, pool: list[Expr]) -> Select:
        """The shops to which a LEFT JOIN finds none of the query's rows."""
        dice, alias = self.dice, self.alias()
        shop = table_columns("shop", alias)
        link = test("({} = {})", dice.pick(pool), shop[dice.pick(("id", "a"))])
        missing = test("({} IS NULL)", dice.pick((*columns(query.source)[:2], dice.pick(columns(query.source)), *pool)))
        return Select(Join("LEFT", Scan(alias, "shop"), query.source, (link, *query.where)), (shop["b"],), (missing,))

    def changed(self, query: Select) -> Select:
        """The query with one change to its joins, which may or may not keep its meaning."""
        node = self.dice.pick(nodes(query.source))
        if query.where and self.dice.chance(0.15):
            return self.filter_in_sublink(query)
        if isinstance(node, Scan):
            if node.query and not node.name and self.dice.chance(0.7):
                return self.with_other_subquery(query, node)
            if node.where and self.dice.chance(0.5):
                return self.with_node(query, node, replace(node, where=self.scalars.nearly(node.where, columns(node))))
            return self.dice.pick((self.without_table, self.without_table, self.filter_moved))(query, node)
        changes: list[Callable[[Select, Join], Select]] = [
            self.commuted, self.commuted, self.of_other_kind, self.narrowed, self.narrowed, self.rotated,
            self.condition_moved, self.condition_changed, self.as_semi_join, self.as_anti_join]
        return self.dice.pick(changes)(query, node)

    def with_other_subquery(self, query: Select, scan: Scan) -> Select:
        return self.with_node(query, scan, replace(scan, query=scan.query and self.nearly(scan.query)))

    def nearly(self, query: Query) -> Query:
        """A subquery with the same columns, and perhaps the same rows."""
        dice = self.dice
        if isinstance(query, SetOperation):
            return dice.pick((replace(query, left=query.right, right=query.left), query.left,
                              replace(query, operator=dice.pick(SET_OPERATORS)),
                              replace(query, right=self.nearly(query.right)),
                              SetOperation(query.operator, query, self.nearly(query.left))))
        pool = list(query.keys) or columns(query.source)
        if query.keys and dice.chance(0.4):
            return replace(query, where=query.where + (self.scalars.predicate(pool),))
        changed = self.changed(query)
        having = self.scalars.nearly(query.having, query.aggregates()) if query.aggregates() else ()
        return dice.pick((replace(query, where=self.scalars.nearly(query.where, pool)), replace(query, having=having),
                          replace(query, distinct=not query.distinct, having=()),
                          changed if changed.outputs == query.outputs else query))

    @staticmethod
    def with_node(query: Select, old: Source, new: Source, where: Exprs | None = None) -> Select:
        return replace(query, source=substituted(query.source, old, new), where=query.where if where is None else where)

    def commuted(self, query: Select, join: Join) -> Select:
        return self.with_node(query, join, Join(MIRRORED.get(join.kind, join.kind), join.right, join.left, join.on))

    def of_other_kind(self, query: Select, join: Join) -> Select:
        return self.with_node(query, join, replace(join, kind=self.dice.pick(KINDS)))

    def narrowed(self, query: Select, join: Join) -> Select:
        kind = self.dice.pick(("LEFT", "RIGHT", "INNER")) if join.kind == "FULL" else "INNER"
        return self.with_node(query, join, replace(join, kind=kind))

    def rotated(self, query: Select, join: Join) -> Select:
        """(a x b) y c becomes a x (b y c), or else (a y c) x b."""
        below = join.left
        if not isinstance(below, Join):
            return query
        used = set().union(*(condition.aliases() for condition in join.on))
        if not used & aliases(below.left):
            inner = Join(join.kind, below.right, join.right, join.on)
            return self.with_node(query, join, replace(below, right=inner))
        if not used & aliases(below.right):
            return self.with_node(query, join, replace(below, left=replace(join, left=below.left)))
        return query

    def condition_moved(self, query: Select, join: Join) -> Select:
        """Between ON and WHERE."""
        inward = tuple(condition for condition in query.where if condition.aliases() <= aliases(join))[:1]
        if inward and self.dice.chance(0.5):
            rest = tuple(condition for condition in query.where if condition is not inward[0])
            return self.with_node(query, join, replace(join, on=join.on + inward), rest)
        kept = 0 if join.kind == "INNER" else 1
        return self.with_node(query, join, replace(join, on=join.on[:kept]), query.where + join.on[kept:])

    def condition_changed(self, query: Select, join: Join) -> Select:
        pool = columns(self.dice.pick((join.left, join.right)))
        kept = 1 if join.kind == "FULL" else 0  # which needs an equality
        return self.with_node(query, join, replace(join, on=join.on[:kept] + self.scalars.nearly(join.on[kept:], pool)))

    def as_anti_join(self, query: Select, join: Join) -> Select:
        equality = join.on[0].operands() if join.on else []
        if join.kind == "INNER" or not equality:
            return query
        return replace(query, where=query.where + (test("({} IS NULL)", self.dice.pick(equality)),))

    def filter_moved(self, query: Select, scan: Scan) -> Select:
        """Between WHERE and a subquery around the table."""
        inward = tuple(condition for condition in query.where if condition.aliases() == {scan.alias})
        rest = tuple(condition for condition in query.where if condition not in inward)
        return self.with_node(query, scan, replace(scan, where=inward), rest + scan.where)

    def filter_in_sublink(self, query: Select) -> Select:
        """A new condition inside the last one, if that is a sublink."""
        last = query.where[-1]
        if not last.args or not isinstance(inner := last.args[-1], Select):
            return query
        pool = columns(self.dice.pick((query.source, query.source, inner.source)))
        inner = replace(inner, where=inner.where + (self.scalars.predicate(pool),))
        return replace(query, where=query.where[:-1] + (replace(last, args=(*last.args[:-1], inner)),))

    def without_table(self, query: Select, scan: Scan) -> Select:
        def kept(exprs: Exprs) -> Exprs:
            return tuple(expr for expr in exprs if f"{scan.alias}." not in expr.text)

        joins = [node for node in nodes(query.source) if isinstance(node, Join)]
        parents = [join for join in joins if scan is join.left or scan is join.right]
        if not parents or any(kept(join.on) != join.on for join in joins if join is not parents[0]):
            return query
        sibling = parents[0].right if parents[0].left is scan else parents[0].left
        smaller = replace(self.with_node(query, parents[0], sibling, kept(query.where)), keys=kept(query.keys),
                          outputs=kept(query.outputs), having=kept(query.having), sorted_first=kept(query.sorted_first))
        return smaller if smaller.outputs else query

    def as_semi_join(self, query: Select, join: Join) -> Select:
        if not isinstance(join.right, Scan) or (smaller := self.without_table(query, join.right)) is query:
            return query
        filters = tuple(condition for condition in query.where if condition not in smaller.where)
        exists = test(self.dice.pick(("(EXISTS ({}))", "(EXISTS ({}))", "(NOT EXISTS ({}))")),
                      Select(join.right, (), join.on + filters))
        return replace(smaller, where=smaller.where + (exists,))
