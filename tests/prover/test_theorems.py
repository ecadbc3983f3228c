"""Claims about every distribution, vector and function: a sample of the corpus, outlines, and the second opinion."""

import json
from pathlib import Path

import pytest

from verify import Inequality, InputError
from verify.prover import independent
from verify.prover.decide import decide
from verify.prover.verdicts import replayed

CORPUS = {row["name"]: row for row in json.loads((Path(__file__).parents[1] / "corpus/theorems.json").read_text())}
KEYS = ("on", "given", "let", "random", "independent", "vectors", "functions", "outline")
TRUE = """markov cantelli paley-zygmund cauchy-schwarz donsker-varadhan gibbs co-coercivity explained-variance
variance-adds symmetrisation cauchy-schwarz-vectors jensen-any-convex"""
FALSE = """popoviciu-too-small markov-signed tower-not-measurable variance-adds-dependent gibbs-unnormalised
co-coercivity-nonconvex"""


def claim_of(name, **changes):
    row = CORPUS[name] | changes
    return Inequality(row["claim"], **{key: row[key] for key in KEYS if key in row})


@pytest.mark.parametrize("name", TRUE.split() + FALSE.split())
def test_a_sample_of_the_corpus(name):
    verdict = decide(claim_of(name))
    assert (verdict.status, verdict.basis) == ("proved" if CORPUS[name]["true"] else "refuted", "kernel")
    again = replayed(json.loads(json.dumps(verdict.certificates[0])))
    assert (again.status, again.reading) == (verdict.status, verdict.reading)
    assert bool(verdict.counterexample) != CORPUS[name]["true"]


@pytest.mark.parametrize(
    ("claim", "declarations"),
    [
        ("P[abs(Z - E[Z]) <= sqrt(Var[Z]/d)] >= 1 - d", {"random": "Z in R", "on": "d in (0,1]"}),
        ("E[exp(s*(X - E[X]))] <= exp(s^2*(b - a)^2/8)", {"random": "X in [a,b]", "on": ["a in R", "b in [a,oo)"]}),
        ("E[exp(s*X)] == 1 - p + p*exp(s)", {"random": "X ~ Bernoulli(p)"}),
        ("sum(Var[X[i]], i, 1, n) <= n/4", {"random": "X in [0,1]^n"}),
        ("P[sum(X) >= t] <= exp(-t^2/(2*n))", {"random": "X ~ Rademacher^n", "independent": "X", "on": "t >= 0"}),
    ],
    ids=["a variance that may be 0", "ends that may meet", "two values", "a sum of means", "random signs"],
)
def test_each_method(claim, declarations):
    assert decide(Inequality(claim, **declarations), steps=60_000).status == "proved"


@pytest.mark.parametrize("name", ["square-of-integrable", "difference-integrable"])
def test_a_claim_that_a_mean_is_finite_is_refused(name):
    with pytest.raises(InputError, match="finite"):
        claim_of(name)


def test_an_undeclared_random_variable_is_shown_its_declaration():
    with pytest.raises(InputError, match='add random = "X in R"'):
        Inequality("E[X^2] >= 0")


@pytest.mark.parametrize(("random", "given"), [("X in [0,1]", ["E[X] >= 2"]), ("X in R", ["E[X^2] <= 1", "E[X] >= 2"])])
def test_hypotheses_that_contradict_each_other_are_an_error(random, given):
    with pytest.raises(InputError, match="contradict each other"):
        decide(Inequality("E[X] <= 1", random=random, given=given))


@pytest.mark.parametrize(
    ("claim", "declarations", "cause"),
    [
        ("E[log(X)] <= 0", {"random": "X in {0,1}"}, "logarithm of 0"),
        ("sum(1/a) >= 0", {"vectors": "a in [0,1]^n"}, "divides by 0"),
        ("a[n + 1] >= 0", {"vectors": "a in [0,1]^n"}, "index"),
    ],
)
def test_a_claim_with_no_value_is_refused_with_its_cause(claim, declarations, cause):
    with pytest.raises(InputError, match=cause):
        decide(Inequality(claim, **declarations))


def test_a_false_line_of_an_outline_is_named_and_not_assumed():
    verdict = decide(claim_of("popoviciu", outline=["E[X] <= 1", "E[X] <= 1/2"]), steps=20_000)
    assert (verdict.status, verdict.open_goals) == ("undecided", ("E[X] <= 1/2 (a line of the outline)",))


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("markov", "markov-signed"),
        ("variance-adds", "variance-adds-dependent"),
        ("gibbs", "gibbs-unnormalised"),
        ("co-coercivity", "co-coercivity-nonconvex"),
    ],
)
def test_the_property_tells_a_theorem_from_its_false_twin(true, false):
    assert independent.tested(claim_of(true), 64, 0).status == "tested"
    assert independent.tested(claim_of(false), 200, 0).status == "refuted"
