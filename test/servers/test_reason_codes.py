"""Every reason code in the source is documented, and is printed by some test."""

import re
import unittest

from harness import ROOT

# A Reason is written {"code", "text in words", ...}.
CODE = re.compile(r'(?<!\()"([a-z_]+)"(?=(?: : "\w+")?,\s+(?:psprintf\(|"(?:[^" ]+ ){3}|"mvrewrite\.\w+ |text\b))')


def text_of(*patterns):
    return "\n".join(file.read_text() for pattern in patterns for file in ROOT.glob(pattern))


class ReasonCodes(unittest.TestCase):
    codes = set(CODE.findall(text_of("src/**/*.cpp")))

    def test_the_manual_lists_exactly_these(self):
        table = text_of("docs/diagnostics.md").split("## Reason codes")[1]
        listed = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\| (`.*?) \|", table, re.MULTILINE)))
        self.assertEqual(set(listed), self.codes)

    def test_each_is_in_an_expected_file(self):
        printed = re.findall(r"(?:^|[\[|]) *(\w+) *(?=[\]|]|$)",
                             text_of("expected/*.out", "test/isolation/expected/*.out"), re.MULTILINE)
        self.assertEqual(self.codes - set(printed), set())
