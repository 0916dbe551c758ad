"""Random expressions over a pool of operands, and other spellings of them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from .dice import Dice
from .schema import VALUES
from .times import TYPE_NAMES, Clock
from .tree import Expr, Exprs, Select, call, listed, test

Pool = Sequence[Expr]

COMMUTED = {"=": "=", "<>": "<>", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
NEGATED = {"=": "<>", "<>": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}
OPERATORS = ["=", "=", "<>", "<", "<=", ">", ">", ">=", ">="]
COMPARISONS = {f"({{}} {operator} {{}})": operator for operator in COMMUTED}
# By operand type: templates in which {0} is the operand, {1} another of its type and {2} a constant.
FUNCTIONS = {
    "int": [("({0} + {1})", "int"), ("({0} - {1})", "int"), ("({0} * {1})", "int"), ("({0} + {2})", "int"),
            ("({0} * {2})", "int"), ("({0} % 2)", "int"), ("({0} / 2)", "int"), ("abs({0})", "int"), ("(- {0})", "int"),
            ("({0})::bigint", "int"), ("({0})::text", "text"), ("({0} * 1.25)", "num"), ("({0})::numeric", "loose"),
            ("greatest({0}, {1})", "int"), ("(12 / nullif({0}, 0))", "int")],
    "num": [("({0} + {1})", "num"), ("({0} - {2})", "num"), ("({0} * {1})", "loose"), ("({0} * 2)", "num"),
            ("round({0})", "loose"), ("({0})::numeric(12,1)", "loose"), ("coalesce({0}, 0)", "loose")],
    "loose": [("({0} + {1})", "loose"), ("round({0}, 2)", "num")],
    "float": [("({0} + {1})", "float"), ("({0} * 2)", "float"), ("abs({0})", "float")],
    "text": [("upper({0})", "text"), ("({0} || {1})", "text"), ("length({0})", "int"), ("left({0}, 1)", "text"),
             ("concat({0}, {2})", "text"), ("({0})::varchar(2)", "text")],
    "char": [("({0})::text", "text")],
    "span": [("(- {0})", "span"), ("extract(epoch FROM {0})", "loose")],
    "bool": [("(NOT {0})", "bool"), ("({0})::int", "int")],
}
# Each template has the same value as the others of its group.
SYNONYMS = [
    ["({} BETWEEN {} AND {})", "({0} >= {1} AND {0} <= {2})", "(NOT ({0} < {1} OR {0} > {2}))"],
    ["({} IS NULL)", "(NOT ({} IS NOT NULL))", "({} IS NOT DISTINCT FROM NULL)"],
    ["({} IS NOT NULL)", "(NOT ({} IS NULL))"],
    ["({} OR {})", "({1} OR {0})", "(NOT (NOT {} AND NOT {}))"],
    ["({} AND {})", "({1} AND {0})", "(NOT (NOT {} OR NOT {}))"],
    ["({} IN ({}, {}))", "({0} = {2} OR {0} = {1})", "({0} IN ({2}, {1}, {2}))"],
    ["({} NOT IN ({}, {}))", "({0} <> {2} AND {0} <> {1})"],
    ["({0} + {1})", "({1} + {0})"], ["({0} * {1})", "({1} * {0})"],
    ["coalesce({}, {})", "CASE WHEN {0} IS NOT NULL THEN {0} ELSE {1} END"],
    ["count(*)", "count(1)"],
]
SPELLINGS = {template: group for group in SYNONYMS for template in group}
# Words that are easily taken for one another.
CONFUSIONS = [(" OR ", " AND "), ("IS NULL", "IS NOT NULL"), (" IN ", " NOT IN "), ("(EXISTS", "(NOT EXISTS"),
              ("IS TRUE", "IS NOT FALSE"), (" + ", " - "), ("ANY", "ALL"), ("min(", "max("), ("(DISTINCT ", "("),
              ("_pop", "_samp"), ("_and", "_or"), (" DESC", " ASC"), ("LIKE", "ILIKE"), ("'day'", "'week'"),
              (" = ", " IS NOT DISTINCT FROM "), (" < ", " <= "), (" > ", " >= "), (" >= ", " > "), (" = ", " <> ")]


class Scalars:
    def __init__(self, dice: Dice, clock: Clock, hazards: bool) -> None:
        self.dice, self.clock, self.hazards = dice, clock, hazards
        self.constants = {kind: [Expr(value, kind, role="constant") for value in values]
                          for kind, values in VALUES.items()}

    def constant(self, kind: str) -> Expr:
        if kind in TYPE_NAMES:
            return Expr(self.clock.literal(kind), kind, role="constant")
        return self.dice.pick(self.constants[kind])

    def like(self, operand: Expr, pool: Pool) -> Expr:
        return self.dice.pick([other for other in pool if other.type == operand.type] or [operand])

    def operand(self, pool: Pool, computed: float = 0.2) -> Expr:
        operand = self.dice.pick(pool)
        return self.function(operand, pool) if self.dice.chance(computed) else operand

    def function(self, operand: Expr, pool: Pool) -> Expr:
        dice, kind = self.dice, operand.type
        if kind == "other":
            return test("({} IS NULL)", operand)
        if operand.text.endswith((".z", ".f")) and dice.chance(0.4):  # tells equal values apart
            return call("({})::text", "text", operand)
        roll = dice.random()
        if roll < 0.15:
            return call(dice.pick(("coalesce({}, {})", "coalesce({}, {})", "nullif({}, {})")), kind,
                        operand, self.constant(kind))
        if roll < 0.25:
            return call("CASE WHEN {} THEN {} ELSE {} END", kind, self.predicate(pool), operand, self.constant(kind))
        if roll < 0.3:
            return self.comparison(operand, pool)
        if roll < 0.34 and kind == "int":
            return call("(12 / {})", "int", operand)
        if kind in TYPE_NAMES:
            return self.clock.bucket(operand)
        template, result = dice.pick(FUNCTIONS[kind])
        if "{2}" in template:
            return call(template.replace("{2}", "{1}"), result, operand, self.constant(kind))
        return call(template, result, operand, *([self.like(operand, pool)] if "{1}" in template else []))

    def predicate(self, pool: Pool) -> Expr:
        roll = self.dice.random()
        if roll < 0.17:
            return test("({} OR {})" if roll < 0.14 else "({} AND {})", self.predicate(pool), self.predicate(pool))
        if roll < 0.22:
            return test(self.dice.pick(("(NOT {})", "(NOT {})", "({} IS NOT TRUE)", "({} IS NOT FALSE)")),
                        self.predicate(pool))
        return self.comparison(self.operand(pool, 0.12), pool)

    def comparison(self, operand: Expr, pool: Pool) -> Expr:
        dice, kind = self.dice, operand.type
        roll = dice.random()
        if roll < 0.12 or kind == "other":
            return test(dice.pick(("({} IS NULL)", "({} IS NOT NULL)", "({} IS NOT NULL)")), operand)
        if kind == "bool":
            return test(dice.pick(("({})", "(NOT {})", "({} IS TRUE)", "({} IS NOT TRUE)", "({} = false)",
                                   "({} IS NOT FALSE)", "({} <> false)")), operand)
        if roll < 0.22:
            return test(f"({{}} {dice.pick(OPERATORS)} {{}})", operand, self.like(operand, pool))
        first, second = self.constant(kind), self.constant(kind)
        if roll < 0.3:
            return test("({} BETWEEN {} AND {})", operand, *sorted((first, second), key=str))
        if roll < 0.4:
            second = Expr("NULL", kind) if dice.chance(0.08) else second
            return test(dice.pick(("({} IN ({}, {}))", "({} IN ({}, {}))", "({} NOT IN ({}, {}))")),
                        operand, first, second)
        if roll < 0.43:
            return test(dice.pick(("({} IS DISTINCT FROM {})", "({} = ANY (ARRAY[{}]))")), operand, first)
        if roll < 0.55 and kind == "text":
            return test(f"({{}} LIKE '{dice.pick(('a%', 'ab%', 'a_', '%b', 'a', '%'))}')", operand)
        if roll < 0.44 and kind == "int":
            return test(f"({{}} IN ({listed(range(dice.pick((0, 1, 2)), 240, dice.pick((1, 2))))}))", operand)
        if roll < 0.52 and kind in ("int", "num"):
            first = self.constant(dice.pick(("int", "num", "loose", "float")))
        return test(f"({{}} {dice.pick(OPERATORS)} {{}})", operand, first)

    def respelled(self, expr: Expr) -> Expr:
        """The same value, written differently."""
        return expr.mapped(lambda node: self.synonym(node) if self.dice.chance(0.5) else node)

    def synonym(self, expr: Expr) -> Expr:
        if expr.template in SPELLINGS:
            return Expr(self.dice.pick(SPELLINGS[expr.template]), expr.type, expr.args, expr.role)
        operator = COMPARISONS.get(expr.template)
        if not operator:
            return expr
        left, right = expr.operands()
        forms = [f"({{1}} {COMMUTED[operator]} {{0}})", f"(NOT ({{}} {NEGATED[operator]} {{}}))"]
        if left.type == right.type == "int" and right.role == "constant":
            forms += [f"({{}} {operator} {{}}::bigint)",
                      {"<": "({} <= {} - 1)", "<=": "({} < {} + 1)", ">": "({} >= {} + 1)", ">=": "({} > {} - 1)",
                       "=": "({0} BETWEEN {1} AND {1})", "<>": "({0} < {1} OR {0} > {1})"}[operator]]
        return test(self.dice.pick(forms), left, right)

    def hazard(self, operand: Expr, pool: Pool) -> Exprs:
        """Conditions that divide by zero for some value of the operand, and often one that keeps that value away."""
        divisions = self.dice.some(("(12 / {})", "(12 / ({} - 1))", "(12 / ({} - 3))", "(12 / coalesce({}, 0))"), 1, 2)
        tests = [self.comparison(call(division, "int", operand), pool) for division in divisions]
        tests += [self.comparison(self.operand([operand], 0.4), pool)] * self.dice.chance(0.7)
        return self.dice.some(tests, len(tests), len(tests))

    def chain(self, comparison: Expr, pool: Pool) -> Exprs:
        """Two comparisons through a third value, which often imply the given one."""
        left, right = comparison.operands()
        middle, operator = self.like(left, pool), COMPARISONS[comparison.template]
        first, second = (f"({{}} {self.dice.pick((operator, operator[0], operator, *OPERATORS[3:5]))} {{}})"
                         for _ in range(2))
        return test(first, left, middle), test(second, middle, right)

    def nearly(self, conditions: Exprs, pool: Pool) -> Exprs:
        """With one condition more or fewer, or with one respelled or confused."""
        if not conditions or self.dice.chance(0.3):
            return conditions + (self.predicate(pool),)
        last = conditions[-1]
        return conditions[:-1] + self.dice.pick(((), (self.respelled(last),), (self.confused(last, pool),)))

    def confused(self, expr: Expr, pool: Pool) -> Expr:
        """Nearly the same: one constant, column or word is another."""
        dice, changed = self.dice, False

        def change(node: Expr) -> Expr:
            nonlocal changed
            if changed or (node.text != expr.text and dice.chance(0.55)):
                return node
            changed = True
            if node.role == "constant":
                return self.constant(node.type)
            if node.role == "column":
                return self.like(node, pool)
            if node.args and isinstance(sublink := node.args[-1], Select) and dice.chance(0.6):
                where = sublink.where[:-1] + tuple(self.confused(last, []) for last in sublink.where[-1:])
                return replace(node, args=(*node.args[:-1], replace(sublink, where=where)))
            swaps = [pair for pair in CONFUSIONS if pair[0] in node.template and "NOT IN" not in node.template
                     and "= A" not in node.template]
            template = node.template.replace(*dice.pick(swaps), 1) if swaps else node.template
            return Expr(template, node.type, node.args, node.role)

        return expr.mapped(change)
