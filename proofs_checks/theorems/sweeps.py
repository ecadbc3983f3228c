"""One theorem over a family of scenarios, as runs and as a plot."""

from __future__ import annotations

from collections.abc import Mapping

from msgspec.structs import replace

from proofs_checks.theorems.attempts import attempt
from proofs_checks.theorems.judge import Target, series
from verify import Plot, Run


def sweep(title: str, axis: str, targets: Mapping[float, Target], learner: str, seed: int) -> tuple[list[Run], Plot]:
    """A learner's error under the bound, for each value on the axis."""
    runs = []
    for value, target in targets.items():
        run = target.run(attempt(target.scenario, learner, seed))
        runs.append(replace(run, name=f"{run.name}, {axis} = {value:.2g}"))
    curves = (
        series("bound", targets, (float(run.bound.lo) for run in runs), "bound"),
        series(run.name, targets, (float(run.measured.hi) for run in runs)),
    )
    trivial = min(target.trivial() for target in targets.values())
    return runs, Plot(
        title=title, x_label=axis, y_label="error", series=curves, log_x=True, log_y=True, vacuous_above=trivial
    )
