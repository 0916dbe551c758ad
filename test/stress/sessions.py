"""Threads that each keep one connection busy until the run ends."""

from __future__ import annotations

import io
import re
import threading
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from random import Random

import psycopg2
import psycopg2.extensions
from psycopg2 import errorcodes as codes

from harness import Cluster

# Index scans are off because a view's use is read from its count of sequential scans.
OPTIONS = "-c enable_indexscan=off -c enable_bitmapscan=off -c application_name="
COMPARISON = re.compile(r"SELECT repeat_(\w+)\((\d+), (\w+)")

# What concurrent DDL does to the sessions that name views and partitions, on any server.
DDL_ERRORS = {codes.UNDEFINED_TABLE, codes.OBJECT_NOT_IN_PREREQUISITE_STATE, codes.FEATURE_NOT_SUPPORTED,
              codes.WRONG_OBJECT_TYPE, codes.SERIALIZATION_FAILURE, codes.DEADLOCK_DETECTED, codes.UNIQUE_VIOLATION}
TOLERATED: dict[str, set[str]] = {
    "reader": set(), "monitor": set(),
    "standby": {codes.SERIALIZATION_FAILURE, codes.DEADLOCK_DETECTED},  # conflicts with recovery
    "writer": {codes.SERIALIZATION_FAILURE},
    "refresher": DDL_ERRORS, "ddl": DDL_ERRORS | {codes.LOCK_NOT_AVAILABLE},
}


@dataclass
class Run:
    seed: int
    stopped: threading.Event = field(default_factory=threading.Event)
    failures: list[str] = field(default_factory=list)
    tally: Counter[str] = field(default_factory=Counter)
    lock: threading.Lock = field(default_factory=threading.Lock)

    def count(self, what: str, amount: int = 1) -> None:
        with self.lock:
            self.tally[what] += amount

    def fail(self, message: str) -> None:
        self.failures.append(message)
        self.stopped.set()


class Session(threading.Thread):
    """Runs one script after another, and reconnects after a crash."""

    def __init__(self, run: Run, cluster: Cluster, role: str, number: int, rest: float,
                 script: Callable[[Random], list[str]]) -> None:
        super().__init__(daemon=True)
        self.shared, self.cluster, self.role, self.number = run, cluster, role, number
        self.rest, self.script = rest, script
        self.dice = Random(f"{run.seed} {role} {number}")

    def run(self) -> None:
        while not self.shared.stopped.is_set():
            try:
                with closing(self.cluster.connect(OPTIONS + self.role)) as connection:
                    self.work(connection.cursor())
            except (psycopg2.OperationalError, psycopg2.InterfaceError):
                self.shared.stopped.wait(0.05)
            except Exception as error:
                self.shared.fail(f"{self.role}: {error!r}")

    def work(self, cursor: psycopg2.extensions.cursor) -> None:
        if self.role == "writer":
            cursor.execute(f"SELECT FROM pg_prepared_xacts WHERE gid = 'w{self.number}'")
            if cursor.rowcount:
                cursor.execute(f"COMMIT PREPARED 'w{self.number}'")
        while not self.shared.stopped.wait(self.dice.uniform(0, 2 * self.rest)):
            steps = self.script(self.dice)
            try:
                for step in steps:
                    self.execute(cursor, step)
                self.shared.count(f"{self.role} scripts")
            except psycopg2.Error as error:
                if error.pgcode is None or cursor.connection.closed:
                    raise psycopg2.InterfaceError from error
                if error.pgcode not in TOLERATED[self.role]:
                    return self.shared.fail(f"{self.role}: {error}in {steps}")
                self.shared.count(f"{self.role} {codes.lookup(error.pgcode).lower()}")
                cursor.execute("ROLLBACK")

    def execute(self, cursor: psycopg2.extensions.cursor, step: str) -> None:
        if step.startswith("COPY"):
            command, rows = step.split("\n", 1)
            cursor.copy_expert(command, io.StringIO(rows))
            return
        cursor.execute(step)
        if comparison := COMPARISON.match(step):
            view, times, prepared = comparison.groups()
            served = cursor.fetchall()[0][0]
            for scope in ("", f" {view}", " prepared" if prepared == "True" else " unprepared",
                          *([" on the standby"] if self.role == "standby" else [])):
                self.shared.count("compared" + scope, int(times))
                self.shared.count("served" + scope, served)
        elif step.startswith("SELECT mvrewrite.refresh"):
            self.shared.count("refresh: " + cursor.fetchall()[0][0].split()[0])
        elif self.role == "monitor" and cursor.rowcount:
            self.shared.fail(f"waiting because of mvrewrite: {cursor.fetchall()}")
