"""One theorem over a family of scenarios, as runs and as a plot."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from proofs_checks.theorems.attempts import attempt
from proofs_checks.theorems.judge import Target, series
from verify import Plot, Run


def sweep(
    title: str, axis: str, values: Sequence[float], target_at: Callable[[float], Target], learner: str, seed: int
) -> tuple[list[Run], Plot]:
    """A learner's error under the bound, against `axis`. For the axis "opt", the values only set the noise."""
    runs, positions, trivial = [], [], []
    for value in values:
        target = target_at(value)
        run = target.run(attempt(target.scenario, learner, seed))
        positions.append(float(target.opt.hi) if axis == "opt" and target.opt else value)
        runs.append(replace(run, name=f"{run.name}, {axis} = {positions[-1]:.2g}"))
        trivial.append(target.trivial())
    curves = (
        series("bound", positions, (float(run.bound.lo) for run in runs), "bound"),
        series(runs[0].name.rpartition(",")[0], positions, (float(run.measured.hi) for run in runs)),
    )
    return runs, Plot(
        title=title, x_label=axis, y_label="error", series=curves, log_x=True, log_y=True, vacuous_above=min(trivial)
    )
