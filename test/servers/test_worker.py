"""The background worker behind refresh_every."""

import unittest

from harness import Cluster

SCHEDULED = """
CREATE TABLE sale (qty int);
CREATE MATERIALIZED VIEW total AS SELECT count(*) n, sum(100 / qty) share FROM sale;
SELECT mvrewrite.enable('total', live => true, refresh_every => '50 ms');
"""


class Worker(unittest.TestCase):
    def setUp(self):
        self.cluster = self.enterContext(Cluster())

    def tearDown(self):
        self.assertEqual(self.cluster.crash_report(), "")

    def write_and_await(self, cluster, rows, dbname="postgres"):
        cluster.query("INSERT INTO sale VALUES (1)", dbname)
        cluster.wait_for(f"SELECT n = {rows} FROM total", dbname)

    def test_every_database_and_a_restart(self):
        self.cluster.psql("CREATE DATABASE second;" + SCHEDULED)
        self.cluster.psql("CREATE EXTENSION mvrewrite;" + SCHEDULED, "second")
        for rows in 1, 2:
            self.write_and_await(self.cluster, rows)
            self.write_and_await(self.cluster, rows, "second")
            self.cluster.restart()
        self.cluster.query("DROP DATABASE second")
        self.write_and_await(self.cluster, 3)

    def test_sources_first_and_only_what_changed(self):
        self.cluster.psql("""
            CREATE TABLE sale (qty int);
            CREATE VIEW late AS SELECT 0::bigint n;
            CREATE MATERIALIZED VIEW doubled AS SELECT n * 2 n FROM late;
            CREATE MATERIALIZED VIEW total AS SELECT count(*) n FROM sale;
            CREATE OR REPLACE VIEW late AS SELECT n FROM total;
            BEGIN;
            SELECT mvrewrite.enable(name, refresh_every => '1 hour') FROM unnest('{doubled,total}'::regclass[]) name;
            INSERT INTO sale VALUES (1);
            COMMIT;""")
        self.cluster.wait_for("SELECT n = 2 FROM doubled")
        refreshed = "SELECT array_agg(last_refresh ORDER BY view) FROM mvrewrite.views"
        before = self.cluster.value(refreshed)
        self.cluster.restart()
        self.cluster.wait_for("SELECT count(last_duration_ms) = 2 FROM mvrewrite.views")
        self.assertEqual(self.cluster.value(refreshed), before)

    def test_an_error_stays_with_its_view(self):
        self.cluster.psql(SCHEDULED + """
            CREATE MATERIALIZED VIEW counted AS SELECT count(*) n FROM sale;
            SELECT mvrewrite.enable('counted', refresh_every => '50 ms');
            INSERT INTO sale VALUES (0);""")
        error = "SELECT last_error FROM mvrewrite.views WHERE view = 'total'::regclass"
        self.cluster.wait_for(f"SELECT ({error}) = 'division by zero' AND n = 1 FROM counted")
        self.cluster.query("UPDATE sale SET qty = 1")
        self.cluster.wait_for(f"SELECT ({error}) IS NULL AND n = 1 FROM total")

    def test_as_the_owner_in_the_zone_of_the_last_refresh(self):
        self.cluster.psql("""
            CREATE ROLE owner; GRANT CREATE ON SCHEMA public TO owner; SET ROLE owner; SET TimeZone = 'Asia/Tokyo';
            CREATE FUNCTION who(timestamptz) RETURNS text IMMUTABLE
            LANGUAGE plpgsql AS 'BEGIN RETURN current_user; END';
            CREATE TABLE hit (at timestamptz);
            CREATE MATERIALIZED VIEW days AS SELECT at::date::text AS day, who(at) FROM hit;
            SELECT mvrewrite.enable('days', live => true, refresh_every => '50 ms');
            INSERT INTO hit VALUES ('2024-01-01 20:00+00');""")
        self.cluster.wait_for("SELECT count(*) = 1 FROM days")
        self.assertEqual(self.cluster.query("TABLE days"), [("2024-01-02", "owner")])

    def test_idle_on_a_standby_until_promotion(self):
        self.cluster.psql(SCHEDULED)
        with self.cluster.standby() as standby:
            standby.catch_up(self.cluster)
            self.assertEqual(standby.query("SELECT FROM pg_stat_activity WHERE backend_type ~ 'mvrewrite'"), [])
            standby.query("SELECT pg_promote()")
            self.write_and_await(standby, 1)
