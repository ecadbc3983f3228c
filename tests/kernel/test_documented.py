"""Each rule has a row that gives its argument, and one that gives its fields."""

import re
from pathlib import Path
from typing import get_args

import pytest

from verify.kernel.logic import LogicRule
from verify.kernel.rules import Step

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize(
    ("rules", "page", "heading"),
    [
        (Step, "kernel.md", "## Rules"),
        (Step, "certificates.md", "### Lemmas"),
        (LogicRule, "logic.md", "## Rules"),
        (LogicRule, "certificates.md", "### Steps"),
    ],
    ids=["pointwise rules", "their fields", "logical rules", "their own fields"],
)
def test_every_rule_has_a_row(rules, page, heading):
    after = (DOCS / page).read_text(encoding="utf-8").partition(f"\n{heading}\n")[2]
    section = re.split(rf"^#{{2,{heading.count('#')}}} ", after, flags=re.MULTILINE)[0]
    first_cells = " ".join(re.findall(r"^\| (.*?) \|", section, re.MULTILINE))
    assert {rule.__name__.lower() for rule in get_args(rules)} <= set(re.findall(r"`(\w+)`", first_cells))
