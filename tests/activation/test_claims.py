"""The paper's claims on activations, and which of its theorems apply."""

from fractions import Fraction

import pytest

from proofs_checks.activations import applications, claims
from proofs_checks.activations.property import Bounds
from verify import Activation


@pytest.mark.parametrize(
    ("formula", "on", "applying"),
    [
        ("leaky_relu", None, "lemma-2.2/lower lemma-2.2/upper thm-2.1 thm-b.1 thm-3.1 thm-3.2 thm-c.3"),
        ("relu", None, "lemma-2.2/lower lemma-2.2/upper thm-b.1 thm-3.1 thm-3.2 thm-c.3"),
        ("sigmoid", None, "lemma-2.2/lower thm-3.1 thm-c.3"),
        ("sigmoid", "[-3,3]", "lemma-2.2/lower lemma-2.2/upper thm-2.1 thm-b.1 thm-3.1 thm-c.3"),
        ("cauchit", None, "lemma-2.2/lower thm-3.1"),
        ("selu", None, "lemma-2.2/lower thm-3.2 thm-c.3"),
        ("gelu", None, ""),
    ],
)
def test_what_applies(formula, on, applying):
    answers = {each.id: each.applies for each in applications(Activation(formula, on))}
    assert answers == {id: id in applying.split() for id in answers}


@pytest.mark.parametrize(
    ("formula", "statuses"),
    [
        ("leaky_relu(t, 0.2)", "proved proved proved tested"),
        ("softplus", "proved proved inapplicable tested"),
        ("silu", "inapplicable inapplicable inapplicable inapplicable"),
    ],
)
def test_claims_for_a_chosen_activation(formula, statuses):
    chosen = [claim for claim in claims([formula]) if not claim.id.startswith("step")]
    assert [claim.check(0).status for claim in chosen] == statuses.split()


def test_an_alarm_counts_only_once_it_is_confirmed(read):
    u, s = Fraction(1), Fraction(2)
    assert not any(Bounds(read("relu")).confirms(u, s, side) for side in (-1, 1))
    assert all(Bounds(read("relu"), Fraction(1, 10**20)).confirms(u, s, side) for side in (-1, 1))
