import re
from fractions import Fraction

import pytest
from hypothesis import find, given, settings

from verify import Claim, InputError
from verify.testing import activations, assert_claim, distributions, probabilities

SEEDED = settings(derandomize=True, database=None, deadline=None)


def test_a_true_claim_passes_with_its_verdict():
    assert assert_claim("log(1 + x) <= x", on={"x": "(-1,oo)"}).status == "proved"
    assert assert_claim("x^2 > 0", expected="refuted").witness == {"x": "0"}


def test_a_failure_shows_the_witness_and_a_command_that_repeats_it(shell, tmp_path):
    with pytest.raises(AssertionError) as failure:
        assert_claim("x^2 >= x", on="x in [0,2]", given="x <= 3/2", seed=4)
    witness = re.search(r"Witness +(x = \S+)", str(failure.value))[1]
    repeated = shell(re.search(r"omniverify prove .*--seed 4", str(failure.value))[0], tmp_path)
    assert (repeated.code, witness in repeated.out) == (1, True)


def test_a_crash_fails_and_bad_input_is_refused():
    with pytest.raises(AssertionError, match="ZeroDivisionError"):
        assert_claim(Claim(id="a", statement="", check=lambda seed: 1 / 0))
    with pytest.raises(InputError):
        assert_claim("x/x >= 1")


def test_each_claim_of_a_suite_is_one_test(shell, tmp_path):
    (tmp_path / "mine.toml").write_text(
        '[[claim]]\nid = "true"\nstatement = "x^2 >= 0"\n[[claim]]\nid = "false"\nstatement = "x^2 > 0"'
    )
    (tmp_path / "test_mine.py").write_text(
        "from verify.testing import claim_tests\ntest_lemma = claim_tests('mine.toml')"
    )
    printed = shell("pytest -v", tmp_path).out
    for words in (
        "test_lemma[true] PASSED",
        "test_lemma[false] FAILED",
        "x = 0",
        "omniverify check mine.toml --seed 0 --only false",
    ):
        assert words in printed


@pytest.mark.parametrize(
    "words", ["proofs_checks --activation softplus", "--pyargs proofs_checks -o activation=softplus"]
)
def test_the_paper_runs_under_pytest_for_a_chosen_activation(shell, root, tmp_path, words):
    outcome = shell(
        f"pytest {words} -v -p no:cacheprovider -k lemma-2.2/lower", tmp_path if "pyargs" in words else root
    )
    assert outcome.code == 0, outcome.out + outcome.err
    assert re.search(r"softplus.* PASSED", outcome.out)
    assert "sigmoid" not in outcome.out


@SEEDED
@given(probabilities(), probabilities(ends=False))
def test_probabilities_are_exact_and_in_range(closed, open_):
    assert isinstance(closed, Fraction) and 0 <= closed <= 1 and 0 < open_ < 1


@pytest.mark.parametrize("centre", [0, Fraction(1, 2), 1])
def test_probabilities_reach_where_lemmas_are_tight(centre):
    assert (
        find(probabilities(), lambda p: 0 < abs(p - centre) < 1e-20, settings=settings(SEEDED, max_examples=500))
        != centre
    )


@SEEDED
@given(distributions(max_atoms=4, max_dimension=2, binary=True, exact=True), distributions())
def test_distributions_are_small_and_normalised(exact, rounded):
    assert exact.mass.sum() == 1 and set(exact.y) <= {0, 1} and len(exact.y) <= 4 and exact.x.shape[1] <= 2
    assert rounded.mass.sum() == pytest.approx(1) and rounded.x.dtype == float


@settings(SEEDED, max_examples=20)
@given(activations())
def test_activations_are_admissible(activation):
    assert activation.admissible is True
