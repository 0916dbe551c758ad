"""Other plans that the server itself could choose for a query, to see whether they agree."""

from __future__ import annotations

from collections.abc import Iterator

from .dice import Dice

SWITCHES = ("hashjoin", "mergejoin", "nestloop", "hashagg", "sort", "incremental_sort", "seqscan", "indexscan",
            "bitmapscan", "material", "partition_pruning")
ROW_COUNTS = "ARRAY[-1, 1, 1, 30, 1e3, 1e5, 1e7, 1e9]"
ATTEMPTS = 200


def other_plans() -> Iterator[str]:
    """Statements that open a transaction in which the planner has other switches and row counts."""
    dice = Dice("plans")
    for attempt in range(ATTEMPTS):
        switches = "".join(f"SET LOCAL enable_{name} = off; " for name in SWITCHES if dice.chance(0.3))
        yield (f"BEGIN; DISCARD PLANS; {switches}SET LOCAL join_collapse_limit = {dice.pick((1, 8))}; "
               f"SET LOCAL constraint_exclusion = {dice.pick(('off', 'partition'))}; "
               f"UPDATE pg_class SET relpages = 1, reltuples = ({ROW_COUNTS})[1 + (hashtext(relname || "
               f"'{attempt}') & 7)] WHERE relnamespace = 'public'::regnamespace AND relkind = 'r'; ")
