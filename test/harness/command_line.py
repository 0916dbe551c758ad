"""The arguments of test/run, and its report."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import time

from .suites import SUITES, Request, crashed, regress_server


def run_suites(names: list[str], request: Request) -> int:
    passed, failed = 0, []
    for suite in names:
        started = time.monotonic()
        for test, ok in SUITES[suite](request):
            print(f"{'ok' if ok else 'FAILED':6} {suite} {test} ({time.monotonic() - started:.1f} s)", flush=True)
            started = time.monotonic()
            if ok:
                passed += 1
            else:
                failed.append(f"{suite} {test}")
    for test in failed:
        print(f"to repeat: test/run {test}")
    print(f"{passed} passed, {len(failed)} failed")
    return 1 if failed else 0


def run_client(command: list[str], request: Request) -> int:
    with regress_server(request, "postgres") as cluster:
        status = subprocess.run(command, env={**cluster.environment(), "PGLOG": str(cluster.log)}).returncode
        return 1 if crashed(cluster) else status


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="test/run", allow_abbrev=False,
        usage="%(prog)s [--accept] [--set NAME=VALUE] [SUITE [TEST...] [OPTION...] | psql [ARG...] | exec COMMAND...]")
    parser.add_argument("--accept", action="store_true", help="make the results the expected files")
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE",
                        help="a server setting for regress, isolation, psql and exec")
    parser.add_argument("suite", nargs="?", choices=[*SUITES, "psql", "exec"])
    parser.add_argument("rest", nargs=argparse.REMAINDER, help="tests, then options for the suite's own runner")
    args = parser.parse_args()
    os.environ.setdefault("WERROR", "ON")
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[attr-defined]

    request = Request(settings=dict(setting.split("=", 1) for setting in args.set))
    if args.suite in ("psql", "exec"):
        return run_client(["psql", "-X", *args.rest] if args.suite == "psql" else args.rest, request)
    rest = [word for word in args.rest if word != "--accept"]
    request.accept = args.accept or rest != args.rest
    first_option = next((number for number, word in enumerate(rest) if word.startswith("-")), len(rest))
    request.names, request.options = rest[:first_option], rest[first_option:]
    return run_suites([args.suite] if args.suite else list(SUITES), request)
