"""`omniverify check`."""

import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import replace
from typing import Annotated

import typer

from verify.claims import Suite
from verify.claims.reuse import forget_unfinished
from verify.cli.common import AsJson, Exit, Macros, Out, Seconds, Seed, deliver, say
from verify.cli.suites import Jobs, Only, Scheduler, run_suite, suite_report
from verify.errors import InputError
from verify.report import draft as views
from verify.results import ClaimResult, is_part

_SECONDS_BETWEEN_NEWS = 10
_DRAFT_SECONDS = 120.0


def check(
    source: Annotated[
        str, typer.Argument(metavar="FILE", help="A LaTeX draft; or a suite, as a .toml file, a .py file or a module.")
    ],
    only: Only = None,
    strict: Annotated[bool, typer.Option("--strict", help="Fail if a claim of a draft stays undecided.")] = False,
    macro: Macros = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seconds: Seconds = None,
    thorough: Annotated[
        bool, typer.Option("--thorough", help="Give proved claims the whole Hypothesis property too.")
    ] = False,
    out: Out = None,
    as_json: AsJson = False,
) -> Exit:
    """Check a LaTeX draft, or a suite of your own claims."""
    with redirect_stdout(sys.stderr):  # A Python suite may print as it loads.
        suite = Suite.load(source, macros=macro or ())
    invocation = ["check", source, *(word for each in macro or () for word in ("--macro", each))]
    if suite.skipped is None:
        if macro:
            raise InputError("--macro goes with a LaTeX draft; in a suite, give a claim its `macros`")
        return run_suite(
            replace(suite, thorough=True) if thorough else suite,
            invocation,
            only=only,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            seconds=seconds,
            out=out,
            as_json=as_json,
        )

    from verify.claims.draft_suite import finished

    skipped = [each for each in suite.skipped if not only or any(is_part(each.id, name) for name in only)]
    readable = [name for name in only or () if suite.named([name]) or not any(is_part(s.id, name) for s in skipped)]
    claims = suite.select(readable) if readable or not only else ()
    report = suite_report(
        suite,
        claims,
        invocation,
        seed=seed,
        jobs=jobs,
        scheduler=scheduler,
        seconds=seconds or _DRAFT_SECONDS,
        out=out,
        on_result=_news(len(claims)),
    )
    report = finished(report, skipped)
    deliver(report, views.view, as_json=as_json, out=out, brief=views.brief)
    forget_unfinished(out)
    for claim in report.claims:
        if claim.failure:
            say(f"{claim.source}: the check of {claim.place} failed: {claim.failure.message}")
    verdicts = {claim.verdict for claim in report.claims}
    if "refuted" in verdicts or (strict and "undecided" in verdicts):
        return Exit.NO
    return Exit.BUG if None in verdicts else Exit.OK


def _news(total: int) -> Callable[[ClaimResult], None]:
    """Progress for a log, where no bar is drawn."""
    done, last = 0, time.monotonic()

    def tell(result: ClaimResult) -> None:
        nonlocal done, last
        done += 1
        if time.monotonic() - last > _SECONDS_BETWEEN_NEWS and not sys.stderr.isatty():
            last = time.monotonic()
            say(f"Checked {done} of {total}.")

    return tell
