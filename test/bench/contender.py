"""A statement on a server, sent in one of the three ways that applications use."""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from typing import Any

from harness import Cluster

MODES = SIMPLE, PREPARED, PLPGSQL = "simple", "prepared", "PL/pgSQL"
UNSEEN = "simple, never repeated"  # its table has a new alias each time, so no earlier search serves it
QUERY_MODES = SIMPLE, UNSEEN, PREPARED, PLPGSQL
CUSTOM_PLANS = 5  # executions before the server considers a generic plan
SHOW_PLANS = """LOAD 'auto_explain'; SET auto_explain.log_min_duration = 0; SET auto_explain.log_analyze = on;
    SET auto_explain.log_nested_statements = on; SET auto_explain.log_format = json;
    SET auto_explain.log_level = notice; SET auto_explain.log_timing = off"""


class Invalid(Exception):
    """The scenario did not measure what it claims to."""


@dataclass(frozen=True)
class Statement:
    sql: str
    parameters: tuple[tuple[str, str], ...] = ()  # type and value of $1, $2, ...

    def literals(self) -> list[str]:
        return [f"'{value}'::{type_name}" for type_name, value in self.parameters]

    def with_literals(self) -> str:
        return re.sub(r"\$(\d)", lambda number: self.literals()[int(number[1]) - 1], self.sql)

    def never_repeated(self) -> str:
        sql, found = re.subn(r"\bFROM (\w+)(?=,|\s+(WHERE|GROUP|JOIN)\b|$)", r'FROM \1 AS "########"',
                             self.with_literals(), count=1)
        if not found:
            raise Invalid(f"no table to rename in {self.sql}")
        return sql

    def signature(self) -> str:
        return in_parentheses([type_name for type_name, _ in self.parameters])


def in_parentheses(words: Sequence[str]) -> str:
    return f"({', '.join(words)})" if words else ""


@cache
def call_through_function(server: Cluster, statement: Statement) -> str:
    """Wrap the statement in a PL/pgSQL function, and return a query that calls it."""
    name = f"bench_{zlib.crc32(repr(statement).encode())}"
    result, body = "void", statement.sql
    if statement.sql.startswith("SELECT"):
        server.query(f"CREATE TABLE {name} AS {statement.with_literals()} WITH NO DATA")
        result, body = f"SETOF {name}", f"RETURN QUERY {statement.sql}"
    server.query(f"CREATE FUNCTION {name} {statement.signature() or '()'} RETURNS {result} LANGUAGE plpgsql "
                 f"AS $body$ BEGIN {body}; END $body$")
    return f"SELECT * FROM {name}({', '.join(f'${n + 1}' for n in range(len(statement.parameters)))})"


@dataclass(frozen=True)
class Contender:
    server: Cluster
    statement: Statement
    mode: str = SIMPLE
    settings: str = ""  # statements for the start of each connection
    before: str = ""  # untimed statements before each timed one

    def text(self) -> str:
        """What is sent each time; nothing for a prepared statement."""
        if self.mode == UNSEEN:
            return self.statement.never_repeated()
        return self.statement.with_literals() if self.mode == SIMPLE else ""

    def setup(self) -> str:
        if self.text():
            return self.settings
        sql = self.statement.sql if self.mode == PREPARED else call_through_function(self.server, self.statement)
        return f"{self.settings}; PREPARE bench {self.statement.signature()} AS {sql}"

    def driver_fields(self) -> list[str]:
        return [self.server.conninfo(), self.setup(), self.before, self.text(),
                "\t".join(value for _, value in self.statement.parameters)]

    def observe(self) -> tuple[list[str], set[str]]:
        """The sorted rows of a query once its plan has settled, and the materialized views that it scanned."""
        sql = f"EXECUTE bench {in_parentheses(self.statement.literals())}"
        views = {name for name, in self.server.query("SELECT matviewname FROM pg_matviews")}
        scanned = set()

        def note(node: dict[str, Any]) -> None:
            if node.get("Actual Loops"):
                scanned.add(node.get("Relation Name"))

        with closing(self.server.connect()) as connection, connection.cursor() as cursor:
            cursor.execute(f"{self.setup()}; SELECT")
            if self.text():
                sql = self.text()
            elif self.statement.parameters:
                for _ in range(CUSTOM_PLANS + 1):
                    cursor.execute(sql)
            cursor.execute(SHOW_PLANS)
            cursor.execute(sql)
            for notice in connection.notices:
                if "plan:" in notice:
                    json.JSONDecoder(object_hook=note).raw_decode(notice, notice.index("{"))
            return sorted(map(repr, cursor.fetchall())), views & scanned

    def verify(self, rows: list[str], from_view: bool | str) -> None:
        """Insist on these rows, from the named view, from any view, or from none."""
        got, views = self.observe()
        if got != rows or not rows:
            raise Invalid(f"rows {got[:2]} instead of {rows[:2]} for {self.statement.sql}")
        if not (views == {from_view} if isinstance(from_view, str) else bool(views) == from_view):
            raise Invalid(f"read {', '.join(views) or 'no view'} for {self.statement.sql}")
