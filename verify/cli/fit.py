"""`omniverify fit`."""

from pathlib import Path
from typing import Annotated

import msgspec
import typer

from verify.cli.common import AsJson, Exit, Out, Seed, deliver
from verify.cli.memory import load_numerical_libraries
from verify.report.fit import Baseline, FitReport, Measures, view
from verify.results import versions

Ignore = Annotated[list[str] | None, typer.Option(metavar="COLUMN", help="Leave this column out.")]
Decimal = Annotated[str | None, typer.Option(metavar="MARK", help="The decimal mark, where the file leaves it open.")]
Keep = Annotated[
    list[str] | None, typer.Option(metavar="COLUMN", help="Use this column, though it looks like an identifier.")
]
Positive = Annotated[
    str | None, typer.Option(metavar="VALUE", help="The label's value that counts as 1. Default: the last in order.")
]


def fit(
    train: Annotated[Path, typer.Argument(metavar="TRAIN.csv", help="A table with a header row.")],
    label: Annotated[
        str, typer.Option(metavar="COLUMN", help="The column to predict: two values, or numbers in [0,1].")
    ],
    test: Annotated[
        Path | None, typer.Option(metavar="TEST.csv", help="Held-out rows. Default: a quarter of the table.")
    ] = None,
    ignore: Ignore = None,
    keep: Keep = None,
    decimal: Decimal = None,
    positive: Positive = None,
    epsilon: Annotated[float, typer.Option(metavar="E", help="The target for R·CE + B·MA.")] = 0.01,
    norm_bound: Annotated[float, typer.Option(metavar="B", help="The bound on a comparator's weights.")] = 1.0,
    link_bound: Annotated[float, typer.Option(metavar="R", help="The bound on a link.")] = 1.0,
    past_noise: Annotated[
        bool, typer.Option("--past-noise", help="Go on to the target even below the sampling noise. This overfits.")
    ] = False,
    seed: Seed = 0,
    out: Out = None,
    as_json: AsJson = False,
) -> Exit:
    """Fit an omnipredictor to a table, and audit it on held-out rows."""
    load_numerical_libraries()
    from verify.learning import Omnipredictor, audit, read_table

    table = read_table(train, label, ignore=ignore or (), keep=keep or (), decimal=decimal, positive=positive)
    other = read_table(test, label, ignore=ignore or (), decimal=decimal, features=table.features) if test else None
    model = Omnipredictor(
        epsilon=epsilon, norm_bound=norm_bound, link_bound=link_bound, stop_at_noise=not past_noise, random_state=seed
    )
    result = audit(model, table, other, seed)
    report = FitReport(
        source=train.name,
        label=table.label,
        rows=len(table.y),
        features=len(table.features),
        feature_names=tuple(table.features),
        epsilon=epsilon,
        norm_bound=norm_bound,
        link_bound=link_bound,
        updates=model.trace_.updates,
        recalibrations=len(model.trace_.recalibrations),
        finished=model.trace_.finished,
        stopped_at_noise=model.trace_.stopped_at_noise,
        train=msgspec.convert(result.train, Measures),
        test=msgspec.convert(result.test, Measures),
        baselines=tuple(Baseline(name, *errors) for name, errors in result.baselines.items()),
        notes=(*table.notes, *(f"Test table: {note}" for note in (other.notes if other else ())), *result.notes),
        plots=result.plots,
        seed=seed,
        versions=versions(),
    )
    deliver(report, view, as_json=as_json, out=out)
    return Exit.OK
