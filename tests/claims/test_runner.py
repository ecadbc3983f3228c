import os
import threading

import numpy as np
import pytest

import verify
from verify import Bracket, Claim, Control, InputError, Plot, Series, Suite, Verdict
from verify.claims.runner import run_claim, run_claims


def saying(status, **evidence):
    return lambda seed: Verdict(status=status, summary=f"seed {seed}", **evidence)


def claim(id, check, **fields):
    return Claim(id=id, statement="", check=check, **fields)


@pytest.mark.parametrize("jobs", [1, 2])
def test_no_failure_takes_another_result_with_it(jobs):
    def refuse(seed):
        raise InputError("undefined at x = 0")

    lock = threading.Lock()
    suite = Suite(
        title="",
        claims=[
            claim("hangs", lambda seed: 9**9**9**9, seconds=0.3),
            claim("raises", lambda seed: 1 / 0),
            claim("aborts", lambda seed: os._exit(9)),
            claim("hoards", lambda seed: bytearray(1 << 40)),
            claim("refuses", refuse),
            claim("answers wrongly", lambda seed: True),
            claim("cannot travel", lambda seed: lock),
            claim("garbles", saying("tested", values={"a": Bracket("one", "two")})),
            claim("sound", saying("tested"), expected="tested"),
        ],
    )
    results = run_claims(suite, suite.claims, seed=7, jobs=jobs)
    assert [(each.verdict, each.failure and each.failure.kind) for each in results] == [
        ("undecided", None),
        (None, "crash"),
        (None, "crash"),
        ("undecided", None),
        (None, "bad input"),
        (None, "crash"),
        (None, "crash"),
        (None, "crash"),
        ("tested", None),
    ]
    assert [each.id for each in results if each.as_expected] == ["sound"]
    assert "out of time" in results[0].evidence.summary
    assert "out of memory" in results[3].evidence.summary
    assert "in <lambda>" in results[1].failure.traceback
    assert results[-1].evidence.summary == "seed 7"


def test_only_the_kernel_can_say_proved():
    proof = verify.prove("x^2 >= 0").certificates
    forged = ({**proof[0], "statement": {"claim": "x^3 >= 0", "on": [], "given": []}},)
    refutation = verify.prove("x >= 0").certificates
    assert run_claim(claim("a", saying("proved", certificates=proof))).verdict == "proved"
    for certificates in ((), forged, refutation, ({"trust": "me"},)):
        result = run_claim(claim("a", saying("proved", certificates=certificates)))
        assert (result.verdict, result.as_expected) == (None, False)


@pytest.mark.parametrize(
    ("declared", "status", "passes"),
    [
        ("proved", "inapplicable", True),
        ("proved", "tested", False),
        ("refuted", "tested", False),
        ("tested", "undecided", False),
    ],
)
def test_which_verdicts_meet_an_expectation(declared, status, passes):
    assert run_claim(claim("a", saying(status), expected=declared)).as_expected is passes


def test_numpy_scalars_in_a_verdict_become_plain():
    check = saying("tested", margin=np.float64(0.5), vacuous=np.True_, controls=[Control("constant", np.False_)])
    result = run_claim(claim("a", check))
    assert (result.vacuous, result.controls, type(result.evidence.margin)) == (
        True,
        (Control("constant", False),),
        float,
    )


def test_a_plot_keeps_only_the_points_that_json_can_hold():
    plot = Plot(title="", x_label="", y_label="", series=(Series("", np.arange(3.0), (-np.inf, 0.0, np.nan)),))
    [saved] = run_claim(claim("a", saying("tested", plots=(plot,)))).evidence.plots
    assert saved.series == (Series("", (1.0,), (0.0,)),)


def test_rests_on_is_spelt_out_even_for_claims_left_out():
    ids = ("lemma/a", "lemma/b", "lemma-2")
    theorem = claim("theorem", saying("tested"), rests_on="lemma")
    suite = Suite(title="", claims=[theorem, *(claim(id, saying("tested")) for id in ids)])
    [result] = run_claims(suite, [theorem])
    assert result.rests_on == ("lemma/a", "lemma/b")
