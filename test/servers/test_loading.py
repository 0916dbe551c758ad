"""Each way of loading the library, alone and beside other libraries that hook the planner and executor."""

import json
import re
import unittest
from contextlib import closing

import psycopg2

from harness import Cluster

SCHEMA = """
CREATE TABLE sale AS SELECT i % 3 AS store, i AS qty FROM generate_series(1, 3000) i;
CREATE MATERIALIZED VIEW by_store AS SELECT store, sum(qty) FROM sale GROUP BY 1;
CREATE UNLOGGED TABLE feed AS SELECT i % 3 AS source FROM generate_series(1, 3000) i;
CREATE MATERIALIZED VIEW by_source AS SELECT source, count(*) FROM feed GROUP BY 1;
COMMENT ON MATERIALIZED VIEW by_source IS 'loaded';
ANALYZE;
"""
QUERY = "SELECT sum(qty) FROM sale"
TOTAL = 4501500


def scanned(cluster, before="", query=QUERY, dbname="postgres"):
    plan = cluster.psql(f"{before}; EXPLAIN (ANALYZE, FORMAT json) {query}", dbname)
    return re.findall(r'"Relation Name": "(\w+)"', plan)


def warnings_of(cluster, statement):
    with closing(cluster.connect()) as connection, connection.cursor() as cursor:
        cursor.execute(statement)
        return "".join(connection.notices)


class Loading(unittest.TestCase):
    def test_on_demand_then_for_each_session(self):
        with Cluster(preload=False) as cluster:
            self.assertIn("session_preload_libraries", warnings_of(cluster, "CREATE EXTENSION mvrewrite"))
            cluster.psql(SCHEMA)
            self.assertEqual(scanned(cluster), ["sale"])
            self.assertEqual(scanned(cluster, "LOAD 'mvrewrite'"), ["by_store"])
            cached_before = f"PREPARE q AS {QUERY}; EXECUTE q; LOAD 'mvrewrite'"
            self.assertEqual(scanned(cluster, cached_before, "EXECUTE q"), ["by_store"])

            # Workers load what their leader has, and take over its settings.
            parallel = "LOAD 'mvrewrite'; SET parallel_setup_cost = 0; SET min_parallel_table_scan_size = 0;"
            self.assertEqual(cluster.psql(f"{parallel} SELECT max(qty) FROM sale"), "3000")

            cluster.psql("ALTER DATABASE postgres SET session_preload_libraries = mvrewrite")
            self.assertEqual(scanned(cluster), ["by_store"])
            self.assertEqual(cluster.value(QUERY), TOTAL)
            cluster.psql("DROP EXTENSION mvrewrite")
            self.assertEqual(scanned(cluster), ["sale"])
            self.assertEqual(warnings_of(cluster, "CREATE EXTENSION mvrewrite"), "")

    def test_a_database_without_the_extension(self):
        with Cluster({"mvrewrite.simplify_all": "on", "mvrewrite.cost_function": "missing"}) as cluster:
            cluster.psql("CREATE DATABASE plain")
            cluster.psql(SCHEMA, "plain")
            self.assertEqual(scanned(cluster, dbname="plain"), ["sale"])

            cluster.psql("SET mvrewrite.cost_function = planner;" + SCHEMA)
            with self.assertRaisesRegex(psycopg2.Error, 'cost function "missing" does not exist'):
                cluster.value(QUERY)

    def test_a_plugin_in_both_orders(self):
        with Cluster(preload=False) as cluster:
            cluster.psql("CREATE EXTENSION mvrewrite;" + SCHEMA)
            for libraries in ("mvrewrite, example_costs", "example_costs, mvrewrite"):
                with self.subTest(libraries):
                    cluster.restart({"shared_preload_libraries": libraries, "mvrewrite.cost_function": "clear_gain"})
                    self.assertEqual(scanned(cluster), ["by_store"])
                    self.assertEqual(scanned(cluster, query="SELECT count(*) FROM feed"), ["by_source"])

    def test_beside_other_hooks(self):
        settings = {"auto_explain.log_format": "json", "auto_explain.log_verbose": "on",
                    "pg_stat_statements.track_planning": "on"}
        with Cluster(settings, preload=False) as cluster:
            cluster.psql("CREATE EXTENSION mvrewrite; CREATE EXTENSION pg_stat_statements;" + SCHEMA)
            for libraries in ("mvrewrite, pg_stat_statements, auto_explain",
                              "auto_explain, pg_stat_statements, mvrewrite"):
                with self.subTest(libraries):
                    cluster.restart({"shared_preload_libraries": libraries})
                    self.check_statistics(cluster)
                    self.check_logged_plan(cluster, analyze="off")
                    self.check_logged_plan(cluster, analyze="on")

    def check_statistics(self, cluster):
        """A statement has one entry, whichever branch ran."""
        cluster.psql(f"SELECT pg_stat_statements_reset(); {QUERY}; {QUERY}; SET mvrewrite.enabled = off; {QUERY};")
        self.assertEqual(cluster.value("SELECT hits FROM mvrewrite.view_state('by_store')"), 2)
        entries = cluster.query("SELECT query, calls, rows, plans <= calls FROM pg_stat_statements "
                                "WHERE query ~ 'qty|by_store' AND query !~ 'hits'")
        self.assertEqual(entries, [(QUERY, 3, 3, True)])

    def check_logged_plan(self, cluster, analyze):
        logged = warnings_of(cluster, "SET auto_explain.log_min_duration = 0; SET auto_explain.log_level = notice; "
                                      f"SET auto_explain.log_analyze = {analyze}; {QUERY}")
        plan = json.loads(logged[logged.index("{"):])["Plan"]
        self.assertEqual((plan["Custom Plan Provider"], plan["Choice"]), ("OneOf", "public.by_store"))
