"""What the seeded tests of test/servers share."""

from __future__ import annotations

import os

import psycopg2.extensions


def seed_and_count(usual_count: int) -> tuple[int, int]:
    """The variables SEED and COUNT pick another run, and a longer one."""
    return int(os.environ.get("SEED", 1)), int(os.environ.get("COUNT", usual_count))


def sorted_rows(cursor: psycopg2.extensions.cursor, query: str) -> list[str]:
    """As text, so that NULLs sort and 1.5 differs from 1.50."""
    cursor.execute(f"SELECT whole::text FROM ({query} OFFSET 0) whole")
    return sorted(row for row, in cursor)
