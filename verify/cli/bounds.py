"""`omniverify bounds`."""

from pathlib import Path
from typing import Annotated

import typer

from verify.cli.common import AsJson, Exit, Out, Seed
from verify.cli.fit import Decimal, Ignore, Keep, Positive
from verify.cli.memory import load_numerical_libraries
from verify.cli.suites import run_suite
from verify.errors import InputError
from verify.paper import load_paper


def bounds(
    source: Annotated[
        str, typer.Argument(metavar="SCENARIO|TABLE.csv", help='A scenario, such as "plateau", or a table.')
    ],
    label: Annotated[str | None, typer.Option(metavar="COLUMN", help="The table's label column.")] = None,
    activation: Annotated[str | None, typer.Option(metavar="F", help="A formula in t, or a catalogue name.")] = None,
    learner: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="omnipredictor (the default), glmtron, isotron, matching-loss or logistic; "
            "or a control: no-calibration, no-multiaccuracy or constant.",
        ),
    ] = None,
    schedule: Annotated[str | None, typer.Option(metavar="NAME", help="printed, repaired or fast (default).")] = None,
    epsilon: Annotated[float | None, typer.Option(metavar="E", help="The accuracy that is promised.")] = None,
    norm_bound: Annotated[float | None, typer.Option(metavar="B", help="The bound on the weights.")] = None,
    link_bound: Annotated[float | None, typer.Option(metavar="R", help="The bound on a link.")] = None,
    lipschitz: Annotated[float | None, typer.Option(metavar="L", help="The bound on an activation's slope.")] = None,
    ignore: Ignore = None,
    keep: Keep = None,
    decimal: Decimal = None,
    positive: Positive = None,
    seed: Seed = 0,
    out: Out = None,
    as_json: AsJson = False,
) -> Exit:
    """Hold the paper's error bounds against one run of your choice.

    What is not given comes from the scenario. A table stands for the uniform distribution on its rows, as they are.
    """
    load_numerical_libraries()
    from verify.learning import Distribution, read_table

    chosen: str | Distribution = source
    notes: tuple[str, ...] = ()
    if label is not None:
        table = read_table(source, label, ignore=ignore or (), keep=keep or (), decimal=decimal, positive=positive)
        chosen, notes = Distribution(table.x, table.y), table.notes
    elif ignore or keep or decimal or positive or Path(source).suffix.lower() in (".csv", ".tsv", ".txt"):
        raise InputError(f"a table needs --label COLUMN, to say which column of {source} holds the labels")
    options = {
        "activation": activation,
        "learner": learner,
        "schedule": schedule,
        "epsilon": epsilon,
        "norm_bound": norm_bound,
        "link_bound": link_bound,
        "lipschitz": lipschitz,
    }
    suite = load_paper().experiment(chosen, seed=seed, notes=notes, **options)
    columns = [*(("ignore", name) for name in ignore or ()), *(("keep", name) for name in keep or ())]
    given = [("label", label), ("decimal", decimal), ("positive", positive), *columns, *options.items()]
    words = [word for name, value in given if value is not None for word in (f"--{name.replace('_', '-')}", str(value))]
    return run_suite(suite, ["bounds", source, *words], selectable=False, seed=seed, as_json=as_json, out=out)
