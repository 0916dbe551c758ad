"""The views, the queries, and the statements that each kind of session picks from."""

from __future__ import annotations

from dataclasses import dataclass
from random import Random

WRITERS = 3
PAUSE = "SELECT pg_sleep(0.004)"


@dataclass(frozen=True)
class View:
    table: str
    query: str
    live: bool = False

    def create(self, name: str) -> list[str]:
        return [f"CREATE MATERIALIZED VIEW IF NOT EXISTS {name} AS {self.query}",
                f"CREATE UNIQUE INDEX IF NOT EXISTS {name}_key ON {name} (k)"]


SUMS = "count(*) AS n, count(amount) AS n_amount, sum(amount) AS amount"
VIEWS = {
    "sale_sums": View("sale", f"SELECT k, {SUMS} FROM sale GROUP BY 1"),
    "sale_fees": View("sale", "SELECT k, sum(fee(amount)) AS fee FROM sale GROUP BY 1"),
    "sale_regions": View("sale", f"SELECT region AS k, {SUMS} FROM sale JOIN shop ON shop.id = k GROUP BY 1"),
    "feed_sums": View("feed", f"SELECT k, {SUMS} FROM feed GROUP BY 1", live=True),
    "feed_tops": View("feed", "SELECT k, max(amount) AS top FROM feed GROUP BY 1", live=True),
    "feed_regions": View("feed", f"SELECT region AS k, {SUMS} FROM feed JOIN shop ON shop.id = k GROUP BY 1", True),
    "feed_lows": View("feed", "SELECT k, min(amount) AS low FROM feed GROUP BY 1"),
    "log_sums": View("log", f"SELECT k, {SUMS} FROM log GROUP BY 1"),
    "log_tops": View("log", "SELECT k, max(amount) AS top FROM log GROUP BY 1", live=True),
    "log_0_sums": View("log_0", f"SELECT k, {SUMS} FROM log_0 GROUP BY 1"),
}

# By the view that can serve it. `true` is where the base query gets its condition on t.
QUERIES = {
    "sale_sums": "SELECT count(*), sum(amount) FROM sale t WHERE k <= bound AND true",
    "sale_fees": "SELECT k, sum(fee(amount)) FROM sale t WHERE true GROUP BY k",
    "sale_regions": "SELECT region, count(*), sum(amount) FROM sale t JOIN shop ON shop.id = k WHERE true GROUP BY 1",
    "feed_sums": "SELECT k, count(*), sum(amount) FROM feed t WHERE k <= bound AND true GROUP BY k",
    "feed_tops": "SELECT k, max(amount) FROM feed t WHERE true GROUP BY k",
    "feed_regions": "SELECT region, count(*), sum(amount) FROM feed t JOIN shop ON shop.id = k WHERE true GROUP BY 1",
    "feed_lows": "SELECT k, min(amount) FROM feed t WHERE true GROUP BY k",
    "log_sums": "SELECT k, count(*), sum(amount) FROM log t WHERE k <= bound AND true GROUP BY k",
    "log_tops": "SELECT k, max(amount) FROM log t WHERE true GROUP BY k",
    "log_0_sums": "SELECT count(*), sum(amount) FROM log_0 t WHERE true",
}


def begin(dice: Random) -> str:
    return "BEGIN ISOLATION LEVEL " + dice.choice(["READ COMMITTED"] * 3 + ["REPEATABLE READ"])


def compare(dice: Random, view: str, times: int) -> str:
    related = [name for name, other in VIEWS.items() if other.table == VIEWS[view].table]
    prepared = dice.random() < 0.5
    bound = dice.randrange(11) if prepared else dice.choice([4, 10])  # few, so that the same text comes again
    return f"SELECT repeat_{view}({times}, {prepared}, {bound}, ARRAY{related})"


def write(dice: Random, table: str, writer: int) -> str:
    keys = 3 if table == "log_0" else 9
    key, other, amount = dice.randrange(keys), dice.randrange(keys), dice.randrange(1000)
    mine = f"writer = {writer} AND k = {key}"
    insert = f"INSERT INTO {table} (writer, k, amount) VALUES ({writer}, {key}, nullif({amount} % 50, 0))"
    return dice.choice([
        insert, insert, insert,
        f"COPY {table} (writer, k, amount) FROM STDIN\n{writer}\t{key}\t{amount}\n{writer}\t{other}\t1\n",
        f"UPDATE {table} SET amount = {amount} WHERE {mine}",
        f"UPDATE {table} SET k = {other}, id = DEFAULT WHERE {mine}",
        f"UPDATE {table} SET memo = '{amount}' WHERE {mine}",
        f"DELETE FROM {table} WHERE {mine}",
        f"UPDATE {table} SET amount = amount + 1 WHERE {mine} RETURNING amount",
        f"INSERT INTO {table} VALUES (-1 - {writer}, {writer}, {key}, {amount}) "
        f"ON CONFLICT (id, k) WHERE id < 0 DO UPDATE SET amount = {amount}",
        f"WITH gone AS (DELETE FROM {table} WHERE {mine} RETURNING 1) {insert}",
        f"MERGE INTO {table} USING (SELECT) s ON {mine} WHEN MATCHED THEN DELETE "
        f"WHEN NOT MATCHED THEN INSERT (writer, k, amount) VALUES ({writer}, {key}, {amount})"])


def writing(dice: Random, writer: int) -> list[str]:
    if dice.random() < 0.05:
        return [f"UPDATE shop SET region = {dice.randrange(3)} WHERE id = {writer + 3 * dice.randrange(3)}"]
    view = dice.choice(list(VIEWS))
    table = VIEWS[view].table
    if dice.random() < 0.5:
        return [write(dice, table, writer)]
    steps = [begin(dice)]
    for _ in range(dice.randint(1, 3)):
        change = write(dice, table, writer)
        steps += dice.choice([[change], [change, PAUSE], [change, compare(dice, view, 1)],
                              ["SAVEPOINT s", change, dice.choice(["ROLLBACK TO s", "RELEASE s"])]])
    prepared = [f"PREPARE TRANSACTION 'w{writer}'", PAUSE, f"COMMIT PREPARED 'w{writer}'"]
    return steps + dice.choice([["COMMIT"]] * 6 + [["ROLLBACK"], prepared])


def refreshing(dice: Random, writer: int) -> list[str]:
    view = dice.choice(list(VIEWS))
    refresh = dice.choice([f"REFRESH MATERIALIZED VIEW {view}", f"REFRESH MATERIALIZED VIEW CONCURRENTLY {view}",
                           f"SELECT mvrewrite.refresh('{view}')", f"SELECT mvrewrite.refresh('{view}')"])
    if dice.random() < 0.5:
        return [refresh]

    def something() -> list[str]:
        return dice.choice([[], [PAUSE], [PAUSE], [write(dice, VIEWS[view].table, writer)], [compare(dice, view, 1)]])

    return [begin(dice), *something(), refresh, *something(), dice.choice(["COMMIT"] * 9 + ["ROLLBACK"])]


def enable(name: str) -> str:
    return f"SELECT mvrewrite.enable('{name}', live => {VIEWS[name].live})"


def altering(dice: Random) -> list[str]:
    name = dice.choice(list(VIEWS))
    view = VIEWS[name]
    table = dice.choice(["sale", "feed", "log_1"])
    unseen = f"UPDATE {table} SET amount = amount + 1 WHERE k = 4"
    return dice.choice([
        ["ALTER TABLE log ATTACH PARTITION log_spare FOR VALUES FROM (9) TO (12)"],
        ["ALTER TABLE log DETACH PARTITION log_spare"],
        ["ALTER TABLE log DETACH PARTITION log_spare CONCURRENTLY"],
        # This one deadlocks with readers on any server, unless it gives up first.
        ["BEGIN", "SET LOCAL lock_timeout = 10", "ALTER TABLE log DETACH PARTITION log_spare FINALIZE", "COMMIT"],
        ["UPDATE log_spare SET amount = amount + 1"],
        [f"TRUNCATE {table}"],
        [f"VACUUM FULL {dice.choice([table, name])}"],
        [f"VACUUM ANALYZE {table}, {name}, mvrewrite.changes, mvrewrite.states"],
        ["BEGIN", f"ALTER TABLE {table} DISABLE TRIGGER ALL", unseen, f"ALTER TABLE {table} ENABLE TRIGGER ALL",
         "COMMIT"],
        [f"CREATE OR REPLACE FUNCTION fee(int) RETURNS int IMMUTABLE LANGUAGE plpgsql "
         f"AS 'BEGIN RETURN $1 + {dice.randrange(3)}; END'"],
        [f"DROP MATERIALIZED VIEW IF EXISTS {name}", *view.create(name), enable(name)],
        [*view.create(name), f"SELECT mvrewrite.disable('{name}')", PAUSE, enable(name)],
        [f"SELECT mvrewrite.enable('{name}')", PAUSE, enable(name)],
        [f"REFRESH MATERIALIZED VIEW {name} WITH NO DATA", PAUSE, f"REFRESH MATERIALIZED VIEW {name}"]])
