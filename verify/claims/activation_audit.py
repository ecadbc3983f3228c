"""Whether the theorems of a saved activation report are about its formula, its range and its parameters."""

from __future__ import annotations

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import msgspec

from verify.activation.activation import LINK_PREFIX
from verify.activation.reading import read, read_parameters, read_scores
from verify.analysis.chords import Chords
from verify.analysis.reals import Real
from verify.errors import InputError
from verify.evidence import Bracket, Verdict
from verify.kernel.definitions import expand
from verify.kernel.ranges import Range
from verify.kernel.terms import ONE, ZERO, Expr
from verify.report.activation import ActivationReport, ConstantsReport
from verify.syntax.parse import parse_expression

COMMANDS = {"activation": ActivationReport, "activation --constants": ConstantsReport}
_SIDES = {"alpha": -1, "lipschitz": 0, "largest_slope": 1}
_TRUTHS = {"proved": True, "refuted": False}


def mismatches(data: dict[str, Any]) -> Iterator[str]:
    """The caller checks that a verdict whose basis is the kernel has a certificate with its reading."""
    try:
        report = msgspec.convert(data, COMMANDS[data["command"]])
        yield from _inconsistencies(report)
        if not report.reading.startswith(LINK_PREFIX):
            yield from _other_subjects(report)
    except (msgspec.ValidationError, InputError, ArithmeticError) as error:
        yield f"it cannot be read: {error}"


def _inconsistencies(report: ConstantsReport) -> Iterator[str]:
    truths = {name: _TRUTHS.get(verdict.status) for name, verdict in report.conditions.items()}
    every = [truths.get(name) for name in ("continuous", "monotone", "lipschitz", "range")]
    truths["admissible"] = False if False in every else None if None in every else True
    for name in ("continuous", "monotone", "admissible"):
        if getattr(report, name, truths.get(name)) != truths.get(name):
            yield f"`{name}` differs from its evidence"


def _other_subjects(report: ConstantsReport) -> Iterator[str]:
    parameters = read_parameters(report.parameters, reserved="t") if report.parameters else {}
    formula, scores = read(report.reading, parameters), read_scores(report.on)
    part = scores.written if scores else Range()

    def states(verdict: Verdict, side: int, bound: Expr, ranges: list[Range]) -> bool:
        claims = (Chords(formula, each, tuple(parameters.items()), side, bound) for each in ranges)
        return any(verdict.reading == claim.statement.reading for claim in claims)

    # A function that is read for its constants alone may have no values outside its range.
    lines = [Range()] if isinstance(report, ActivationReport) else [Range(), part]
    for name, side, bound in (("monotone", -1, ZERO), ("lipschitz", 0, ONE)):
        verdict = report.conditions.get(name)
        if verdict is not None and verdict.basis == "kernel" and not states(verdict, side, bound, lines):
            yield f"the theorem on `{name}` is not about this activation"
    if report.largest_slope is None:  # The first release kept no proof beside a constant.
        return
    for name, side in _SIDES.items():
        constant, proof = getattr(report, name), report.bounds.get(name)
        if proof is None:
            if not _needs_no_proof(report, name, constant):
                yield f"no theorem bounds `{name}`"
            continue
        if proof.basis == "derived":  # The caller lists it as not checked.
            continue
        written = proof.values["bound"].exact if "bound" in proof.values else None
        bound = parse_expression(written or "", parameters)
        if (proof.status, proof.basis) != ("proved", "kernel") or not states(proof, side, bound, [part]):
            yield f"the theorem on `{name}` is not about this activation"
        elif not (_follows(constant, written, bound, side) or _needs_no_proof(report, name, constant)):
            yield f"`{name}` is not the bound that its theorem proves"


def _needs_no_proof(report: ConstantsReport, name: str, constant: Bracket) -> bool:
    """Whether the outer end is infinite, or follows from the report's other answers."""
    if name == "alpha":
        return constant.lo == "-inf" or (bool(report.monotone) and (constant.lo, constant.exact or "0") == ("0", "0"))
    if name == "lipschitz" and report.largest_slope and not constant.exact:
        return Decimal(constant.hi) >= max(Decimal(report.largest_slope.hi), Decimal(report.alpha.lo).copy_negate())
    return constant.hi == "inf" and constant.exact in (None, "oo")


def _follows(constant: Bracket, written: str | None, bound: Expr, side: int) -> bool:
    if constant.exact not in (None, written):
        return False
    if bound.variables:  # The ends of a family's bracket are not checked.
        return True
    proved = Real(expand(bound)).bracket()
    return Decimal(constant.lo) <= Decimal(proved.lo) if side < 0 else Decimal(constant.hi) >= Decimal(proved.hi)
