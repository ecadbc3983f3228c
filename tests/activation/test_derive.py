"""A wrong proposal from SymPy is never shown."""

import pytest

from verify.activation.closed import derive
from verify.activation.closed.forms import problem_of
from verify.activation.closed.symbols import R, T


@pytest.fixture
def found(read):
    def forms(formula):
        return set(derive.derive(problem_of(read(formula)._graph, derive.proved_primitive, True, True), False).found)

    return forms


def test_all_are_found_when_nothing_is_wrong(found):
    assert found("elu") == {"activation", "potential", "loss", "link", "conjugate", "bregman"}


def test_a_wrong_potential_takes_its_conjugate_with_it(found, monkeypatch):
    right = derive.antiderivative
    monkeypatch.setattr(derive, "antiderivative", lambda *args: right(*args) + T / 10**15)
    assert found("elu") == {"activation", "link"}


def test_a_wrong_inverse_is_dropped(found, monkeypatch):
    monkeypatch.setattr(derive, "solutions", lambda *args: [{T: R}])
    assert found("elu") == {"activation", "potential", "loss"}


@pytest.mark.parametrize(
    ("builder", "lost"), [("conjugate_rows", {"conjugate", "bregman"}), ("bregman_rows", {"bregman"})]
)
def test_a_wrong_constant_is_caught(builder, lost, found, monkeypatch):
    right, everything = getattr(derive, builder), found("elu")
    monkeypatch.setattr(derive, builder, lambda *args: [row._replace(value=row.value + 1e-12) for row in right(*args)])
    assert found("elu") == everything - lost
