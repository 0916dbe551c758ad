"""A throwaway PostgreSQL cluster on a private Unix socket."""

from __future__ import annotations

import atexit
import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import psycopg2
import psycopg2.extensions

from . import installation, scratch

DEFAULTS: dict[str, object] = {"listen_addresses": "", "port": 5432, "fsync": "off", "timezone": "UTC"}
CRASH = re.compile(r"was terminated by signal|PANIC:|TRAP:")
PATIENCE = 120  # seconds


class Cluster:
    """Started on entering a `with` block, stopped and deleted on leaving it.

    The library is preloaded and the extension exists in database `postgres`. With `preload=False`
    its files are merely installed; with `stock=True` it is absent, and nothing is built.
    """

    def __init__(self, settings: Mapping[str, object] | None = None, *,
                 preload: bool = True, stock: bool = False) -> None:
        self.programs = installation.bindir() if stock else installation.staged(installation.stage(), "--bindir")
        self.preload = preload and not stock
        self.home = scratch.folder()
        self.data = self.home / "data"
        self.log = self.home / "log"
        self.settings = DEFAULTS | {"shared_preload_libraries": "mvrewrite" if self.preload else ""}
        self.settings.update(settings or {})
        self.postmaster: subprocess.Popen[bytes] | None = None
        atexit.register(self.stop, "immediate")

    def __enter__(self) -> Cluster:
        is_new = not self.data.exists()
        if is_new:
            subprocess.run(["cp", "-a", installation.empty_data_directory(), self.data], check=True)
        self.start()
        if is_new and self.preload:
            self.query("CREATE EXTENSION mvrewrite")
        return self

    def __exit__(self, *_: object) -> None:
        self.stop("immediate")
        shutil.rmtree(self.home)

    def start(self) -> None:
        if scratch.OWNER:
            subprocess.run(["chown", "-R", f"{scratch.OWNER.pw_uid}:{scratch.OWNER.pw_gid}", self.data], check=True)
        self.write_settings()
        with self.log.open("a") as log:
            self.postmaster = subprocess.Popen(
                [*os.environ.get("SERVER_WRAPPER", "").split(), self.programs / "postgres", "-D", self.data],
                cwd=self.home, start_new_session=True, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                **scratch.AS_OWNER)
        self.wait_until_ready()

    def wait_until_ready(self) -> None:
        """Return once the server accepts connections, as after a start or a backend's crash."""
        deadline = time.monotonic() + PATIENCE
        while self.postmaster and self.postmaster.poll() is None and time.monotonic() < deadline:
            try:
                self.connect().close()
                return
            except psycopg2.OperationalError:
                time.sleep(0.05)
        raise RuntimeError(f"the server did not start:\n{self.log_tail()}")

    def stop(self, mode: str = "fast") -> None:
        """Shut down; `immediate` writes no checkpoint, so the next start goes through crash recovery."""
        if self.postmaster:
            self.postmaster.send_signal({"fast": signal.SIGINT, "immediate": signal.SIGQUIT}[mode])
            self.postmaster.wait()
            self.postmaster = None

    def restart(self, settings: Mapping[str, object] | None = None) -> None:
        self.stop()
        self.settings.update(settings or {})
        self.start()

    def write_settings(self) -> None:
        settings = dict(self.settings, unix_socket_directories=self.home)
        quoted = {name: str(value).replace("'", "''") for name, value in settings.items()}
        (self.data / "postgresql.conf").write_text("".join(f"{name} = '{value}'\n" for name, value in quoted.items()))

    def standby(self, settings: Mapping[str, object] | None = None) -> Cluster:
        """A streaming replica from a base backup, to be entered with `with`."""
        replica = Cluster({**self.settings, **(settings or {})}, stock=True)
        replica.programs = self.programs
        self.run("pg_basebackup", "-D", replica.data, "--write-recovery-conf", "--checkpoint=fast", "--no-sync")
        return replica

    def catch_up(self, primary: Cluster) -> None:
        """Wait until this standby has replayed all that the primary has committed."""
        position = primary.value("SELECT pg_current_wal_flush_lsn()")
        self.wait_for(f"SELECT pg_last_wal_replay_lsn() >= '{position}'")

    def conninfo(self, dbname: str = "postgres", user: str = "postgres") -> str:
        return str(psycopg2.extensions.make_dsn(host=self.home, port=self.settings["port"], dbname=dbname, user=user))

    def connect(self, options: str = "", *, dbname: str = "postgres",
                user: str = "postgres") -> psycopg2.extensions.connection:
        """A connection in autocommit mode."""
        connection = psycopg2.connect(self.conninfo(dbname, user), options=options)
        connection.autocommit = True
        return connection

    def query(self, sql: str, dbname: str = "postgres") -> list[tuple[Any, ...]]:
        """The rows of the last statement. All run in one transaction of a new connection."""
        with closing(self.connect(dbname=dbname)) as connection, connection.cursor() as cursor:
            cursor.execute(sql)
            return cursor.fetchall() if cursor.description else []

    def value(self, sql: str, dbname: str = "postgres") -> Any:
        return self.query(sql, dbname)[0][0]

    def wait_for(self, condition: str, dbname: str = "postgres") -> None:
        """Repeat a query until it returns true."""
        deadline = time.monotonic() + PATIENCE
        while self.query(condition, dbname) != [(True,)]:
            if time.monotonic() > deadline:
                raise TimeoutError(f"never true: {condition}\n{self.log_tail()}")
            time.sleep(0.05)

    def environment(self) -> dict[str, str]:
        """The environment in which client programs reach this cluster, and no other."""
        inherited = {name: value for name, value in os.environ.items() if not re.match("PG[A-Z]", name)}
        return {**inherited, "PGHOST": str(self.home), "PGPORT": str(self.settings["port"]), "PGUSER": "postgres",
                "PGDATABASE": "postgres", "PATH": f"{installation.bindir()}:{os.environ['PATH']}"}

    def run(self, program: str, *arguments: object, stdin: str = "") -> str:
        """The output of a client program such as pg_dump or pgbench, which must succeed."""
        done = subprocess.run([program, *map(str, arguments)], env=self.environment(), input=stdin,
                              capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{program} failed:\n{done.stderr}")
        return done.stdout

    def psql(self, script: str | Path, dbname: str = "postgres", **variables: object) -> str:
        """Run statements one by one, from text or a file; return their rows, unaligned."""
        assignments = [f"--set={name}={value}" for name, value in dict(variables, ON_ERROR_STOP=1).items()]
        file, text = (script, "") if isinstance(script, Path) else ("-", script)
        return self.run("psql", "-XqAt", "-d", dbname, *assignments, "-f", file, stdin=text).rstrip("\n")

    def log_tail(self, lines: int = 40) -> str:
        return "\n".join(self.log.read_text(errors="replace").splitlines()[-lines:])

    def crash_report(self) -> str:
        """The server log around the first crash; empty if there was none."""
        lines = self.log.read_text(errors="replace").splitlines()
        crash = next((number for number, line in enumerate(lines) if CRASH.search(line)), None)
        return "" if crash is None else "\n".join(lines[max(crash - 10, 0):crash + 20])
