"""One test for each claim of the paper, for the activations named on pytest's command line."""

import pytest

from proofs_checks import suite

_HELP = "check the paper's claims for this activation"


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--activation", action="append", default=[], metavar="F", help=_HELP)
    # Under --pyargs, pytest finds this file only after it has parsed its options, but it still honours -o.
    parser.addini("activation", _HELP, type="linelist")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "claim" in metafunc.fixturenames:
        activations = [*metafunc.config.getoption("activation"), *metafunc.config.getini("activation")]
        claims = suite(activations).claims
        metafunc.parametrize("claim", claims, ids=[claim.id for claim in claims])
