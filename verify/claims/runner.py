"""Run claims, each in a worker of its own time and memory, so that no failure spreads to the others."""

from __future__ import annotations

import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

import msgspec

from verify import timebox
from verify.claims.claim import Claim
from verify.claims.suite import Suite
from verify.errors import InputError
from verify.evidence import Certificate, Status, Verdict
from verify.results import ClaimResult, Failure

DEFAULT_SECONDS = 300.0
_CONNECTION_SECONDS = 10


def run_claims(
    suite: Suite,
    claims: Sequence[Claim],
    *,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    seconds: float = DEFAULT_SECONDS,
    on_result: Callable[[ClaimResult], object] = lambda result: None,
) -> tuple[ClaimResult, ...]:
    """The results of some claims of a suite, in their order, whichever finishes first."""
    from joblib import Parallel, delayed

    results = {}
    with _backend(jobs, scheduler) as task:
        parallel = Parallel(return_as="generator_unordered", batch_size=1)
        for result in parallel(delayed(task)(claim, seed, seconds) for claim in claims):
            results[result.id] = result
            on_result(result)
    return tuple(_linked(results[claim.id], suite) for claim in claims)


def run_claim(claim: Claim, seed: int = 0, seconds: float = DEFAULT_SECONDS) -> ClaimResult:
    """The result of one claim. Whatever goes wrong in its check is recorded, and not raised."""
    evidence, failure = None, None
    start = time.perf_counter()
    try:
        evidence = timebox.run(_checked, claim, seed, seconds=claim.seconds or seconds)
    except timebox.Stopped as stop:
        if stop.cause == "death":
            failure = Failure("crash", str(stop))
        else:
            evidence = Verdict(status="undecided", summary=f"The check was stopped: {stop}.")
    except InputError as error:
        failure = Failure("bad input", str(error))
    except Exception as error:
        failure = Failure("crash", f"{type(error).__name__}: {error}", str(error.__cause__ or traceback.format_exc()))
    verdict = None if evidence is None else evidence.status
    return ClaimResult(
        id=claim.id,
        verdict=verdict,
        expected=_expectation(claim.expected, verdict),
        vacuous=evidence is not None and evidence.vacuous,
        controls=() if evidence is None else evidence.controls,
        title=claim.title,
        place=claim.place,
        section=claim.section,
        statement=claim.statement,
        typed=claim.typed,
        source=claim.source,
        written=claim.written,
        given=tuple(claim.given),
        rests_on=tuple(claim.rests_on),
        finding=claim.finding,
        evidence=evidence,
        failure=failure,
        seconds=round(time.perf_counter() - start, 2),
    )


def _checked(claim: Claim, seed: int) -> Verdict:
    """A check's verdict as plain data, once it is seen to carry the evidence that its status needs."""
    answer = claim.check(seed)
    if not isinstance(answer, Verdict):
        raise TypeError(f"the check returned {type(answer).__name__}, not a verify.Verdict")
    verdict = _as_saved(answer)
    if claim.typed is None:  # A pointwise claim's verdict has come straight from the kernel.
        established = [_replayed(certificate) for certificate in verdict.certificates]
        if verdict.status == "proved" and "proved" not in established:
            raise TypeError('the check said "proved" with no certificate of a proof; without one it can say "tested"')
    return verdict


def _replayed(certificate: Certificate) -> Status:
    from verify.prover import replay

    return replay(certificate).status


def _as_saved(verdict: Verdict) -> Verdict:
    """The verdict as it will come back from report.json. What would spoil the whole report fails here, on its own."""
    data = msgspec.json.decode(msgspec.json.encode(verdict, enc_hook=_plain))
    for series in (series for plot in data["plots"] for series in plot["series"]):
        # JSON has null for a number that is not finite.
        points = [point for point in zip(series["x"], series["y"], strict=True) if None not in point]
        series["x"], series["y"] = [x for x, _ in points], [y for _, y in points]
    saved = msgspec.convert(data, Verdict)
    brackets = [*saved.values.values(), *(each for run in saved.runs for each in (run.measured, run.bound, run.opt))]
    for bracket in filter(None, brackets):
        if not Decimal(bracket.lo) <= Decimal(bracket.hi):
            raise ValueError(f"a bracket's ends are out of order: {bracket.lo} > {bracket.hi}")
    return saved


def _plain(value: Any) -> Any:
    """NumPy's scalars and arrays, which a check's arithmetic tends to leave in its verdict."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a verdict cannot hold a {type(value).__name__}")


def _expectation(declared: Status, verdict: Status | None) -> Status:
    """A failed hypothesis is no fault of the claim, and a proof is more than a test."""
    if verdict == "inapplicable" or (verdict == "proved" and declared == "tested"):
        return verdict
    return declared


def _linked(result: ClaimResult, suite: Suite) -> ClaimResult:
    """The result, with each name under `rests_on` spelt out as whole ids."""
    under = tuple(id for id in suite.named(result.rests_on) if id != result.id)
    return msgspec.structs.replace(result, rests_on=under)


@contextmanager
def _backend(jobs: int | None, scheduler: str | None) -> Iterator[Callable[..., ClaimResult]]:
    """Configure joblib, and give the function that it should map over the claims."""
    from joblib import parallel_config

    if scheduler is not None:
        with _dask_client(scheduler), parallel_config(backend="dask", n_jobs=-1):
            yield run_claim
        return

    abandoned = threading.Event()

    def unless_abandoned(claim: Claim, seed: int, seconds: float) -> ClaimResult:
        if abandoned.is_set():
            raise timebox.Stopped("the run was interrupted")
        return run_claim(claim, seed, seconds)

    try:
        # Threads suffice, because each only waits for its own worker process.
        with parallel_config(backend="threading", n_jobs=jobs or -1):
            yield unless_abandoned
    except BaseException:
        abandoned.set()
        timebox.stop_all()
        raise


def _dask_client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask: install the "cluster" extra') from None
    try:
        return Client(address, timeout=_CONNECTION_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address!r}: {error}") from None
