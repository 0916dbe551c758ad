"""Async rules: the libpq example against a second server, and the ways in which a wait ends."""

import os
import threading
import unittest
from contextlib import closing

import psycopg2.errors

from harness import Cluster

TABLES = """
    CREATE TABLE events (day int NOT NULL, amount int) PARTITION BY RANGE (day);
    CREATE TABLE old_events PARTITION OF events FOR VALUES FROM (0) TO (100);
    CREATE TABLE new_events PARTITION OF events FOR VALUES FROM (100) TO (200);
    INSERT INTO events SELECT 100 + i % 10, i FROM generate_series(1, 1000) i;
    CREATE TABLE sales AS SELECT * FROM events;
    CREATE MATERIALIZED VIEW recent_sales AS SELECT day, sum(amount) FROM sales WHERE day >= 100 GROUP BY day;
"""
BOUNDS = """
    CREATE TABLE lower_bounds (table_name text, column_name text, bound text);
    INSERT INTO lower_bounds VALUES ('public.events', 'day', '100'), ('public.sales', 'day', '100');
"""
QUERY = "SELECT sum(amount) FROM events"


class RemoteBounds(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.remote = cls.enterClassContext(Cluster(stock=True))
        cls.remote.psql(BOUNDS)
        cls.local = cls.enterClassContext(Cluster({"shared_preload_libraries": "remote_bounds, mvrewrite",
                                                   "mvrewrite.cost_function": "prefer_views"}))
        cls.local.psql(TABLES)

    def setUp(self):
        self.connection = self.enterContext(closing(self.local.connect()))
        self.run_sql("SET remote_bounds.server = %s", self.remote.conninfo())

    def run_sql(self, sql, *arguments):
        with self.connection.cursor() as cursor:
            cursor.execute(sql, arguments or None)
            return cursor.fetchall() if cursor.description else None

    def plan(self, query):
        return "\n".join(line for line, in self.run_sql("EXPLAIN " + query))

    def descriptors(self):
        """The backend's open descriptors, but for its files."""
        folder = f"/proc/{self.connection.get_backend_pid()}/fd"
        targets = [os.readlink(f"{folder}/{name}") for name in os.listdir(folder)]
        return sorted(target for target in targets if not target.startswith("/"))

    def assert_wait_ends(self, message):
        """The query fails while the remote server withholds its reply, and leaves nothing open."""
        before = self.descriptors()
        with closing(self.remote.connect()) as blocker:
            blocker.cursor().execute("BEGIN; LOCK lower_bounds")
            with self.assertRaisesRegex(psycopg2.errors.QueryCanceled, message):
                self.run_sql(QUERY)
            self.assertEqual(self.descriptors(), before)
        self.run_sql("RESET statement_timeout; RESET mvrewrite.async_timeout")
        self.assertEqual(self.run_sql(QUERY), [(500500,)])

    def test_the_reply_prunes_a_partition(self):
        self.assertNotIn("old_events", self.plan(QUERY))
        self.assertEqual(self.run_sql(QUERY), [(500500,)])
        self.run_sql("SET mvrewrite.disabled_rules = fetch_bounds")
        self.assertIn("old_events", self.plan(QUERY))

    def test_the_reply_lets_a_view_match(self):
        query = "SELECT sum(amount) FROM sales"
        self.assertNotIn("Scan on sales", self.plan(query))
        self.assertEqual(self.run_sql(query), [(500500,)])
        self.run_sql("RESET remote_bounds.server")
        self.assertIn("Scan on sales", self.plan(query))

    def test_a_nullable_table_is_left_alone(self):
        query = "SELECT count(*) FROM (VALUES (1)) one (day) LEFT JOIN events USING (day)"
        self.assertEqual(self.run_sql(query), [(1,)])

    def test_success_leaves_nothing_open(self):
        before = self.descriptors()
        self.run_sql(QUERY)
        self.assertEqual(self.descriptors(), before)

    def test_async_timeout(self):
        self.run_sql("SET mvrewrite.async_timeout = 50")
        self.assert_wait_ends('async phase "remote_metadata" did not finish')

    def test_statement_timeout(self):
        self.run_sql("SET mvrewrite.async_timeout = '1min'; SET statement_timeout = 200")
        self.assert_wait_ends("statement timeout")

    def test_cancel(self):
        def cancel_once_waiting():
            self.remote.wait_for("SELECT count(*) = 1 FROM pg_locks WHERE NOT granted")
            self.connection.cancel()

        self.run_sql("SET mvrewrite.async_timeout = '1min'")
        canceller = threading.Thread(target=cancel_once_waiting)
        canceller.start()
        self.assert_wait_ends("user request")
        canceller.join()

    def test_a_failed_connection(self):
        before = self.descriptors()
        self.run_sql("SET remote_bounds.server = %s", self.remote.conninfo(dbname="absent"))
        with self.assertRaisesRegex(psycopg2.OperationalError, 'database "absent" does not exist'):
            self.run_sql(QUERY)
        self.assertEqual(self.descriptors(), before)
