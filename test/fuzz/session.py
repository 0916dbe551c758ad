"""Runs steps on two connections, one with the rewrite off, and compares their answers."""

from __future__ import annotations

import ctypes
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import psycopg2
import psycopg2.extensions

from harness import Cluster, major_version

from .other_plans import other_plans
from .steps import Check, Statement, Step
from .tree import Select, leaves_padding_open, leaves_scale_open, sorts_grouping_sets

LIBPQ = ctypes.CDLL("libpq.so.5")  # psycopg2 does not expose a column's typmod
FLOATS, NUMERIC, BPCHAR = (700, 701), 1700, 1042  # type OIDs
AS_TEXT = psycopg2.extensions.new_type(tuple(psycopg2.extensions.string_types), "TEXT", lambda value, _: value)
MATCH = re.compile(r'mvrewrite: view "[^"]*" matches(?: by (.*))?')
OPTIONS = "-c plan_cache_mode=force_generic_plan -c statement_timeout=10s"
LOST = "connection lost"
# Differences that are not the rewrite's, which are counted and printed.
OTHER_PLAN = "raise an error that the tables, too, were shown to raise under another plan"
PADDING = "pick another of two char values that differ only in trailing blanks"
SERVERS_OWN = "differ where this server's own answer is unreliable"
TOLERATED = (OTHER_PLAN, PADDING, SERVERS_OWN)


@dataclass(slots=True)
class Answer:
    columns: list[tuple[str, int, int]] = field(default_factory=list)
    rows: list[tuple[Any, ...]] = field(default_factory=list)
    sqlstate: str = ""
    message: str = ""


@dataclass
class Failure:
    kind: str  # which shrinking must preserve
    detail: str
    rules: tuple[str, ...] = ()


class Connection:
    def __init__(self, cluster: Cluster, options: str) -> None:
        self.connection = cluster.connect(f"{OPTIONS} {options}")
        psycopg2.extensions.register_type(AS_TEXT, self.connection)
        self.notices = self.connection.notices
        self.cursor = self.connection.cursor()

    def ask(self, sql: str) -> Answer:
        self.notices.clear()
        cursor = self.cursor
        try:
            cursor.execute(sql)
        except psycopg2.Error as error:
            if self.connection.closed:
                return Answer(sqlstate=LOST, message="the server crashed")
            answer = Answer(sqlstate=str(error.pgcode), message=str(error.diag.message_primary))
            if self.connection.info.transaction_status:
                cursor.execute("ROLLBACK")
            return answer
        if cursor.description is None:
            return Answer()
        result = ctypes.c_void_p(cursor.pgresult_ptr)
        return Answer([(column.name, column.type_code, LIBPQ.PQfmod(result, number))
                       for number, column in enumerate(cursor.description)], cursor.fetchall())

    def rules(self) -> list[str] | None:
        """The rules by which views matched the last statement; None if none matched."""
        matches = [found for notice in self.notices if (found := MATCH.search(notice))]
        return sorted({rule for found in matches if found[1] for rule in found[1].split(", ")}) if matches else None


def same_rows(check: Check, got: Answer, wanted: Answer) -> bool:
    if got.rows == wanted.rows:
        return True
    ordered = isinstance(check.query, Select) and check.query.order and check.query.outputs
    if not ordered and Counter(got.rows) == Counter(wanted.rows):
        return True
    inexact = (*FLOATS, NUMERIC) if leaves_scale_open(check.query) else FLOATS
    ours, theirs = ([tuple(f"{float(value) + 0.0:.12g}" if value and column[1] in inexact else value
                           for value, column in zip(row, answer.columns)) for row in answer.rows]
                    for answer in (got, wanted))
    return ours == theirs if ordered else Counter(ours) == Counter(theirs)


def without_padding(answer: Answer) -> Answer:
    """Only a char column without a length can hold both 'ab' and 'ab '."""
    return replace(answer, rows=[tuple(value.rstrip(" ") if value and column[1:] == (BPCHAR, -1) else value
                                       for value, column in zip(row, answer.columns)) for row in answer.rows])


def difference(got: Answer, wanted: Answer) -> str:
    ours, theirs = Counter(got.rows), Counter(wanted.rows)
    return f"extra {list((ours - theirs).elements())[:3]}, missing {list((theirs - ours).elements())[:3]}"


class Session:
    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.tally: Counter[str] = Counter()
        self.fired: Counter[str] = Counter()
        self.refusals: Counter[str] = Counter()  # errors that are the generator's, not the product's
        self.connect()

    def connect(self) -> None:
        self.cluster.wait_until_ready()
        self.tested = Connection(self.cluster, "-c mvrewrite.cost_function=prefer_views -c client_min_messages=debug1")
        self.reference = Connection(self.cluster, "-c mvrewrite.enabled=off -c client_min_messages=error")
        self.prepared: dict[str, str] = {}
        self.rules_of_plan: dict[str, list[str]] = {}

    def reset(self, everything: bool) -> None:
        """Drop the views and prepared statements, and perhaps the tables and settings."""
        script = "DROP SCHEMA public CASCADE; CREATE SCHEMA public" if everything else (
            "DO $$BEGIN DROP MATERIALIZED VIEW IF EXISTS v2; DROP MATERIALIZED VIEW IF EXISTS v1; "
            "EXCEPTION WHEN wrong_object_type THEN DROP MATERIALIZED VIEW IF EXISTS v2; DROP VIEW v1; END$$")
        while (answer := self.reference.ask(script)).sqlstate == LOST:
            self.connect()
        if answer.sqlstate:
            raise SystemExit(f"{script}: {answer.message}")
        for connection in (self.tested, self.reference):
            connection.ask("DEALLOCATE ALL; RESET ALL" if everything else "DEALLOCATE ALL")
        self.prepared.clear()
        self.rules_of_plan.clear()

    def count_hits(self) -> None:
        """Add the executions that the present views have served, by the extension's own counters."""
        for (hits,) in self.reference.ask("SELECT coalesce(sum(hits), 0) FROM mvrewrite.views").rows:
            self.tally["hits"] += int(hits)

    def run(self, step: Step) -> Failure | None:
        if isinstance(step, Check):
            return self.check(step)
        where = step.connection if isinstance(step, Statement) else "tested"
        for name, connection in (("reference", self.reference), ("tested", self.tested)):
            if where in (name, "both") and (answer := connection.ask(str(step))).sqlstate:
                if answer.sqlstate == LOST or answer.sqlstate.startswith("XX"):
                    return Failure(answer.sqlstate, answer.message)
                self.refusals[f"{answer.sqlstate} {answer.message}"] += 1
        return None

    def statement_of(self, check: Check) -> str:
        sql = str(check.query)
        if check.parameter_types:
            if sql not in self.prepared:
                self.prepared[sql] = f"q{len(self.prepared)}"
                for connection in (self.reference, self.tested):
                    connection.ask(f"PREPARE {self.prepared[sql]}({check.parameter_types}) AS {sql}")
            return f"EXECUTE {self.prepared[sql]}({check.arguments})"
        return f"BEGIN; {check.after_write}; {sql}" if check.after_write else sql

    def check(self, check: Check) -> Failure | None:
        sql = self.statement_of(check)
        wanted = self.reference.ask(sql)
        if check.after_write:
            self.reference.ask("ROLLBACK")
        if wanted.sqlstate and not wanted.sqlstate.startswith(("22", "XX", LOST)):
            self.refusals[f"{wanted.sqlstate} {wanted.message}"] += 1
            self.tally["invalid"] += 1
            return None
        got = self.tested.ask(sql)
        rules = self.tested.rules()
        if check.after_write:
            self.tested.ask("ROLLBACK")
        if check.parameter_types:  # a generic plan reports its matches only when it is made
            plan = sql.partition("(")[0]
            if rules is not None:
                self.rules_of_plan[plan] = rules
            rules = self.rules_of_plan.get(plan)
        self.tally["queries"] += 1
        if rules is not None:
            self.tally["rewritten"] += 1
            self.tally["with rows"] += bool(wanted.rows)
            self.fired.update(rules)
        kind, detail = self.verdict(check, got, wanted)
        return Failure(kind, detail, tuple(rules or ())) if kind else None

    def other_answers(self, check: Check) -> Iterator[Answer]:
        """Without the rewrite, under other plans."""
        for plan in other_plans():
            answer = self.reference.ask(plan + self.statement_of(check))
            self.reference.ask("ROLLBACK; DISCARD PLANS")
            yield answer

    def tables_can_raise(self, check: Check, error: Answer) -> bool:
        return error.sqlstate.startswith("22") and error in self.other_answers(check)

    def server_is_unreliable(self, check: Check, got: Answer) -> bool:
        if major_version() < 18 and sorts_grouping_sets(check.query):
            return True
        # It can keep a window's rows when the outer value that they were compared with has changed.
        return " OVER " in str(check.query) and any(
            not answer.sqlstate and same_rows(check, got, answer) for answer in self.other_answers(check))

    def verdict(self, check: Check, got: Answer, wanted: Answer) -> tuple[str, str]:
        if LOST in (got.sqlstate, wanted.sqlstate):
            return LOST, "the server crashed"
        # Of two bad values in the data, either may be met first.
        if got.sqlstate[:2] not in ("", wanted.sqlstate[:2]):
            if not self.tables_can_raise(check, got):
                return f"error {got.sqlstate}", got.message
            self.tally[OTHER_PLAN] += 1
        elif wanted.sqlstate:
            self.tally["errors in both" if got.sqlstate else "errors avoided"] += 1
        elif got.columns != wanted.columns:
            return "other columns", f"{got.columns} instead of {wanted.columns}"
        elif not same_rows(check, got, wanted):
            if leaves_padding_open(check.query) and same_rows(check, without_padding(got), without_padding(wanted)):
                self.tally[PADDING] += 1
            elif self.server_is_unreliable(check, got):
                self.tally[SERVERS_OWN] += 1
            else:
                return "other rows", difference(got, wanted)
        return "", ""
