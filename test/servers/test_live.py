"""Live views on a standby, after a crash, under logical replication and under concurrent writers."""

import shutil
import subprocess
import threading
import unittest

from harness import Cluster, bindir, major_version, scratch

SETTINGS = {"mvrewrite.cost_function": "prefer_views", "wal_level": "logical"}
TABLE = "CREATE TABLE sale (id serial PRIMARY KEY, shop int, qty int NOT NULL);"
VIEW = """
CREATE MATERIALIZED VIEW by_shop AS SELECT shop, count(*) n, sum(qty) qty FROM sale GROUP BY 1;
SELECT mvrewrite.enable('by_shop', live => true);
"""
WRITES = """
INSERT INTO sale (shop, qty) SELECT nullif(i % 4, 0), i FROM generate_series(1, 50) i;
UPDATE sale SET qty = qty + 1, shop = 7 WHERE id % 5 = 0;
DELETE FROM sale WHERE id % 7 = 0;
"""
QUERY = "SELECT shop, count(*), sum(qty) FROM sale GROUP BY 1 ORDER BY 1"


class Live(unittest.TestCase):
    def setUp(self):
        self.primary = self.enterContext(Cluster(SETTINGS))
        self.primary.psql(TABLE + VIEW + WRITES)

    def assert_served(self, cluster, dbname="postgres"):
        self.assertRegex(cluster.psql(f"EXPLAIN {QUERY}", dbname), "on by_shop")
        self.assertEqual(cluster.query(QUERY, dbname), cluster.query(f"SET mvrewrite.enabled = off; {QUERY}", dbname))

    def fold(self, cluster, dbname="postgres"):
        self.assertRegex(cluster.value("SELECT mvrewrite.refresh('by_shop')", dbname), "^folded")

    def test_standby_and_promotion(self):
        with self.primary.standby() as standby:
            for step in (WRITES, "SELECT mvrewrite.refresh('by_shop');", WRITES):
                self.primary.psql(step)
                standby.catch_up(self.primary)
                self.assert_served(standby)
            standby.query("SELECT pg_promote()")
            standby.psql(WRITES)
            self.assert_served(standby)
            self.fold(standby)
            self.assert_served(standby)

    def test_crash_in_the_middle_of_a_fold_and_a_write(self):
        folder, writer = self.primary.connect(), self.primary.connect()
        folder.cursor().execute("BEGIN; SELECT mvrewrite.refresh('by_shop')")
        self.primary.psql(WRITES)
        writer.cursor().execute(f"BEGIN; {WRITES}")
        self.primary.query("CHECKPOINT")
        self.primary.stop("immediate")
        self.primary.start()
        self.assert_served(self.primary)
        self.fold(self.primary)
        self.assert_served(self.primary)

    @unittest.skipIf(major_version() < 18, "OLD and NEW in RETURNING came with 18")
    def test_returning_old_and_new(self):
        returning = "RETURNING old.qty, new.qty, old IS NULL, new IS NULL"
        upsert = "INSERT INTO sale VALUES (-1, 1, 5) ON CONFLICT (id) DO UPDATE SET qty = 6"
        for statement, row in ((upsert, (None, 5, True, False)), (upsert, (5, 6, False, False)),
                               ("UPDATE sale SET qty = 7 WHERE id = -1", (6, 7, False, False)),
                               ("DELETE FROM sale WHERE id = -1", (7, None, False, True))):
            self.assertEqual(self.primary.query(f"{statement} {returning}"), [row])
            self.assert_served(self.primary)

    def test_transaction_ids_wrap_around(self):
        cluster, last_ids = self.primary, 2**32 - 20
        cluster.psql("DROP TABLE sale CASCADE; VACUUM FREEZE")
        cluster.stop()
        segment = cluster.data / "pg_xact" / "0FFF"
        segment.write_bytes(bytes(256 * 1024))
        shutil.chown(segment, cluster.data.stat().st_uid)
        subprocess.run([bindir() / "pg_resetwal", "-x", str(last_ids), "-u", str(last_ids), cluster.data],
                       cwd=cluster.home, check=True, capture_output=True, **scratch.AS_OWNER)
        cluster.start()
        cluster.psql(TABLE + VIEW)
        for _ in range(8):
            cluster.psql(WRITES)
            self.assert_served(cluster)
        self.assertGreater(cluster.value("SELECT txid_current()"), 2**32)
        self.fold(cluster)
        cluster.psql(WRITES)
        self.assert_served(cluster)

    def test_logical_apply_and_its_first_copy(self):
        self.primary.psql("""
            CREATE DATABASE copy;
            CREATE PUBLICATION everything FOR ALL TABLES;
            SELECT pg_create_logical_replication_slot('everything', 'pgoutput');""")
        self.primary.psql(f"""
            CREATE EXTENSION mvrewrite; {TABLE} {VIEW}
            CREATE SUBSCRIPTION everything CONNECTION '{self.primary.conninfo()}' PUBLICATION everything
            WITH (create_slot = false);""", "copy")
        self.primary.wait_for("SELECT srsubstate = 'r' FROM pg_subscription_rel", "copy")
        self.primary.psql(WRITES)
        total = self.primary.value("SELECT sum(qty) FROM sale")
        self.primary.wait_for(f"SET mvrewrite.enabled = off; SELECT sum(qty) = {total} FROM sale", "copy")
        self.assert_served(self.primary, "copy")
        self.fold(self.primary, "copy")

    def test_recovery_from_the_cap_under_steady_writes(self):
        self.primary.psql("SET mvrewrite.max_pending_rows = 1;" + WRITES)
        self.assertEqual(self.primary.value("SELECT readiness FROM mvrewrite.views"), "NotReady")
        done = threading.Event()

        def write():
            cursor = self.primary.connect().cursor()
            while not done.is_set():
                cursor.execute("BEGIN; INSERT INTO sale (shop, qty) VALUES (1, 1); SELECT pg_sleep(0.005); COMMIT")

        writers = [threading.Thread(target=write) for _ in range(3)]
        for writer in writers:
            writer.start()
        try:
            self.primary.wait_for("SELECT count(*) > 10 FROM sale WHERE qty = 1")
            self.assertEqual(self.primary.value("SELECT mvrewrite.refresh('by_shop')"), "refreshed in full")
            for _ in range(20):
                self.assertRegex(self.primary.value("SELECT mvrewrite.refresh('by_shop')"), "^folded|^nothing")
        finally:
            done.set()
            for writer in writers:
                writer.join()
        self.assert_served(self.primary)
