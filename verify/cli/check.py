"""`omniverify check`."""

import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from verify.claims import Suite
from verify.cli.common import AsJson, Exit, Out, Seconds, Seed
from verify.cli.suites import Jobs, Only, Scheduler, run_suite


def check(
    source: Annotated[str, typer.Argument(metavar="SUITE", help="A .toml file, a .py file, or a module's name.")],
    only: Only = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seconds: Seconds = None,
    out: Out = None,
    as_json: AsJson = False,
) -> Exit:
    """Check a suite of your own claims."""
    with redirect_stdout(sys.stderr):  # A Python suite may print as it loads.
        suite = Suite.load(source)
    invocation = ["check", source]
    return run_suite(
        suite,
        invocation,
        only=only,
        seed=seed,
        jobs=jobs,
        scheduler=scheduler,
        seconds=seconds,
        out=out,
        as_json=as_json,
    )
