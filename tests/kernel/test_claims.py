"""Claims that are false or undefined must never be proved. The search runs alone here, with no falsifier before it."""

import json
import random
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest

from verify import Inequality, InputError
from verify.kernel.budget import Exhausted, budget, spent
from verify.kernel.check import check_proof
from verify.kernel.reading import text
from verify.prover.decide import decide
from verify.prover.refute.descent import Hunt
from verify.prover.search import engine
from verify.prover.statement import goals_of
from verify.syntax.grammar import Parser

CORPUS = json.loads((Path(__file__).parents[1] / "corpus" / "inequalities.json").read_text())
TIGHT = [row for row in CORPUS if row["true"] and row["tight"] != "none"]
ATTAINED = [row for row in TIGHT if not row["equality"].startswith("limit")]


@pytest.fixture(autouse=True)
def credulous_search(monkeypatch):
    """The search drops a premise that sampling shows false. Without that, only the kernel stands in the way."""
    monkeypatch.setattr(engine, "plausible", lambda claim: True)


def is_proved(claim, steps=3000):
    search, goals = engine.Search(), goals_of(claim)
    with budget(steps), suppress(Exhausted):
        all(search.prove(goal) for goal in goals)
    if not all(map(search.has_proved, goals)):
        return False
    check_proof(goals, search.lemmas(goals))
    return True


def gap(row):
    ((left, relation, right),) = Parser(row["claim"], ()).as_comparisons()
    return text(left - right if ">" in relation else right - left)


@cache
def enough_steps(name):
    """A budget with room to spare for the true claim, without which a failure on its false twin would show nothing."""
    (row,) = (row for row in TIGHT if row["name"] == name)
    search, goals = engine.Search(), goals_of(Inequality(f"{gap(row)} >= 0", row["domain"]))
    with budget(40_000):
        assert all(search.prove(goal) for goal in goals)
        steps = max(3000, 1.2 * spent())
    check_proof(goals, search.lemmas(goals))
    return steps


@pytest.mark.parametrize("row", TIGHT, ids=lambda row: row["name"])
def test_a_tight_claim_shifted_by_a_hair(row):
    assert not is_proved(Inequality(f"{gap(row)} >= 1e-60", row["domain"]), enough_steps(row["name"]))


@pytest.mark.parametrize("row", ATTAINED, ids=lambda row: row["name"])
def test_a_tight_claim_made_strict(row):
    assert not is_proved(Inequality(f"{gap(row)} > 0", row["domain"]), enough_steps(row["name"]))


@pytest.mark.parametrize("row", [row for row in CORPUS if not row["true"]], ids=lambda row: row["name"])
def test_a_near_miss(row):
    assert not is_proved(Inequality(row["claim"], row["domain"]))


@pytest.mark.parametrize(
    ("claim", "on", "place"),
    [
        ("x/x >= 1", "x in [-1,1]", "at x = 0"),
        ("sqrt(x)^2 <= x", "x in R", "at x = -1"),
        ("0*log(x) <= 1", "x in [0,1]", "at x = 0"),
        ("exp(log(x)) == x", "x in (-1,1)", "at x = 0"),
        ("(x^2 - y^2)/(x - y) == x + y", "x, y in R", "at x = 0, y = 0"),
        ("1/(3*x - 1)^2 > 0", "x in (0,1)", "at x = 1/3"),
        ("1/(x^2 - 2)^2 > 0", "x in [0,2]", r"at x = sqrt\(2\)"),
        ("1/(exp(x) - 3)^2 > 0", "x in R", r"at x = log\(3\)"),
        ("tan(x)^2 >= 0", "x in R", "x = -?(1.5707963|pi/2)"),
        ("tan(x)^2 >= 0", "x in [0,2]", "x = (1.5707963|pi/2)"),
        ("abs(1/(x - cos(x))) >= 0", "x in [0,1]", "near x = 0.7390851"),
        ("max(1, 1/x^2) >= 1", "x in R", "at x = 0"),
        ("kl(y, p) >= 0", "y, p in [0,1]", "p = 0"),
        ("x^y >= 0", "x, y in [0,1]", "at x = 0, y = 0"),
        ("Piecewise((1, x > 0), (2, x < 0)) > 0", "x in R", "at x = 0: no branch"),
        ("log(x^2) >= -x^(-2)", "x in R", "at x = 0"),
        ("1/x >= 100", "x in [0,1]", "at x = 0"),
    ],
)
def test_a_claim_that_is_undefined_somewhere(claim, on, place):
    assert not is_proved(Inequality(claim, on))
    with pytest.raises(InputError, match=f"undefined .*{place}"):
        decide(Inequality(claim, on))


def random_formula(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(["x", "x", "y", "1", "2", "(1/2)", "(x - 1/2)"])
    forms = "exp({}) log({}) sqrt({}) abs({}) atan({}) sin({}) cos({}) erf({}) tanh({}) ({})^2 (-{}) log(1+({})^2)"
    forms += " ({}+{}) ({}-{}) ({}*{}) ({}/{}) max({},{}) min({},{}) ({}+{}) ({}*{})"
    return rng.choice(forms.split()).format(random_formula(rng, depth - 1), random_formula(rng, depth - 1))


def test_random_formulas_never_get_both_a_proof_and_a_witness():
    rng, proved, refuted = random.Random(0), 0, 0
    for _ in range(300):
        spans = {name: rng.choice(["(0,1)", "[0,1]", "(0,oo)", "R", "[-1,2)", "(1,oo)"]) for name in "xy"}
        claim = Inequality(f"{random_formula(rng, 3)} {rng.choice(['<', '<='])} {random_formula(rng, 2)}", spans)
        has_witness = any(Hunt(goal, 0).sample(60) is not None for goal in goals_of(claim))
        has_proof = is_proved(claim, 500)
        assert not (has_proof and has_witness), claim
        proved, refuted = proved + has_proof, refuted + has_witness
    assert proved >= 20
    assert refuted >= 100
