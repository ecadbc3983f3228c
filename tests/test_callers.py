"""The library is a good guest in its caller's process, and takes arguments as callers write them."""

import sys
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from fractions import Fraction

import flint
import numpy as np
import pytest

import verify
from verify import Bracket, Claim, Finding, Inequality, InputError


def settings():
    return sys.getrecursionlimit(), sys.get_int_max_str_digits(), flint.ctx.prec, flint.ctx.cap


def test_threads_leave_the_settings_of_the_process_as_they_were():
    deep = "sqrt(1 + " * 60 + "x" + ")" * 60
    before, interval = settings(), sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(lambda n: Inequality(f"{deep} >= {n}", on=f"x in [0, exp({n}/7)]").reading, range(1, 41)))
    finally:
        sys.setswitchinterval(interval)
    assert settings() == before


@pytest.mark.parametrize(
    "formula", ["log(1 + x)", "(" * 48 + "x" + ")" * 48, "-" * 96 + "x", "exp(" * 32 + "x" + ")" * 32]
)
def test_a_short_formula_never_touches_the_recursion_limit(monkeypatch, formula):
    monkeypatch.delattr(sys, "setrecursionlimit")
    inequality = Inequality(f"{formula} <= x", on="x > 0")
    assert inequality.reading.endswith("<= x for x in (0,oo)")
    assert inequality.latex


@pytest.mark.parametrize(
    ("words", "code"),
    [
        (["prove", "x^(1e5000) >= 0"], 0),
        (["prove", "x^2 + 1e-9000 > 0"], 0),
        (["prove", "x^(1e5000 + 1) >= 0"], 1),
        (["prove", "x <= 1e9000"], 1),
        (["prove", "x^2 <= 1e5000*x", "--on", "x in [1e-5000, 1e5000]"], 0),
        (["constant", "--sup", "1e5000 - x^2"], 0),
        (["activation", "t + 1e-5000"], 0),
    ],
)
def test_numbers_may_pass_pythons_limit_on_digits(omniverify, tmp_path, words, code):
    before = settings()
    outcome = omniverify(*words, "--out", tmp_path)
    assert outcome.code == code, outcome.err
    assert omniverify("replay", tmp_path).code == 0
    assert settings() == before


def test_none_means_no_range_and_no_condition():
    assert verify.prove("x^2 >= 0", on=None, given=None).status == "proved"
    assert verify.constant(inf="x^2", on=None, given=None).value <= 0
    claim = Claim.inequality(id="a", statement="x^2 >= 0", on=None, given=None, premises=None, rests_on=None)
    assert (claim.typed.on, claim.typed.given, claim.given, claim.rests_on) == ((), (), (), ())


def test_a_finding_may_be_given_by_its_fields():
    def finding(**fields):
        return Claim.inequality(id="a", statement="x^2 > 0", expected="refuted", finding=fields).finding

    assert finding(kind="typo", repair="≥") == Finding(kind="typo", repair="≥")
    assert Claim(id="a", statement="So.", check=print, finding={"kind": "gap"}).finding == Finding(kind="gap")
    for fields, cause in (({"kind": "typo", "repiar": ""}, "did you mean 'repair'"), ({"kind": "slip"}, "slip")):
        with pytest.raises(InputError, match=cause):
            finding(**fields)


def test_a_bracket_compares_where_it_can():
    slope = Bracket("1.0998", "1.0999")
    assert 1.09 < slope <= 1.1
    assert not slope <= 1.09
    assert Bracket("0", "1") < slope < Bracket("2", "inf")
    assert np.float32(1) <= slope <= np.int64(2) and Fraction(1) < slope < Decimal(2)
    assert 0.1 <= Bracket("0.1", "0.1") <= 0.1
    assert Fraction(1, 3) <= Bracket("0.33", "0.34", "1/3") <= Fraction(1, 3)
    assert slope == Bracket("1.0998", "1.0999") != Bracket("0", "1")
    assert hash(slope) == hash(Bracket("1.0998", "1.0999"))


@pytest.mark.parametrize("other", [1.09985, 1.0999, Bracket("1", "2"), Bracket("-inf", "inf"), float("nan")])
def test_a_comparison_that_a_bracket_cannot_settle_raises(other):
    with pytest.raises(ValueError, match="cannot"):
        sorted([other, Bracket("1.0998", "1.0999")])


def test_a_suite_is_found_beside_its_test_file(shell, tmp_path):
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper/lemmas.toml").write_text('[[claim]]\nid = "square"\nstatement = "x^2 >= 0"\n')
    (tmp_path / "paper/test_lemmas.py").write_text(
        'from verify.testing import claim_tests\ntest_lemma = claim_tests("lemmas.toml")\n'
    )
    assert "1 passed" in shell("python -m pytest paper", tmp_path).out
