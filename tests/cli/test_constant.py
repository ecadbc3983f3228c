from fractions import Fraction

import pytest


@pytest.mark.parametrize(
    ("option", "formula", "value"), [("--sup", "x*(1 - x)", Fraction(1, 4)), ("--inf", "-x*(1-x)", Fraction(-1, 4))]
)
def test_a_constant_is_bracketed_and_its_report_replays(omniverify, tmp_path, option, formula, value):
    outcome = omniverify("constant", option, formula, "--on", "x in [0,1]", "--json", "--out", tmp_path)
    lo, hi = (Fraction(outcome.json["value"][end]) for end in ("lo", "hi"))
    assert outcome.code == 0
    assert lo <= value <= hi < lo + Fraction(1, 10**12)
    replayed = omniverify("replay", tmp_path, "--json")
    assert (replayed.code, bool(replayed.json["replayed"])) == (0, True)


@pytest.mark.parametrize("limit", [("--seconds", 1e-6), ("--steps", 1)])
def test_a_spent_budget_is_exit_3(omniverify, limit):
    assert omniverify("constant", "--sup", "x*exp(-x)", "--on", "x in (0,oo)", *limit).code == 3


@pytest.mark.parametrize("words", [[], ["--sup", "x", "--inf", "x"]])
def test_exactly_one_of_sup_and_inf(omniverify, words):
    assert "exactly one" in omniverify("constant", *words).refusal
