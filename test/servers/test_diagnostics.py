"""Diagnostics that depend on the server: without shared memory, and EXPLAIN's option from 18 on."""

import unittest

import psycopg2.errors

from harness import Cluster, major_version

SCHEMA = """
    CREATE TABLE sales AS SELECT i % 10 AS shop, i AS amount FROM generate_series(1, 10000) i;
    CREATE MATERIALIZED VIEW by_shop AS SELECT shop, sum(amount) FROM sales GROUP BY shop;
    ANALYZE sales, by_shop;
"""
QUERY = "SELECT sum(amount) FROM (SELECT * FROM sales) s"


class Diagnostics(unittest.TestCase):
    def test_without_shared_memory(self):
        with Cluster({"session_preload_libraries": "mvrewrite"}, preload=False) as cluster:
            cluster.psql("CREATE EXTENSION mvrewrite;" + SCHEMA)
            self.assertEqual(cluster.query("SELECT readiness, hits FROM mvrewrite.views"), [("Ready", None)])
            self.assertEqual(cluster.value(f"SELECT outcome FROM mvrewrite.explain('{QUERY}')"), "chosen")
            self.assertEqual(cluster.value("SELECT max(amount) FROM sales"), 10000)
            refusal = psycopg2.errors.ObjectNotInPrerequisiteState
            with self.assertRaisesRegex(refusal, "nearest is by_shop"):
                cluster.query("SET mvrewrite.on_miss = error; SELECT max(amount) FROM sales")
            with self.assertRaisesRegex(refusal, "shared_preload_libraries"):
                cluster.query("TABLE mvrewrite.misses")

    def test_a_stored_setting_may_name_a_rule_that_loads_later(self):
        settings = {"shared_preload_libraries": "mvrewrite, tutorial", "mvrewrite.disabled_rules": "ask_quota"}
        with Cluster(settings) as cluster:
            self.assertEqual(cluster.query("SELECT rule FROM mvrewrite.phases WHERE NOT enabled"), [("ask_quota",)])

    @unittest.skipIf(major_version() < 18, "EXPLAIN takes no options of extensions")
    def test_explain_prints_the_trace(self):
        with Cluster() as cluster:
            cluster.psql(SCHEMA)
            steps = cluster.value(f"EXPLAIN (REWRITE_TRACE, FORMAT json) {QUERY}")[0]["Rewrite Trace"]
            self.assertEqual([(step.get("Phase"), step.get("Pass"), step.get("Rule"), step.get("Query"))
                              for step in steps],
                             cluster.query(f"SELECT phase, pass, rule, query FROM mvrewrite.trace('{QUERY}')"))
            self.assertIn("Rule: pull_up_subqueries", cluster.psql(f"EXPLAIN (REWRITE_TRACE) {QUERY}"))
            self.assertNotIn("Rule:", cluster.psql(f"EXPLAIN (REWRITE_TRACE off) {QUERY}"))
