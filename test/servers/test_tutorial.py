"""docs/plugins.md shows the code that the tests build, and that code does what the page says."""

import os
import re
import socket
import threading
import unittest

from harness import ROOT, Cluster, examples, scratch

PAGE = ROOT / "docs/plugins.md"


class Tutorial(unittest.TestCase):
    def test_the_page_holds_the_whole_file(self):
        blocks = re.findall(r"^```cpp\n(.*?)^```", PAGE.read_text(), re.MULTILINE | re.DOTALL)
        self.assertEqual("\n".join(blocks), (ROOT / "test/plugins/tutorial/tutorial.cpp").read_text())

    def test_the_rule_and_the_cost_function(self):
        with Cluster() as cluster:
            output = cluster.psql(examples.script_of(PAGE))
            self.assertIn("\ndrop_needless_sort|", output)
            outcome = """LOAD 'tutorial'; SET mvrewrite.cost_function = clear_wins;
                         SELECT outcome FROM mvrewrite.explain('{}') WHERE view = '{}'::regclass"""
            self.assertEqual(cluster.value(outcome.format("SELECT sum(amount) FROM sales", "by_shop")), "chosen")
            cluster.query("CREATE MATERIALIZED VIEW most AS SELECT * FROM sales WHERE shop > 1; ANALYZE most")
            query = "SELECT max(amount) FROM sales WHERE shop > 1"
            self.assertEqual(cluster.value(outcome.format(query, "most")), "lost on cost")

    def test_the_async_rule(self):
        def answer():
            with service.accept()[0] as client:
                client.sendall(b"3")

        path = str(scratch.folder() / "quota")
        with Cluster() as cluster, socket.socket(socket.AF_UNIX) as service:
            service.bind(path)
            os.chmod(path, 0o777)
            service.listen()
            threading.Thread(target=answer, daemon=True).start()
            rows = cluster.query(f"LOAD 'tutorial'; SET tutorial.quota_socket = '{path}'; SELECT generate_series(1, 9)")
            self.assertEqual(rows, [(1,), (2,), (3,)])
