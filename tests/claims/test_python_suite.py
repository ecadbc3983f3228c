import sys

import pytest

from verify import InputError, Suite
from verify.claims.runner import run_claim

CLAIM = """
from __future__ import annotations
import dataclasses, functools
from verify import Claim, Suite, Verdict

@dataclasses.dataclass
class Note:
    text: str

@functools.cache
def check(seed):
    return Verdict(status="tested", summary=Note(f"seed {seed}").text)

claim = Claim(id="a", statement="", check=check, expected="tested")
"""


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.mark.parametrize(
    "ending",
    [
        "suite = Suite(title='t', claims=[claim])",
        "def suite(): return Suite(title='t', claims=[claim])",
        "MINE = Suite(title='t', claims=[claim])",
        "claims = [claim]",
    ],
)
@pytest.mark.parametrize("name", ["my draft-2.py", "random.py"])
def test_a_file_of_any_name_runs_in_the_worker(tmp_path, name, ending):
    (tmp_path / name).write_text(CLAIM + ending)
    [claim] = Suite.load(name).claims
    assert run_claim(claim, seed=3).evidence.summary == "seed 3"


@pytest.mark.parametrize("source", ["drafts/lemmas.py", "drafts.lemmas"])
def test_a_suite_may_import_its_neighbours(tmp_path, source):
    (tmp_path / "drafts").mkdir()
    (tmp_path / "drafts/neighbour.py").write_text(CLAIM)
    package = "" if source.endswith(".py") else "."
    (tmp_path / "drafts/lemmas.py").write_text(f"from {package}neighbour import claim\nclaims = [claim]")
    assert run_claim(Suite.load(source).claims[0]).as_expected


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("x = 1", "defines no suite"),
        ("\n\nx = 1/0", "line 3: ZeroDivisionError"),
        ("\ndef (", "SyntaxError.*line 2"),
        ("import absent_module", "line 1: ModuleNotFoundError"),
        ("raise SystemExit(0)", "SystemExit"),
        ("import verify\nverify.Suite(title='', claims=[])", "line 2: the suite has no claims"),
    ],
)
def test_a_file_that_does_not_load_is_bad_input(tmp_path, code, words):
    (tmp_path / "broken.py").write_text(code)
    with pytest.raises(InputError, match=f"^broken.py.*{words}"):
        Suite.load("broken.py")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("absent.py", "No such file"),
        ("absent.toml", "No such file"),
        ("absent", "no such file or module"),
        ("a/b.txt", "a suite is"),
    ],
)
def test_a_suite_that_is_not_there(source, words):
    with pytest.raises(InputError, match=words):
        Suite.load(source)
