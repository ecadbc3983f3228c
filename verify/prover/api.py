"""The public functions. Each runs in a worker that can be killed, so a hard claim cannot take its caller down."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from verify import timebox
from verify.errors import CertificateRejected, InputError
from verify.evidence import Certificate, Verdict
from verify.kernel.budget import DEFAULT_STEPS, check_limits
from verify.prover import verdicts
from verify.prover.decide import decide, try_as_property
from verify.prover.extrema.extremum import Extremum, Kind, extremum, unsettled
from verify.prover.statement import Conditions, Domain, Inequality, as_list
from verify.syntax.parse import parse_condition, parse_expression
from verify.syntax.ranges import Ranges, parse_ranges

_GRACE_SECONDS = 3
"""The search watches the clock itself, so that it can say what stayed open. The worker is killed this much later."""
_SECONDS_PER_STEP = 0.002
"""Many times the usual cost. It stops only a library call that does not return."""
_REPLAY_SECONDS = 600
_LARGEST_CERTIFICATE = 200_000_000


def _inequality(claim: str | Inequality, on: Ranges, given: Conditions) -> Inequality:
    if not isinstance(claim, Inequality):
        return Inequality(claim, on, given)
    if on or given:
        raise InputError("an Inequality has its own domain, so `on` and `given` cannot be added to it")
    return claim


def _hard_limit(steps: int, seconds: float | None) -> float:
    check_limits(steps, seconds)
    return min(60 + steps * _SECONDS_PER_STEP, 1e6) if seconds is None else seconds + _GRACE_SECONDS


def _in_worker(inequality: Inequality, work: Callable[[], Verdict], seconds: float) -> Verdict:
    try:
        return timebox.run(work, seconds=seconds)
    except timebox.Stopped as stopped:
        return verdicts.undecided(inequality, str(stopped), [])


def prove(
    claim: str | Inequality,
    *,
    on: Ranges = (),
    given: Conditions = (),
    seconds: float | None = None,
    steps: int = DEFAULT_STEPS,
    seed: int = 0,
) -> Verdict:
    """Prove or refute an inequality or an identity, with a certificate either way; or else say what stayed open.

    `steps` is the budget, which is the same on every machine, and `seconds` caps the wall clock on top of it.
    """
    inequality = _inequality(claim, on, given)
    work = partial(decide, inequality, steps=steps, seconds=seconds, seed=seed)
    return _in_worker(inequality, work, _hard_limit(steps, seconds))


def falsify(
    claim: str | Inequality, *, on: Ranges = (), given: Conditions = (), seed: int = 0, trials: int = 200
) -> Verdict:
    """Test a claim as a Hypothesis property in mpmath. An alarm refutes it only if the kernel confirms it."""
    inequality = _inequality(claim, on, given)
    if not isinstance(trials, int) or trials <= 0:
        raise InputError(f"trials must be a positive whole number, not {trials!r}")
    return _in_worker(inequality, partial(try_as_property, inequality, trials, seed), _hard_limit(100 * trials, None))


def constant(
    *,
    sup: str | None = None,
    inf: str | None = None,
    on: Ranges = (),
    given: Conditions = (),
    seconds: float | None = None,
    steps: int = 2 * DEFAULT_STEPS,
) -> Extremum:
    """The supremum or the infimum of a formula over the points where it is defined, as a certified bracket."""
    if (sup is None) == (inf is None):
        raise InputError("give exactly one of sup and inf")
    ranges = parse_ranges(on)
    expr = parse_expression(sup if sup is not None else inf or "", ranges)
    conditions = [parse_condition(condition, ranges) for condition in as_list(given)]
    kind: Kind = "sup" if sup is not None else "inf"
    try:
        work = partial(extremum, expr, kind, ranges, conditions, steps=steps, seconds=seconds)
        return timebox.run(work, seconds=_hard_limit(steps, seconds))
    except timebox.Stopped as stopped:
        return unsettled(expr, kind, Domain(ranges, conditions, [expr]), str(stopped))


def replay(certificate: Certificate | str | os.PathLike[str]) -> Verdict:
    """Check a certificate, or the file that holds one, with no search. Raises CertificateRejected if it fails."""
    document = _loaded(Path(certificate)) if isinstance(certificate, str | os.PathLike) else certificate
    try:
        return timebox.run(verdicts.replayed, document, seconds=_REPLAY_SECONDS)
    except timebox.Stopped as stopped:
        raise CertificateRejected(f"the check did not finish: {stopped}") from None
    except RecursionError:
        raise InputError("not a certificate: it is nested too deeply") from None


def _loaded(path: Path) -> object:
    try:
        if path.stat().st_size > _LARGEST_CERTIFICATE:
            raise InputError(f"{path} is past the limit of {_LARGEST_CERTIFICATE // 10**6} MB for a certificate")
        return json.loads(path.read_bytes())
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON: {error}") from None
