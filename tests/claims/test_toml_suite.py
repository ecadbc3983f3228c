import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verify import InputError, Suite
from verify.results import Finding, Typed

CLEAN = """title = "Lemmas"

[[claim]]
id = "log"
statement = "log(1 + x) ≤ x"
on = ["x in (-1,oo)"]
expected = "proved"
"""


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("toml") / "lemmas.toml"

    def write_and_load(contents):
        path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())
        return Suite.load(path)

    return write_and_load


@pytest.mark.parametrize(
    "contents",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("statement", "Statement").replace("claim", "CLAIM").replace("proved", "Proved "),
        CLEAN.replace("[[claim]]", "[claim]"),
        CLEAN.replace('["x in (-1,oo)"]', '"x in (-1,oo)"'),
        CLEAN.replace('["x in (-1,oo)"]', '{ x = "(-1,oo)" }'),
        CLEAN.replace('expected = "proved"', 'given = ""'),
    ],
)
def test_each_way_to_save_a_suite_reads_the_same(load, contents):
    suite = load(contents)
    [claim] = suite.claims
    assert (suite.title, claim.id, claim.expected) == ("Lemmas", "log", "proved")
    assert claim.typed == Typed("log(1 + x) ≤ x", ("x in (-1,oo)",))


@pytest.mark.parametrize(
    ("contents", "words"),
    [
        (CLEAN.replace("statement", "statment"), "claim 'log': unknown key 'statment'; did you mean 'statement'"),
        (CLEAN.replace("[[claim]]", "[[claims]]"), "did you mean 'claim'"),
        (CLEAN.replace("on =", "domain ="), "unknown key 'domain'; choose from id, statement, on"),
        (CLEAN.replace("[[claim]]", ""), r"'id'; it belongs under a \[\[claim\]\]"),
        (CLEAN.replace('id = "log"', ""), "claim number 1: the key 'id' is missing"),
        (CLEAN.replace("proved", "prooved"), "did you mean 'proved'"),
        (CLEAN + 'ID = "other"', "stands twice"),
        (CLEAN.replace('"log"', "“log”"), "line 4.*straight quotes"),
        (CLEAN.replace('"proved"', "proved"), "line 7.*in quotes"),
        (CLEAN + r'title = "$\log$"', "line 8.*single quotes"),
        (CLEAN + r'title = "$\frac12$"', "lost a backslash"),
        (CLEAN + r'title = "$\theta$"', "lost a backslash"),
        (CLEAN.replace('["x in (-1,oo)"]', "{ x = [0, 1] }"), "range of x in quotes"),
        (CLEAN + "seconds = true", "seconds: expected a number"),
        (CLEAN + 'finding = { kind = "slip" }', "finding: a finding's kind"),
        (CLEAN.replace("≤ x", "≤ x +"), "claim 'log'"),
        (CLEAN.replace("≤ x", "<= x²").encode("cp1252"), "line 5 is not UTF-8"),
        ("", "no claims"),
        ("claim = " + "[" * 5000, "too deeply nested"),
    ],
)
def test_a_fault_is_named_with_its_place(load, contents, words):
    with pytest.raises(InputError, match=f"lemmas.toml: .*{words}"):
        load(contents)


def test_the_optional_keys(load):
    more = """
[[claim]]
id = 3.10
statement = "x <= 0"
expected = "refuted"
title = '$\\frac12$'
rests-on = "log"
premises = "Fubini"
seconds = 2.5
finding = { kind = "typo", repaired_by = "log" }
"""
    claim = load(CLEAN + more).claims[1]
    assert (claim.id, claim.title, claim.rests_on, claim.given) == ("3.10", r"$\frac12$", ("log",), ("Fubini",))
    assert (claim.seconds, claim.finding) == (2.5, Finding(kind="typo", repaired_by="log"))


VALUES = ["1", "nan", "1e999", "true", "[]", "[[1]]", "{}", "{ a = 1 }", '""', '"x"', '["x", 1]', "1979-05-27"]
KEYS = ["id", "statement", "on", "given", "expected", "title", "rests_on", "finding", "seconds", "premises"]


@settings(derandomize=True, database=None, deadline=None)
@given(st.dictionaries(st.sampled_from(KEYS), st.sampled_from(VALUES), max_size=2))
def test_any_value_under_any_key_is_read_or_refused(load, fields):
    lines = [f"{key} = {value}" for key, value in ({"id": '"a"', "statement": '"x <= 1"'} | fields).items()]
    try:
        assert len(load("\n".join(["[[claim]]", *lines])).claims) == 1
    except InputError as error:
        assert "\n" not in str(error)
