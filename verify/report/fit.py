"""The result of `omniverify fit`, and its view."""

from __future__ import annotations

from msgspec import Struct

from verify.evidence import Plot
from verify.report.blocks import Banner, Block, Heading, Inline, Items, Page, Table, Text
from verify.report.verdict import footer
from verify.report.wording import count
from verify.results import SCHEMA


class Measures(Struct, frozen=True):
    rows: int
    squared_error: float
    calibration_error: float
    multiaccuracy: float
    certificate: float
    """R·CE + B·MA on these rows."""


class Baseline(Struct, frozen=True):
    """A simpler learner's squared errors."""

    name: str
    train: float
    test: float


class FitReport(Struct, frozen=True, kw_only=True):
    schema: int = SCHEMA
    command: str = "fit"
    source: str
    label: str
    rows: int
    features: int
    feature_names: tuple[str, ...]
    epsilon: float
    norm_bound: float
    link_bound: float
    updates: int
    recalibrations: int
    finished: bool
    stopped_at_noise: bool
    train: Measures
    test: Measures
    baselines: tuple[Baseline, ...]
    notes: tuple[str, ...]
    plots: tuple[Plot, ...]
    seed: int
    versions: dict[str, str]


def view(report: FitReport) -> Page:
    train, test = report.train, report.test
    measures: list[tuple[Inline, ...]] = [
        ("Rows", f"{train.rows:,}", f"{test.rows:,}"),
        ("Squared error", train.squared_error, test.squared_error),
        ("Calibration error, CE", train.calibration_error, test.calibration_error),
        ("Multiaccuracy, MA", train.multiaccuracy, test.multiaccuracy),
        ("Certificate, R·CE + B·MA", train.certificate, test.certificate),
    ]
    errors = [Baseline("omnipredictor", train.squared_error, test.squared_error), *report.baselines]
    shape = f"Label {report.label!r}, {count(report.features, 'feature')}, {report.rows:,} rows."
    blocks: list[Block] = [
        Banner(
            f"Held-out squared error {test.squared_error:.4g}",
            [shape, _run(report)],
            "good" if report.finished else "warning",
        ),
        Table(("Measure", "Train", "Held out"), measures),
        Text(
            f"The guarantee is about the training sample only. On it, for every activation whose link is at most "
            f"R = {report.link_bound:g} in size, no linear model with ‖w‖ ≤ B = {report.norm_bound:g} on the "
            f"standardised features has a matching loss that is lower by more than the certificate. "
            "The held-out figures are an audit and not a promise; their CE and MA include sampling noise."
        ),
        Heading("Squared error beside the baselines"),
        Table(("Learner", "Train", "Held out"), [(each.name, each.train, each.test) for each in errors]),
        *report.plots,
    ]
    if report.notes:
        blocks.append(Items(report.notes, "Notes"))
    return Page(f"An omnipredictor for {report.source}", blocks, footer(report.versions, report.seed))


def _run(report: FitReport) -> str:
    steps = f"{count(report.updates, 'update')} and {count(report.recalibrations, 'recalibration')}"
    if not report.finished:
        ending = "reached its cap on steps before both tests passed"
    elif report.stopped_at_noise:
        ending = f"stopped short of ε = {report.epsilon:g}, with CE and MA within their sampling noise"
    else:
        ending = f"passed both tests at ε = {report.epsilon:g}"
    return f"From a logistic start, the run made {steps}, and {ending}."
