"""The check of a claim in the statement language: the prover, and a property test that shares none of its rules."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from verify.evidence import Plot, Verdict
from verify.prover import Inequality, falsify, prove
from verify.prover.statement import setting_of
from verify.syntax.typeset_released import released_latex


def typeset(inequality: Inequality) -> str:
    return f"$${inequality.latex}$$"


def is_shown_as(inequality: Inequality, shown: str) -> bool:
    """In a report of today's, or of the first release."""
    pointwise = setting_of(inequality).pointwise
    return shown == typeset(inequality) or (pointwise is not None and shown == f"$${released_latex(*pointwise)}$$")


def check(
    inequality: Inequality, tests_suffice: bool, plots: Callable[[], Iterable[Plot]] | None, seed: int
) -> Verdict:
    verdict = prove(inequality, seed=seed)
    if verdict.status != "refuted":
        verdict = _combine(verdict, falsify(inequality, seed=seed), tests_suffice)
    return replace(verdict, plots=(*verdict.plots, *plots())) if plots else verdict


def _combine(attempt: Verdict, test: Verdict, tests_suffice: bool) -> Verdict:
    if test.status == "refuted":
        if attempt.status == "proved":
            raise RuntimeError(f"the kernel accepted a proof, yet the claim fails at {test.witness}")
        return test
    if test.status != "tested":
        return attempt
    if attempt.status == "undecided" and tests_suffice:
        return replace(test, open_goals=attempt.open_goals)
    return replace(attempt, trials=test.trials, notes=(*attempt.notes, f"Independent test: {test.summary}"))
