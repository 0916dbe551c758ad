"""The SQL examples of a documentation page, run as a reader would run them."""

from __future__ import annotations

import re
import subprocess
import textwrap
from pathlib import Path

from .cluster import Cluster

BLOCK = re.compile(r"^ *```sql\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


def script_of(page: Path) -> str:
    return "".join(map(textwrap.dedent, BLOCK.findall(page.read_text())))


def run(cluster: Cluster, script: str) -> tuple[str, list[str]]:
    """The script's output in a fresh database, and where its errors differ from its `-- ERROR:` comments."""
    cluster.query("CREATE DATABASE examples")
    if not re.search(r"CREATE EXTENSION (IF NOT EXISTS )?mvrewrite", script):
        cluster.query("CREATE EXTENSION mvrewrite", "examples")
    done = subprocess.run(["psql", "-X", "-d", "examples"], input=script, env=cluster.environment(),
                          capture_output=True, text=True)
    announced = re.findall(r"-- ERROR: +(.*)", script)
    raised = re.findall(r"ERROR: +(.*)", done.stderr)
    errors = [f"unexpected error: {message}\n" for message in raised if message not in announced]
    errors += [f"error not raised: {message}\n" for message in announced if message not in raised]
    return done.stdout, errors + ([done.stderr, cluster.crash_report()] if done.returncode else [])
