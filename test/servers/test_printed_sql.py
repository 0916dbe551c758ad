"""The SQL that mvrewrite.explain and mvrewrite.trace print runs, and gives the query's rows.

The queries are those of some conformance files; the variable CASE_FILES names others.
"""

import os
import runpy
import unittest
from types import SimpleNamespace

from harness import ROOT, Cluster

conformance = SimpleNamespace(**runpy.run_path(str(ROOT / "test/conformance/run")))
FILES = os.environ.get("CASE_FILES", "basics matching live").split()
PRINTED = """SELECT rewritten FROM mvrewrite.explain($q${0}$q$) WHERE rewritten IS NOT NULL
             UNION SELECT query FROM mvrewrite.trace($q${0}$q$) WHERE query IS NOT NULL"""


class PrintedSql(unittest.TestCase):
    def check(self, server, step):
        def rows_of(sql):
            answer = server.ask(sql, step.connection)
            return answer.message, conformance.comparable(answer, False)

        printed = server.ask(PRINTED.format(step.sql), step.connection)
        self.assertGreater(len(printed.rows), 1, printed.message)
        wanted = rows_of(step.sql)
        for sql, in printed.rows:
            got = rows_of(sql)
            self.assertTrue(got == wanted, f"{got[0] or 'other rows'}:\n{sql}")

    def test_the_rewritten_conformance_queries(self):
        cases = [case for name in FILES for case in conformance.parse(ROOT / f"test/conformance/cases/{name}.sql")]
        with Cluster({**conformance.SETTINGS, "mvrewrite.cost_function": "prefer_views"}) as cluster:
            server = conformance.Server(cluster)
            for case in cases:
                server.reset()
                for step in case.steps:
                    if step.notes.get("expect", "").startswith("view") and step.sql.startswith(("SELECT", "WITH")):
                        with self.subTest(case.name, query=step.sql):
                            self.check(server, step)
                    else:
                        server.ask(step.sql, step.connection)
