"""Random aggregates and window functions, and those that could be derived from a stored one."""

from __future__ import annotations

from .scalars import Pool, Scalars
from .tree import Expr, call

COUNT_ALL = Expr("count(*)", "int", role="aggregate")
COUNTS = [("count({})", "int"), ("count({})", "int"), ("count(DISTINCT {})", "int")]
STATISTICS = [(f"{name}({{}})", "loose") for name in ("avg", "avg", "avg", "var_pop", "stddev_samp")]
SUMMED = ("({0} + {1})", "({0} - {1})", "({0} * {1})") * 2 + ("(-{0})", "({0})::numeric(20,2)")
# By argument type. None depends on the order of its input, or on which of two equal values it meets first.
AGGREGATES = {
    "int": [("sum({})", "loose")] * 8 + STATISTICS + [
        ("sum(DISTINCT {})", "loose"), ("avg(DISTINCT {})", "loose"), ("bit_and({})", "int"), ("bit_or({})", "int"),
        ("bit_xor({})", "int"), ("array_agg({0} ORDER BY {0} DESC)", "other"), ("max(DISTINCT {})", "int"),
        ("percentile_disc(0.5) WITHIN GROUP (ORDER BY {})", "int")],
    "num": [("sum({})", "num")] * 5 + STATISTICS + [("sum(DISTINCT {})", "num")],
    "loose": [("sum({})", "loose")] * 3 + [("avg({})", "loose")],
    "float": [("sum({})", "other"), ("sum({})", "other"), ("avg({})", "other")],
    "span": [("sum({})", "other"), ("sum({})", "other"), ("avg({})", "other")],
    "text": [("string_agg({0}, ',' ORDER BY {0})", "text"), ("mode() WITHIN GROUP (ORDER BY {})", "text")],
    "bool": [("bool_and({})", "bool"), ("bool_or({})", "bool"), ("every({})", "bool")],
}


def aggregate(template: str, result: str, *args: Expr) -> Expr:
    return Expr(template, result, args, "aggregate")


class Aggregates:
    def __init__(self, scalars: Scalars) -> None:
        self.scalars, self.dice = scalars, scalars.dice

    def of(self, argument: Expr) -> Expr:
        kind = argument.type
        extremes = [] if kind in ("bool", "other") else [("min({})", kind), ("max({})", kind)] * 2
        return aggregate(*self.dice.pick(AGGREGATES.get(kind, []) + extremes + COUNTS), argument)

    def over(self, pool: Pool) -> Expr:
        if not pool or self.dice.chance(0.12):
            return COUNT_ALL
        result = self.of(self.scalars.operand(pool))
        return self.conditional(result, pool) if self.dice.chance(0.12) else result

    def family(self, argument: Expr) -> list[Expr]:
        """What a view stores so that averages and variances can be derived."""
        if argument.type in ("float", "span"):
            return [aggregate("sum({})", "other", argument), aggregate("count({})", "int", argument)]
        if argument.type not in ("int", "num", "loose"):
            return [self.of(argument)]
        squares = [aggregate("sum({})", "loose", call("({0} * {1})", "loose", argument, argument))]
        return [aggregate("sum({})", "loose", argument), aggregate("count({})", "int", argument),
                *(squares if self.dice.chance(0.3) else [])]

    def or_zero(self, total: Expr) -> Expr:
        is_sum = total.template.startswith("sum") and total.type != "other"
        return call("coalesce({}, 0)", "loose", total) if is_sum and self.dice.chance(0.08) else total

    def conditional(self, whole: Expr, pool: Pool) -> Expr:
        """The aggregate of only some rows."""
        if "FILTER" in whole.template or not pool:
            return whole
        condition, args = self.scalars.predicate(pool), whole.operands()
        if not args or self.dice.chance(0.5):
            template = whole.template.replace("{}", "{0}") + f" FILTER (WHERE {{{len(args)}}})"
            return aggregate(template, whole.type, *args, condition)
        otherwise = self.dice.pick(("", " ELSE 0", " ELSE 0", " ELSE 1")) if args[0].type in ("int", "num") else ""
        mixed = otherwise and args[0].type == "num"
        if mixed and "DISTINCT" in whole.template:
            return whole
        return aggregate(whole.template, "loose" if mixed and whole.type == "num" else whole.type,
                         call(f"CASE WHEN {{}} THEN {{}}{otherwise} END", args[0].type, condition, args[0]))

    def derived(self, stored: Pool, keys: Pool) -> Expr:
        """One that a view with these aggregates and keys might supply."""
        dice, roll = self.dice, self.dice.random()
        if roll < 0.14 or not stored:
            return self.over(keys)
        whole = dice.pick(stored)
        args = whole.operands()
        if roll < 0.7:
            return whole
        if roll < 0.8:
            return self.conditional(whole, keys)
        if not args or "FILTER" in whole.template:
            return dice.pick((whole, aggregate("sum(1)", "int"), aggregate("count(1)", "int")))
        if roll < 0.81:
            return aggregate("count(*) FILTER (WHERE {} IS NULL)", "int", args[0])
        if roll < 0.85:
            return self.of(args[0])
        if args[0].type in ("float", "span"):
            return aggregate("avg({})", "other", args[0])
        if args[0].type not in ("int", "num") or not whole.template.startswith("sum"):
            return self.scalars.respelled(whole)
        if roll < 0.94:
            return aggregate(*dice.pick(STATISTICS), args[0])
        others = [arg for other in stored for arg in other.operands() if arg.type in ("int", "num")]
        others += [key for key in keys if key.type == "int"] + [self.scalars.constant("int")]
        return aggregate("sum({})", "loose",
                         call(dice.pick(SUMMED), "loose", args[0], dice.pick(others)))

    def window(self, pool: Pool) -> Expr:
        """Peers get the same value, so the order among them does not show."""
        pick = self.dice.pick
        function = pick(("rank()", "dense_rank()", "count({2})", "count(*)"))
        frame = pick(("PARTITION BY {0}", "ORDER BY {1}", "PARTITION BY {0} ORDER BY {1} DESC",
                      "ORDER BY {0} GROUPS 1 PRECEDING"))
        argument = pick(pool)
        if argument.type in ("int", "num") and self.dice.chance(0.5):
            return call(f"sum({{2}}) OVER ({frame})", "loose", pick(pool), pick(pool), argument)
        return call(f"{function} OVER ({frame})", "int", pick(pool), pick(pool), argument)
