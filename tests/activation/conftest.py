import json
from decimal import Decimal
from functools import cache
from pathlib import Path

import pytest

from verify import Activation

CORPUS = json.loads((Path(__file__).parents[1] / "corpus" / "activations.json").read_text())


def pytest_generate_tests(metafunc):
    if "row" in metafunc.fixturenames:
        metafunc.parametrize("row", CORPUS, ids=[row["name"] for row in CORPUS])
    if "row_with_points" in metafunc.fixturenames:
        rows = enumerate(row for row in CORPUS if row["points"])
        cases = [pytest.param(row, id=row["name"], marks=pytest.mark.slow if k % 3 else ()) for k, row in rows]
        metafunc.parametrize("row_with_points", cases)


@pytest.fixture(scope="session")
def corpus():
    return CORPUS


@pytest.fixture(scope="session")
def read():
    """`Activation`, with each formula worked out once for all the tests."""
    return cache(Activation)


@pytest.fixture(scope="session")
def agrees():
    """Whether both ends of a bracket are a reference to this many digits."""

    def check(bracket, reference, digits=20):
        reference, ends = Decimal(reference), (Decimal(bracket.lo), Decimal(bracket.hi))
        if not reference.is_finite():
            return ends == (reference, reference)
        return all(abs(end - reference) <= abs(reference) * Decimal(10) ** -digits for end in ends)

    return check
