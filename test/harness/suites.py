"""The test suites. Each runs the named tests, or all of its own, and yields a verdict for each."""

from __future__ import annotations

import difflib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from . import examples
from .cluster import Cluster
from .installation import ROOT, bindir, build_dir, make, pg_config, stage

TEST = ROOT / "test"
REGRESS_SETTINGS = {"max_prepared_transactions": 10, "mvrewrite.cost_function": "prefer_views"}


@dataclass
class Request:
    names: Sequence[str] = ()
    options: Sequence[str] = ()  # passed on to the program that runs each test
    accept: bool = False
    settings: dict[str, str] = field(default_factory=dict)

    def files(self, folder: Path, prefix: str, suffix: str) -> list[Path]:
        """The tests asked for, each by its path or by its name with or without the affixes."""
        def locate(name: str) -> Path:
            if Path(name).is_file():
                return Path(name).resolve()
            for test in tests:
                if name in (test.name, test.stem, test.name.removeprefix(prefix).removesuffix(suffix)):
                    return test
            raise SystemExit(f"there is no test {name} in {folder}")

        tests = sorted(folder.glob(f"{prefix}*{suffix}"))
        return [locate(name) for name in self.names] or tests


Verdicts = Iterator[tuple[str, bool]]


def succeeds(*command: object) -> bool:
    environment = {**os.environ, "PYTHONPATH": str(TEST)}
    with subprocess.Popen(list(map(str, command)), cwd=ROOT, env=environment) as child:
        try:
            return child.wait() == 0
        finally:
            child.terminate()  # on a signal, let the child remove its own servers


@contextmanager
def regress_server(request: Request, dbname: str) -> Iterator[Cluster]:
    with Cluster({**REGRESS_SETTINGS, **request.settings}) as cluster:
        if dbname != "postgres":
            cluster.query(f"CREATE DATABASE {dbname} TEMPLATE template0")
        cluster.psql(TEST / "harness/regress_setup.sql", dbname)
        yield cluster


def crashed(cluster: Cluster) -> bool:
    if report := cluster.crash_report():
        print(f"the server crashed:\n{report}")
    return bool(report)


def compare_output(request: Request, driver: str, dbname: str, inputs: Path, tests: list[Path]) -> Verdicts:
    """Run tests through one of the server's drivers, which compare output with an expected file."""
    program = Path(pg_config("--pgxs")).parents[1] / "test" / driver
    outputs = build_dir() / program.parent.name
    with regress_server(request, dbname) as cluster:
        for name in (test.stem for test in tests):
            expected, result = inputs / f"expected/{name}.out", outputs / f"results/{name}.out"
            result.unlink(missing_ok=True)
            cluster.wait_until_ready()
            done = subprocess.run([program, "--use-existing", f"--bindir={bindir()}", f"--dbname={dbname}",
                                   f"--inputdir={inputs}", f"--outputdir={outputs}", name],
                                  cwd=ROOT, env=cluster.environment(), capture_output=True, text=True)
            if not result.exists():
                raise SystemExit(done.stdout + done.stderr)
            if done.returncode:
                wanted = expected.read_text().splitlines(keepends=True) if expected.exists() else []
                got = result.read_text(errors="replace").splitlines(keepends=True)
                sys.stdout.writelines(difflib.unified_diff(wanted, got, str(expected), str(result)))
                if request.accept:
                    expected.parent.mkdir(exist_ok=True)
                    shutil.copyfile(result, expected)
            yield name, done.returncode == 0 or request.accept
        if crashed(cluster):
            yield "server", False


def unit(request: Request) -> Verdicts:
    for test in request.files(TEST / "unit", "", "_test.cpp"):
        make("unit-tests", f"UNIT_TESTS={test.stem}")
        yield test.stem, succeeds(build_dir() / "unit" / test.stem, "--gtest_brief=1", *request.options)


def regress(request: Request) -> Verdicts:
    return compare_output(request, "regress/pg_regress", "contrib_regression", ROOT,
                          request.files(ROOT / "sql", "", ".sql"))


def isolation(request: Request) -> Verdicts:
    return compare_output(request, "isolation/pg_isolation_regress", "isolation_regression", TEST / "isolation",
                          request.files(TEST / "isolation/specs", "", ".spec"))


def servers(request: Request) -> Verdicts:
    stage()
    for test in request.files(TEST / "servers", "test_", ".py"):
        yield test.stem, succeeds(sys.executable, "-m", "unittest", "discover", "-s", test.parent, "-p", test.name,
                                  *request.options)


def conformance(request: Request) -> Verdicts:
    stage()
    for test in request.files(TEST / "conformance/cases", "", ".sql"):
        yield test.stem, succeeds(sys.executable, TEST / "conformance/run", test, *request.options)


def docs(request: Request) -> Verdicts:
    for page in ([] if request.names else [ROOT / "README.md"]) + request.files(ROOT / "docs", "", ".md"):
        if script := examples.script_of(page):
            with Cluster() as cluster:
                _, errors = examples.run(cluster, script)
            sys.stdout.writelines(errors)
            yield str(page.relative_to(ROOT)), not errors


def program(name: str) -> Callable[[Request], Verdicts]:
    """A suite that is one program, whose defaults are a short run with a fixed seed."""
    def suite(request: Request) -> Verdicts:
        stage()
        yield "run", succeeds(sys.executable, TEST / name / "run", *request.options)
    return suite


SUITES: dict[str, Callable[[Request], Verdicts]] = {
    "unit": unit, "regress": regress, "isolation": isolation, "servers": servers, "conformance": conformance,
    "docs": docs, "fuzz": program("fuzz"), "stress": program("stress"),
}
