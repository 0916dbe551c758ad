"""Queries as small trees that print as SQL. Nodes are shared, so none is ever changed in place."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

ALIAS = re.compile(r"\bt\d+(?=\.)")  # the tables of sublinks are called s1, s2, ...


@dataclass(slots=True)
class Expr:
    """A template with a `{}` for each argument.

    The types are int, num (numeric with two decimals), loose (numeric of any scale), float, text,
    char, bool, span (interval), date, ts, tz, and other, on which nothing is computed.
    """

    template: str
    type: str
    args: tuple[Expr | Query, ...] = ()
    role: str = ""  # column, constant or aggregate
    text: str = field(init=False)

    def __post_init__(self) -> None:
        self.text = self.template.format(*self.args) if self.args else self.template

    def __str__(self) -> str:
        return self.text

    def operands(self) -> list[Expr]:
        return [arg for arg in self.args if isinstance(arg, Expr)]

    def aliases(self) -> set[str]:
        return set(ALIAS.findall(self.text))

    def mapped(self, change: Callable[[Expr], Expr]) -> Expr:
        """With `change` applied from the leaves up, but not inside sublinks."""
        args = tuple(arg.mapped(change) if isinstance(arg, Expr) else arg for arg in self.args)
        return change(Expr(self.template, self.type, args, self.role) if args else self)


Exprs = tuple[Expr, ...]


def call(template: str, result: str, *args: Expr | Query) -> Expr:
    return Expr(template, result, args)


def test(template: str, *args: Expr | Query) -> Expr:
    return Expr(template, "bool", args)


def listed(items: Iterable[object], separator: str = ", ") -> str:
    return separator.join(map(str, items))


def column_list(query: Query) -> str:
    return f"({listed(f'c{number + 1}' for number in range(len(query.outputs)))})" if query.outputs else ""


@dataclass(slots=True)
class Scan:
    """A table, a view (`name` and `query`) or a subquery (`query` alone), perhaps filtered in a subquery."""

    alias: str
    name: str = ""
    query: Query | None = None
    where: Exprs = ()
    prefix: str = ""  # ONLY or LATERAL

    def __str__(self) -> str:
        if self.query and not self.name:
            item = f"({self.query}) {self.alias}{column_list(self.query)}"
        else:
            item = f"{self.name} {self.alias}"
        if self.where:
            return f"(SELECT * FROM {self.prefix}{item} WHERE {listed(self.where, ' AND ')}) {self.alias}"
        return self.prefix + item

    def scans(self) -> list[Scan]:
        return [self]


@dataclass(slots=True)
class Join:
    kind: str  # INNER, LEFT, RIGHT or FULL
    left: Source
    right: Source
    on: Exprs

    def __str__(self) -> str:
        right = f"({self.right})" if isinstance(self.right, Join) else self.right
        if self.kind == "INNER" and not self.on:
            return f"{self.left} CROSS JOIN {right}"
        return f"{self.left} {self.kind} JOIN {right} ON {listed(self.on, ' AND ') or 'true'}"

    def scans(self) -> list[Scan]:
        return self.left.scans() + self.right.scans()


Source = Scan | Join


@dataclass(slots=True)
class Select:
    source: Source
    outputs: Exprs = ()
    where: Exprs = ()
    keys: Exprs = ()
    sets: str = ""  # ROLLUP, CUBE, or a bit mask of keys for each grouping set
    having: Exprs = ()
    distinct: bool = False
    order: str = ""  # a direction; every output is sorted, so that LIMIT leaves no choice
    sorted_first: Exprs = ()  # before the outputs
    limit: str = ""
    ctes: tuple[Cte, ...] = ()

    def __str__(self) -> str:
        sql = f"SELECT {'DISTINCT ' * self.distinct}{listed(self.outputs)} FROM {self.source}"
        if self.ctes:
            sql = f"WITH {listed(self.ctes)} {sql}"
        if self.where:
            sql += f" WHERE {listed(self.where, ' AND ')}"
        if self.keys:
            sql += f" GROUP BY {self.grouping()}"
        if self.having:
            sql += f" HAVING {listed(self.having, ' AND ')}"
        if self.order and self.outputs:
            keys = [*(() if self.distinct else self.sorted_first), *range(1, len(self.outputs) + 1)]
            sql += f" ORDER BY {listed(f'{key} {self.order}' for key in keys)} {self.limit}"
        return sql

    def grouping(self) -> str:
        if not self.sets:
            return listed(self.keys)
        if self.sets.isalpha():
            return f"{self.sets} ({listed(self.keys)})"
        sets = (listed(key for n, key in enumerate(self.keys) if int(mask) >> n & 1) for mask in self.sets.split())
        return f"GROUPING SETS ({listed(f'({keys})' for keys in sets)})"

    def aggregates(self) -> list[Expr]:
        return [node for output in self.outputs for node in walk(output)
                if isinstance(node, Expr) and node.role == "aggregate"]

    def mapped(self, change: Callable[[Expr], Expr]) -> Select:
        """With `change` applied to each whole expression of every clause but FROM."""
        return replace(self, outputs=tuple(map(change, self.outputs)), where=tuple(map(change, self.where)),
                       keys=tuple(map(change, self.keys)), having=tuple(map(change, self.having)))


@dataclass(slots=True)
class SetOperation:
    operator: str
    left: Query
    right: Query

    def __str__(self) -> str:
        return f"({self.left}) {self.operator} ({self.right})"

    @property
    def outputs(self) -> Exprs:
        return self.left.outputs


Query = Select | SetOperation


@dataclass(slots=True)
class Cte:
    name: str
    query: Query
    materialized: bool

    def __str__(self) -> str:
        return f"{self.name}{column_list(self.query)} AS {'MATERIALIZED ' * self.materialized}({self.query})"


def walk(node: object) -> Iterator[object]:
    """The node and everything below it."""
    if isinstance(node, tuple):
        for item in node:
            yield from walk(item)
    elif isinstance(node, (Expr, Scan, Join, Select, SetOperation, Cte)):
        yield node
        for name in node.__match_args__:
            yield from walk(getattr(node, name))


def representatives(query: Query) -> Iterator[Expr]:
    """The expressions of which the query picks one of several equal values to stand for them all."""
    for node in walk(query):
        if isinstance(node, Select):
            yield from node.keys + (node.outputs if node.distinct or node.order else ())
        elif isinstance(node, SetOperation) and node.operator != "UNION ALL":
            yield from node.outputs
        elif isinstance(node, Expr) and node.template.startswith(("min(", "max(")):
            yield node


def leaves_scale_open(query: Query) -> bool:
    """Either of 1.5 and 1.50 may be picked."""
    return any(expr.type == "loose" for expr in representatives(query))


def leaves_padding_open(query: Query) -> bool:
    """Either of 'ab' and 'ab ' may be picked, if an expression mixes a char(3) column with a constant."""
    return any(expr.type == "char" for expr in representatives(query)) and any(
        isinstance(node, Expr) and node.type == "char" and node.role != "aggregate" and node.args
        for node in walk(query))


def sorts_grouping_sets(query: Query) -> bool:
    """Before 18 the server trusts WHERE a = 1 above GROUP BY CUBE (a), and so sorts and deduplicates wrongly."""
    return any(isinstance(node, Select) and node.sets and " = " in str(node)
               and (node.distinct or node.order or " OVER " in listed(node.outputs)) for node in walk(query))
