"""Readiness across crashes, replicas, dumps, upgrades and servers that lack the library."""

import re
import shutil
import subprocess
import unittest
from contextlib import closing

from harness import Cluster, bindir, major_version, scratch

SETTINGS = {"mvrewrite.cost_function": "prefer_views", "max_prepared_transactions": 2}
TABLES = """
CREATE TABLE t (id int PRIMARY KEY, k int NOT NULL, a int);
CREATE TABLE p (id int PRIMARY KEY, a int) PARTITION BY RANGE (id);
CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO (1000);
"""
ROWS = """
INSERT INTO t SELECT i, i % 3, i FROM generate_series(1, 100) i;
INSERT INTO p SELECT id, a FROM t;
"""
VIEWS = """
CREATE MATERIALIZED VIEW sums AS SELECT k, count(*) AS n, sum(a) AS a FROM t GROUP BY k;
CREATE UNIQUE INDEX ON sums (k);
CREATE MATERIALIZED VIEW total AS SELECT sum(a) AS a FROM p;
"""
REFRESH = "REFRESH MATERIALIZED VIEW sums; REFRESH MATERIALIZED VIEW total;"
OPTIONS = """
CREATE MATERIALIZED VIEW unused AS SELECT min(a) FROM t;
SELECT mvrewrite.disable('unused');
-- pg_dump puts this one after the primary key that its GROUP BY rests on.
CREATE MATERIALIZED VIEW late AS SELECT id, k FROM t GROUP BY id;
SELECT mvrewrite.enable('late', refresh_every => '1 year');
CREATE TABLE busy AS TABLE t;
CREATE MATERIALIZED VIEW lively AS SELECT k, count(*) AS n FROM busy GROUP BY k;
SELECT mvrewrite.enable('lively', live => true);
"""
# In the end the catalogs are as before, so only the event triggers could tell of the write.
UNDER_A_PARENT = ["CREATE TABLE top (LIKE t) PARTITION BY RANGE (id); ALTER TABLE top ATTACH PARTITION t DEFAULT;",
                  "DELETE FROM top WHERE id = (SELECT min(id) FROM top);",
                  "ALTER TABLE top DETACH PARTITION t; DROP TABLE top;"]
TRIGGERS_ON_T = "SELECT count(*) FROM pg_trigger WHERE tgrelid = 't'::regclass"
ERROR = re.compile("ERROR: +(.*)")


class TrackingTest(unittest.TestCase):
    def check(self, cluster, table, view, dbname="postgres"):
        """The answer is the base's, and comes from `view`, or from no view if that is None."""
        query = f"SELECT sum(a) FROM {table}"
        with closing(cluster.connect(dbname=dbname)) as connection, connection.cursor() as cursor:
            cursor.execute("LOAD 'mvrewrite'; EXPLAIN (ANALYZE, COSTS off) " + query)
            plan = "\n".join(line for line, in cursor if "never executed" not in line)
            scanned = [name for name in ("sums", "total") if f" on {name} " in plan]
            self.assertEqual(scanned, [view] if view else [], plan)
            cursor.execute(query)
            got = cursor.fetchall()
            cursor.execute("SET mvrewrite.enabled = off; " + query)
            self.assertEqual(got, cursor.fetchall())

    def check_options(self, cluster, dbname="postgres"):
        listing = "SELECT view, readiness, live, refresh_every FROM mvrewrite.views ORDER BY view::text"
        self.assertEqual(
            cluster.psql(listing, dbname),
            "late|Ready|f|1 year\nlively|Ready|t|\nsums|Ready|f|\ntotal|Ready|f|\nunused|NotReady|f|")
        cluster.psql("DELETE FROM t WHERE id = 1; DELETE FROM busy WHERE id = 1", dbname)
        self.check(cluster, "t", None, dbname)
        self.assertEqual(cluster.value("SELECT readiness FROM mvrewrite.views WHERE view::text = 'lively'", dbname),
                         "Ready")

    def test_crash(self):
        with Cluster(SETTINGS) as cluster:
            cluster.psql(TABLES + ROWS + VIEWS + "DELETE FROM p WHERE id = 1;")
            cluster.psql("BEGIN; DELETE FROM t WHERE id = 1; PREPARE TRANSACTION 'late';")
            with closing(cluster.connect()) as unfinished:
                unfinished.cursor().execute("BEGIN; DELETE FROM t WHERE id = 2; REFRESH MATERIALIZED VIEW total")
                cluster.query("CREATE TABLE flush_wal ()")  # flushes the others' WAL
                cluster.stop("immediate")
            cluster.start()
            self.check(cluster, "t", "sums")
            self.check(cluster, "p", None)
            cluster.psql(REFRESH + "COMMIT PREPARED 'late';")
            self.check(cluster, "t", None)
            self.check(cluster, "p", "total")

    def test_standby_and_promotion(self):
        with Cluster(SETTINGS) as primary:
            primary.psql(TABLES + ROWS + VIEWS)
            with primary.standby() as standby:
                def after(script, table, view):
                    primary.psql(script)
                    standby.catch_up(primary)
                    self.check(standby, table, view)

                after("", "t", "sums")
                after("DELETE FROM t WHERE id = 1", "t", None)
                after("REFRESH MATERIALIZED VIEW CONCURRENTLY sums", "t", "sums")
                with closing(primary.connect()) as refresher:
                    refresher.cursor().execute("BEGIN; REFRESH MATERIALIZED VIEW sums")
                    after("CREATE TABLE flush_wal ()", "t", None)  # locked, yet the query does not wait
                    refresher.cursor().execute("COMMIT")
                after("", "t", "sums")
                after("TRUNCATE p1", "p", None)

                standby.query("SELECT pg_promote()")
                self.check(standby, "t", "sums")
                self.check(standby, "p", None)
                standby.psql(REFRESH + "DELETE FROM t WHERE id = 2;")
                self.check(standby, "t", None)
                self.check(standby, "p", "total")

    def replicate(self, publisher, subscriber):
        publisher.psql("CREATE PUBLICATION everything FOR ALL TABLES")
        subscriber.psql(f"CREATE SUBSCRIPTION everything CONNECTION $${publisher.conninfo()}$$ PUBLICATION everything")
        subscriber.wait_for("SELECT bool_and(srsubstate = 'r') FROM pg_subscription_rel")

    def test_subscriber(self):
        for preload in True, False:
            with self.subTest(preload=preload), Cluster({"wal_level": "logical"}, stock=True) as publisher, \
                    Cluster(SETTINGS | {"wal_retrieve_retry_interval": "50ms"}, preload=preload) as subscriber:
                publisher.psql(TABLES + ROWS)
                subscriber.psql("CREATE EXTENSION IF NOT EXISTS mvrewrite;" + TABLES + VIEWS)
                self.replicate(publisher, subscriber)
                self.check(subscriber, "t", None)
                self.check(subscriber, "p", None)
                for change in "INSERT INTO {} VALUES (500, 1)", "UPDATE {} SET a = 7", \
                              "DELETE FROM {} WHERE id < 9", "TRUNCATE {}":
                    for table, view in ("t", "sums"), ("p", "total"):
                        subscriber.psql("LOAD 'mvrewrite';" + REFRESH)
                        self.check(subscriber, table, view)
                        publisher.psql(change.format(table))
                        state = f"SELECT count(*) + coalesce(sum(a), 0) FROM {table}"
                        subscriber.wait_for(f"SELECT ({state} WHERE tableoid <> 0) = {publisher.value(state)}")
                        self.check(subscriber, table, None)

    def test_trigger_on_a_subscriber_while_a_row_moves(self):
        with Cluster({"wal_level": "logical"}, stock=True) as publisher, \
                Cluster(SETTINGS | {"wal_retrieve_retry_interval": "50ms"}) as subscriber:
            publisher.psql("CREATE TABLE p (id int PRIMARY KEY, a int); INSERT INTO p VALUES (1, 10), (2, 5);")
            subscriber.psql(TABLES + "CREATE TABLE p2 PARTITION OF p DEFAULT;" + VIEWS)
            self.replicate(publisher, subscriber)
            subscriber.psql("""
                CREATE FUNCTION look() RETURNS trigger LANGUAGE plpgsql AS
                    'BEGIN NEW.a := (SELECT sum(a) FROM public.p); RETURN NEW; END';
                CREATE TRIGGER look BEFORE INSERT ON p2 FOR EACH ROW EXECUTE FUNCTION look();
                ALTER TABLE p2 ENABLE ALWAYS TRIGGER look; REFRESH MATERIALIZED VIEW total;""")
            publisher.psql("UPDATE p SET id = 1000 WHERE id = 1")
            subscriber.wait_for("SELECT count(*) = 1 FROM p2")
            self.assertEqual(subscriber.value("SELECT a FROM p2"), 5)
            self.assertNotIn("not closed", subscriber.log_tail(1000))

    def test_publisher_for_all_tables(self):
        with Cluster(SETTINGS | {"wal_level": "logical"}) as publisher, \
                Cluster({"wal_retrieve_retry_interval": "50ms"}, stock=True) as subscriber:
            publisher.psql(TABLES + ROWS + VIEWS)
            subscriber.psql(TABLES)
            self.replicate(publisher, subscriber)
            publisher.psql("DELETE FROM t WHERE id = 1;" + REFRESH + "SELECT mvrewrite.enable('sums', live => true);"
                           "DELETE FROM t WHERE id = 2; SELECT mvrewrite.refresh('sums'); DELETE FROM t WHERE id = 3;")
            subscriber.wait_for("SELECT count(*) = 97 FROM t")

    def test_dump_and_restore(self):
        with Cluster(SETTINGS) as cluster:
            cluster.psql(TABLES + ROWS + VIEWS + OPTIONS + "CREATE DATABASE plain; CREATE DATABASE parallel;")
            cluster.psql(cluster.run("pg_dump"), "plain")
            archive = scratch.folder() / "archive"
            cluster.run("pg_dump", "--format=directory", "--jobs=2", "--no-sync", "--file", archive)
            cluster.run("pg_restore", "--jobs=3", "--exit-on-error", "--dbname=parallel", archive)
            for dbname in "plain", "parallel":
                with self.subTest(dbname):
                    self.check(cluster, "t", "sums", dbname)
                    self.check(cluster, "p", "total", dbname)
                    self.check_options(cluster, dbname)

    def test_pg_upgrade(self):
        with Cluster(SETTINGS) as old, Cluster(SETTINGS) as new:
            old.psql(TABLES + ROWS + VIEWS + OPTIONS)
            new.psql("DROP EXTENSION mvrewrite; DROP SCHEMA mvrewrite;")
            old.stop()
            new.stop()
            programs = upgrade_programs(new)
            command = [programs / "pg_upgrade", "--no-sync", "-U", "postgres", "-b", programs, "-B", programs,
                       "-d", old.data, "-D", new.data, "--socketdir", new.home]
            done = subprocess.run(command, cwd=new.home, env=new.environment(), capture_output=True, text=True,
                                  **scratch.AS_OWNER)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
            new.start()
            new.psql("DELETE FROM t WHERE id = 2")  # the triggers were left behind
            self.check(new, "t", None)
            new.psql("SELECT mvrewrite.refresh(view) FROM mvrewrite.views")
            self.check(new, "t", "sums")
            self.check_options(new)

    def test_server_without_the_library(self):
        with Cluster(SETTINGS) as cluster:
            cluster.psql(TABLES + ROWS + VIEWS)
            cluster.restart({"shared_preload_libraries": ""})
            for script, table, view in [
                    ("UPDATE t SET a = a + 1", "t", "sums"),
                    ("COPY p FROM STDIN;\n500\t1\n\\.\n", "p", "total"),
                    ("WITH later AS (DELETE FROM p1 WHERE id = 1) SELECT 1", "p", "total"),
                    ("REFRESH MATERIALIZED VIEW CONCURRENTLY sums", "t", "sums"),
                    ("\n\\connect\n".join(UNDER_A_PARENT), "t", "sums")]:
                with self.subTest(script):
                    self.check(cluster, table, view)
                    cluster.psql(script)
                    self.check(cluster, table, None)
                    cluster.psql("LOAD 'mvrewrite';" + REFRESH)
            cluster.psql("CREATE ROLE plain; ALTER TABLE t OWNER TO plain")
            cluster.psql("SET ROLE plain; ALTER TABLE t DISABLE TRIGGER ALL")
            self.check(cluster, "t", "sums")
            cluster.psql("DROP MATERIALIZED VIEW sums")
            self.assertEqual(cluster.value(TRIGGERS_ON_T), 0)

    def test_prepared_transactions_keep_the_log_short(self):
        with Cluster(SETTINGS) as cluster:
            cluster.psql(TABLES + ROWS + VIEWS)
            cluster.psql("BEGIN; UPDATE t SET a = a + 1 WHERE id = 1; PREPARE TRANSACTION 'x'; COMMIT PREPARED 'x';\n"
                         * 3000 + "ANALYZE mvrewrite.changes;")
            self.assertLess(cluster.value("SELECT reltuples FROM pg_class WHERE relname = 'changes'"), 2500)
            self.check(cluster, "t", None)

    def check_ddl(self, cluster, run):
        """`run` executes a script where no event trigger fires, and returns its errors."""
        cluster.psql(TABLES + ROWS + VIEWS)
        self.assertEqual(run("\n".join(UNDER_A_PARENT)), [])
        self.check(cluster, "t", None)
        self.assertEqual(run(REFRESH + "CREATE TABLE p2 PARTITION OF p DEFAULT;"), [])
        self.check(cluster, "t", "sums")
        self.assertEqual(run("INSERT INTO p2 VALUES (1000, 1);"), [])
        self.check(cluster, "p", None)
        for command in ("ALTER SCHEMA mvrewrite RENAME TO hidden;",
                        "ALTER MATERIALIZED VIEW mvrewrite.changes RENAME TO hidden;",
                        "ALTER MATERIALIZED VIEW mvrewrite.changes SET SCHEMA public;",
                        "DROP INDEX mvrewrite.changes_by_tree;"):
            self.assertEqual(run(command), ['cannot rename, move or drop an object that extension "mvrewrite" needs'])
        self.assertEqual(run("DROP MATERIALIZED VIEW sums;"), [])
        self.assertEqual(cluster.value(TRIGGERS_ON_T), 0)

    @unittest.skipIf(major_version() < 17, "the setting came with 17")
    def test_event_triggers_switched_off(self):
        def run(script):
            done = subprocess.run(["psql", "-X"], input="SET event_triggers = off;" + script,
                                  env=cluster.environment(), capture_output=True, text=True, check=True)
            return ERROR.findall(done.stderr)

        with Cluster(SETTINGS) as cluster:
            self.check_ddl(cluster, run)

    def test_single_user_mode(self):
        def run(script):
            cluster.stop()
            done = subprocess.run([cluster.programs / "postgres", "--single", "-D", cluster.data, "postgres"],
                                  input=script + "\n", cwd=cluster.home, capture_output=True, text=True, check=True,
                                  **scratch.AS_OWNER)
            cluster.start()
            return ERROR.findall(done.stderr)

        with Cluster(SETTINGS) as cluster:
            self.check_ddl(cluster, run)

    @unittest.skipIf(major_version() < 18, "virtual generated columns came with 18")
    def test_virtual_column(self):
        with Cluster(SETTINGS) as cluster:
            cluster.psql("CREATE TABLE t (b int, a int GENERATED ALWAYS AS (b * 2) VIRTUAL); INSERT INTO t VALUES (1);"
                         "CREATE MATERIALIZED VIEW sums AS SELECT sum(a) FROM t;")
            for change in "UPDATE t SET b = 2", "ALTER TABLE t ALTER a SET EXPRESSION AS (b * 3)":
                self.check(cluster, "t", "sums")
                cluster.psql(change)
                self.check(cluster, "t", None)
                cluster.psql("REFRESH MATERIALIZED VIEW sums")

    @unittest.skipIf(major_version() < 18, "virtual columns came with 18")
    def test_virtual_column_that_a_partition_defines_otherwise(self):
        with Cluster(SETTINGS) as cluster:
            cluster.psql("""
                CREATE TABLE t (k int, b int, c int, a int GENERATED ALWAYS AS (b * 2) VIRTUAL) PARTITION BY LIST (k);
                CREATE TABLE t1 PARTITION OF t (a GENERATED ALWAYS AS (c * 2) VIRTUAL) DEFAULT;
                INSERT INTO t VALUES (1, 1, 1);
                CREATE MATERIALIZED VIEW sums AS SELECT sum(a) FROM t;""")
            self.check(cluster, "t", "sums")
            cluster.psql("UPDATE t SET b = 2")
            self.check(cluster, "t", None)

    def test_dropping_the_extension_leaves_nothing(self):
        traces = "SELECT (SELECT count(*) FROM pg_trigger) + (SELECT count(*) FROM pg_seclabel)"
        for drop in "DROP EXTENSION mvrewrite", "DROP SCHEMA mvrewrite CASCADE":
            with self.subTest(drop), Cluster(SETTINGS) as cluster, closing(cluster.connect()) as bystander:
                cluster.psql(TABLES + ROWS + VIEWS + OPTIONS)
                bystander.cursor().execute("SELECT sum(a) FROM t; DELETE FROM p WHERE id = 1")
                cluster.psql(drop)
                self.assertEqual(cluster.value(traces), 0)
                bystander.cursor().execute("SELECT sum(a) FROM t; DELETE FROM t WHERE id = 1")
                cluster.psql("CREATE EXTENSION mvrewrite; SELECT mvrewrite.enable('sums');")
                self.check(cluster, "t", "sums")
                bystander.cursor().execute("DELETE FROM t WHERE id = 2")
                self.check(cluster, "t", None)


def upgrade_programs(cluster):
    """The client programs, beside the server that has the extension. pg_ctl looks next to itself."""
    for program in bindir().iterdir():
        if program.name == "pg_ctl":
            shutil.copy(program, cluster.programs)
        elif not (cluster.programs / program.name).exists():
            (cluster.programs / program.name).symlink_to(program)
    return cluster.programs
