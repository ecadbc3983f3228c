"""The theorem-level checks have teeth: they are not vacuous, they catch their controls, and they can fail."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.neighbors import KNeighborsRegressor

import verify
from proofs_checks import theorems
from proofs_checks.theorems import errata, formulas, judge, scenarios, schedules, targets
from proofs_checks.theorems.attempts import attempt
from verify.learning import Distribution, NumericPair

CLAIMS = {claim.id: claim for claim in theorems.claims([])}
WITH_SCENARIOS = ["thm-2.1", "thm-3.1", "thm-3.2/repaired", "thm-4.1", "lemma-3.3/repaired"]


@pytest.mark.slow
@pytest.mark.parametrize("id", [id for id, claim in CLAIMS.items() if claim.expected == "tested"])
def test_on_another_seed_each_check_holds_and_catches_every_control(id):
    verdict = CLAIMS[id].check(7)
    assert verdict.status == "tested"
    assert verdict.vacuous == (id == "thm-4.3/runs")
    assert [control.name for control in verdict.controls if not control.caught] == []
    assert len(verdict.controls) >= 2 or id not in WITH_SCENARIOS


@pytest.mark.parametrize("id", WITH_SCENARIOS)
def test_with_the_update_switched_off_the_claim_fails(id, monkeypatch):
    for name in ("fast", "repaired"):
        monkeypatch.setitem(schedules.SCHEDULES, name, lambda each: replace(schedules.fast(each), accuracy=math.inf))
    verdict = CLAIMS[id].check(0)
    assert verdict.status in ("refuted", "undecided")
    assert verdict.runs[0].holds is False


def test_the_adversary_breaks_a_bound_with_a_wrong_constant(monkeypatch):
    monkeypatch.setattr(
        formulas, "theorem_2_1", lambda opt, *, alpha, beta, epsilon: 0.9 * beta / alpha * opt + 2 * epsilon
    )
    assert CLAIMS["sharper/adversary"].check(0).runs[0].holds is False


def test_an_erratum_is_computed_so_it_vanishes_when_the_schedule_is_mended(monkeypatch):
    refuted = CLAIMS["thm-3.2/printed"].check(0)
    assert refuted.values["regret"].exact == "7/20"
    assert [verify.replay(certificate).status for certificate in refuted.certificates] == ["refuted", "proved"]
    monkeypatch.setitem(schedules.SCHEDULES, "printed", schedules.repaired)
    assert CLAIMS["thm-3.2/printed"].check(0).status == "undecided"


def test_the_steep_link_is_bounded_in_the_papers_sense():
    link = errata.steep_link()[0].pair.exact().link
    M = -link(Fraction(0))
    for epsilon in (Fraction(1, 10**9), 1 / M, 2 / M, Fraction(1), Fraction(50)):
        r0, r1 = (Fraction(0) if epsilon <= 1 / M else 1 / M**2), (Fraction(1) if epsilon <= 1 else 1 / M**2)
        assert max(-link(r0), link(r1)) <= 1 / epsilon
        assert max(r0 * (link(r0) + M), (1 - r1) * (link(Fraction(1)) - link(r1))) <= epsilon


def test_the_printed_schedule_has_the_boxs_numbers():
    scenario = scenarios.Scenario("", Distribution([[2, 0]], [1]), "", 0.5, norm_bound=1.5, link_bound=2, lipschitz=2)
    box, C = schedules.printed(scenario), schedules.C
    assert box.buckets == C * 9 * 4 * 4 * 4
    assert box.accuracy == pytest.approx(3 * (0.5 - 3 * 2 / box.buckets) / 12)
    assert box.calibration == 0.25
    assert box.step(np.array([0, 7.0])) == pytest.approx([0, 1.5 * (0.5 - 2 / box.buckets) / (2 * C * 9 * 4 * 2)])
    assert box.inner_batch == 4 * box.buckets
    assert box.outer_batch == pytest.approx(C * 3**8 * 4**4 * 2**8 / 0.5**8 * math.log(48))


@pytest.mark.parametrize(
    ("formula", "peak"),
    [
        (formulas.theorem_4_1, math.exp(-9 / 4)),
        (formulas.theorem_4_3, math.exp(math.log(4) / 6 - 1 / 2)),
        (formulas.sharper_4_3, math.inf),
    ],
)
def test_a_bound_that_is_not_monotone_is_enclosed_over_the_whole_bracket(formula, peak):
    def bound(opt):
        return formula(opt, B=3, lam=1, epsilon=0.01)

    values, enclosure = list(map(bound, np.linspace(0, 1, 2001))), judge.enclose(bound, judge.floats(0, 1), peak)
    assert float(enclosure.lo) <= min(values) <= max(values) <= float(enclosure.hi) <= 1.0001 * max(values)


def test_a_fitted_comparator_alone_confirms_nothing():
    scenario = scenarios.plateau(0)
    loose = replace(targets.theorem_3_1(scenario), bound=judge.floats(0.001, 0.5))
    assert loose.verdict([attempt(scenario, "no-calibration", 0)]).status == "undecided"


def test_a_users_learner_is_held_to_the_bounds():
    good = verify.bounds("plateau", learner=KNeighborsRegressor(1))
    assert good["thm-3.1"].status == good["thm-3.2"].status == "tested"
    assert not good["thm-3.1"].vacuous
    bad = verify.bounds("plateau", learner=DummyRegressor())
    assert verify.replay(bad["thm-3.2"].certificates[0]).status == bad["thm-3.2"].status == "refuted"
    assert (bad["thm-3.1"].status, bad["thm-3.1"].runs[0].holds) == ("inapplicable", False)


def test_hypotheses_are_computed_from_a_users_distribution():
    x, y = np.array([0, 1, -1]), np.array([0.5, 0.7, 0.3])
    options = {"learner": "logistic", "activation": NumericPair.through([(0, 0.5)], (0.1, 0.3))}
    assert verify.bounds(Distribution(x, y, [0.7, 0.15, 0.15]), **options)["thm-4.1"].status == "tested"
    spread = verify.bounds(Distribution(x, y), **options)
    assert "needs λ ≥ 1.812" in spread["thm-4.1"].summary
    assert "not 0 or 1" in spread["thm-4.3"].summary
    assert spread["sharper/thm-4.1"].status == spread["thm-2.1"].status == "tested"


@pytest.mark.parametrize("name", scenarios.SCENARIOS)
def test_algorithm_1_meets_every_bound_that_applies_to_a_named_scenario(name):
    found = {id: verdict.status for id, verdict in verify.bounds(name).items()}
    assert found["thm-3.1"] == found["thm-3.2"] == "tested"
    assert set(found.values()) <= {"tested", "inapplicable"}


@pytest.mark.parametrize(
    ("activation", "inapplicable"),
    [
        ("max(t/5, t)", []),
        ("relu", ["thm-2.1"]),
        ("sigmoid", ["thm-2.1", "thm-b.1", "thm-3.2"]),
        ("3*t - 40", []),
        ("t^2", ["thm-2.1", "thm-b.1", "thm-3.1", "lemma-3.3", "thm-3.2", "thm-c.3", "alg-1"]),
    ],
)
def test_the_theorems_run_for_a_chosen_activation(activation, inapplicable):
    verdicts = {claim.id: claim.check(0) for claim in theorems.claims([activation]) if claim.id not in CLAIMS}
    assert [id.partition("/")[0] for id, verdict in verdicts.items() if verdict.status != "tested"] == inapplicable
    for verdict in verdicts.values():
        assert verdict.status in ("tested", "inapplicable")
        assert not verdict.vacuous
        assert all(control.caught for control in verdict.controls)
