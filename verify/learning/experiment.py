"""Hold a paper's theorems against one run."""

from __future__ import annotations

from typing import Any

from verify.evidence import Verdict
from verify.learning.distribution import Distribution
from verify.learning.learners import Learner
from verify.paper import load_paper


def bounds(
    source: str | Distribution,
    *,
    activation: Any = None,
    learner: str | Learner | None = None,
    schedule: str | None = None,
    epsilon: float | None = None,
    norm_bound: float | None = None,
    link_bound: float | None = None,
    lipschitz: float | None = None,
    seed: int = 0,
) -> dict[str, Verdict]:
    """Train one learner, and return each theorem's verdict on that run, by its id.

    `source` is a scenario's name or a distribution. `activation` is whatever `Activation` takes, or a `NumericPair`.
    `learner` is a name, or any object with `fit` and `predict`. What is not given comes from the scenario.
    """
    suite = load_paper().experiment(
        source,
        activation=activation,
        learner=learner,
        schedule=schedule,
        epsilon=epsilon,
        norm_bound=norm_bound,
        link_bound=link_bound,
        lipschitz=lipschitz,
        seed=seed,
    )
    return {claim.id: claim.check(seed) for claim in suite.claims}
