"""Algorithm 1's potential argument and its step counts, and a run on real data."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial

import numpy as np

from proofs_checks.theorems import scenarios, schedules
from proofs_checks.theorems.judge import ROUNDING, as_control, compare, exact, floats, series, weigh
from proofs_checks.theorems.scenarios import Scenario
from proofs_checks.theorems.statements import Theorem, steps
from verify import Claim, Omnipredictor, Plot, Run, Verdict
from verify.learning import Schedule, Trace, audit, calibrated_multiaccuracy, potential_series, read_table

POTENTIAL = Theorem(
    "alg-1/potential",
    "Algorithm 1",
    "The potential falls at every step",
    r"Let $\Phi = E(E[y \mid x] - p)^2$ and $v = E[x(y - p)]$. An update by $u \cdot x$ lowers $\Phi$ by at least "
    r"$2 u \cdot v - \lambda \|u\|^2$. That is $\|v\|^2/\lambda$ for the repaired step, and $2\sigma B \|v\| - "
    r"\sigma^2 B^2 \lambda$ for the printed one. A recalibration lowers it by at least $\mathrm{CE}^2 - \delta$.",
    steps(10, 11, 12),
)
STEP_COUNTS = Theorem(
    "alg-1/steps",
    "Algorithm 1",
    "How many steps it takes",
    r"The repaired schedule makes at most $16 B^2 \lambda/\varepsilon^2$ updates and $8R^2/\varepsilon^2$ "
    r"recalibrations. The printed one makes at most $1/(2\sigma B \tau - \sigma^2 B^2 \lambda)$ updates, where $\tau$ "
    r"is its inner threshold, and $8/\varepsilon^2$ recalibrations.",
    ("alg-1/potential",),
)


def _promised_gain(scenario: Scenario, schedule: Schedule, size: float) -> float:
    """What the schedule's update is sure to gain, where ‖v‖ has this size."""
    length = abs(float(schedule.step(np.array([size]))[0])) if schedule.step else None
    lam = scenario.distribution.second_moment
    # The least-squares step gains at least as much as the best multiple of v.
    return size**2 / lam if length is None else 2 * length * size - lam * length**2


def _shortfall(name: str, scenario: Scenario, promise: Schedule, trace: Trace) -> Run:
    """The most by which a step gained less than the schedule `promise` says."""
    promised = np.array([_promised_gain(scenario, promise, size) for size in trace.evidence])
    # An isotonic recalibration promises no gain, and rounding may cost up to 2δ.
    gains = [trace.evidence[step] ** 2 for step in trace.recalibrations]
    promised[trace.recalibrations] = (
        -2 / promise.buckets if promise.isotonic else np.subtract(gains, 1 / promise.buckets)
    )
    worst = (promised + np.diff(trace.potential)).max(initial=-1)
    return compare(f"{name}: the largest shortfall in {len(promised):,} steps", floats(worst), floats(ROUNDING))


def potential(scenario: Scenario, seed: int) -> Verdict:
    runs, curves = [], []
    for name, make in schedules.SCHEDULES.items():
        schedule = schedules.on_the_population(make(scenario))
        trace = calibrated_multiaccuracy(scenario.distribution, schedule, seed)[1]
        runs.append(_shortfall(name, scenario, schedule, trace))
        curves.append(potential_series(name, trace))
    sound, lam = schedules.on_the_population(schedules.repaired(scenario)), scenario.distribution.second_moment
    broken = []
    for name, factor in (("a step ten times too long", 10), ("a step the wrong way", -1)):
        faulty = replace(sound, step=partial(np.multiply, factor / lam), max_steps=20)
        trace = calibrated_multiaccuracy(scenario.distribution, faulty, seed)[1]
        broken.append(as_control(_shortfall(name, scenario, sound, trace)))
    plot = Plot(
        title="Algorithm 1's potential", x_label="step", y_label="Φ", series=tuple(curves), log_x=True, log_y=True
    )
    summary = "On each schedule, with exact expectations, every step gained what it should, up to rounding."
    return weigh(runs, broken, summary=summary, plots=(plot,), notes=(f"Scenario: {scenario}.",))


def _counts(name: str, scenario: Scenario, promise: Schedule, trace: Trace) -> list[Run]:
    """The potential starts at 1 or less, so the least gain of a step bounds the number of steps."""
    updates = 1 / _promised_gain(scenario, promise, promise.accuracy)
    recalibrations = 2 / promise.calibration**2
    return [
        compare(f"{name}: updates", exact(trace.updates), floats(updates)),
        compare(f"{name}: recalibrations", exact(len(trace.recalibrations)), floats(recalibrations)),
    ]


def _step_counts(seed: int) -> Verdict:
    base = replace(scenarios.flipped(seed, side=12), norm_bound=1, link_bound=1)
    accuracies, runs, curves, samples = (0.2, 0.1, 0.05, 0.02, 0.01), [], [], {}
    for name in ("printed", "repaired"):
        updates = []
        for scenario in (replace(base, epsilon=epsilon) for epsilon in accuracies):
            schedule = schedules.SCHEDULES[name](scenario)
            trace = calibrated_multiaccuracy(scenario.distribution, schedule, seed)[1]
            counts = _counts(f"{name}, ε = {scenario.epsilon}", scenario, schedule, trace)
            runs += counts
            updates.append(counts[0])
        samples[f"fresh points drawn, {name}, ε = {scenario.epsilon}"] = floats(trace.samples)
        curves.append(series(f"{name}: bound", accuracies, (float(run.bound) for run in updates), "bound"))
        curves.append(series(name, accuracies, (float(run.measured) for run in updates)))
    loose = replace(base, epsilon=0.2)
    sound = schedules.on_the_population(schedules.repaired(loose))
    faults = {
        "a step ten times too long": replace(sound, step=lambda v: 10 * v, max_steps=1000),
        "one bucket for [0, 1/2) and one for the rest": replace(sound, buckets=1, max_steps=1000),
    }
    broken = []
    for name, faulty in faults.items():
        counts = _counts(name, loose, sound, calibrated_multiaccuracy(loose.distribution, faulty, seed)[1])
        broken.append(as_control(min(counts, key=lambda run: run.margin or 0)))
    plot = Plot(title="Updates against ε", x_label="ε", y_label="updates", series=tuple(curves), log_x=True, log_y=True)
    note = f"The batches have their real sizes, with C = {schedules.C}, and are drawn as counts. Scenario: {base}."
    return weigh(runs, broken, values=samples, plots=(plot,), notes=(note,))


def _real_data(seed: int) -> Verdict:
    table, epsilon = read_table(scenarios.ANES96, "y"), 0.02
    strict = audit(Omnipredictor(epsilon=epsilon, stop_at_noise=False), table, seed=seed)
    usual = audit(Omnipredictor(epsilon=epsilon), table, seed=seed)
    constant = floats(usual.baselines["constant"][1])
    runs = [
        compare("run to ε: R·CE + B·MA on the training rows", floats(strict.train["certificate"]), floats(epsilon)),
        compare(
            "stopped at the noise: held-out error against a constant's", floats(usual.test["squared_error"]), constant
        ),
    ]
    values = {
        f"{measure.replace('_', ' ')}, {part}": floats(measures[measure])
        for part, measures in (("train", usual.train), ("held out", usual.test))
        for measure in ("squared_error", "calibration_error", "multiaccuracy")
    }
    notes = (
        "The figures above are those of `omniverify fit`, which stops at the sampling noise.",
        f"Run to ε, the held-out squared error is {strict.test['squared_error']:.3g} and the held-out certificate is "
        f"{strict.test['certificate']:.3g}: the guarantee is about the sample, and an ε below its noise overfits.",
        f"Theorem 3.1's bound beats 1/4 only for opt below about {(math.sqrt(1.25) - 1) ** 2 / 4:.2g}, which is far "
        "less than any error here.",
        *usual.notes,
    )
    return weigh(runs, values=values, plots=usual.plots, notes=notes)


def for_any_activation() -> list[Claim]:
    return [POTENTIAL.claim(lambda seed: potential(replace(scenarios.flipped(seed), epsilon=0.02, link_bound=2), seed))]


def claims() -> list[Claim]:
    return [
        STEP_COUNTS.claim(_step_counts),
        Claim(
            id="alg-1/anes96",
            place="Algorithm 1",
            title="On real data",
            statement=r"On 944 respondents to the American National Election Studies of 1996, the fast schedule "
            r"reaches $R \cdot \mathrm{CE} + B \cdot \mathrm{MA} \le \varepsilon$ on its training rows, and predicts "
            "the vote of others better than a constant does.",
            check=_real_data,
            expected="tested",
        ),
    ]
