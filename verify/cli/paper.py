"""`omniverify paper`."""

from typing import Annotated

import typer

from verify.cli.common import AsJson, Exit, Out, Seconds, Seed
from verify.cli.suites import Jobs, Only, Scheduler, run_suite
from verify.paper import load_paper


def paper(
    activation: Annotated[
        list[str] | None, typer.Option(metavar="F", help="Check the claims for this formula in t, or catalogue name.")
    ] = None,
    only: Only = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seconds: Seconds = None,
    out: Out = None,
    as_json: AsJson = False,
) -> Exit:
    """Check every statement of the omnipredictors paper.

    The paper is "Agnostically Learning Single-Index Models using Omnipredictors" (NeurIPS 2023).
    """
    suite = load_paper().suite(activation or ())
    invocation = ["paper", *(word for formula in activation or () for word in ("--activation", formula))]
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
