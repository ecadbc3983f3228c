"""Definition 1.6, the weak learner of Proposition A.1, and the parts of Theorem 5.1 that can be checked."""

from __future__ import annotations

import math
from fractions import Fraction
from itertools import product

import numpy as np

from proofs_checks.theorems.judge import as_control, compare, exact, weigh
from proofs_checks.theorems.scenarios import polar_grid
from verify import Bracket, Claim, Run, Verdict
from verify.learning import Array, Distribution, concentration, draw_counts, probability_interval

TRIALS = 400
IMPORTED = "The statistical-query lower bound of Diakonikolas et al. (2022), which is asymptotic and is not checked."


def _definition_1_6(seed: int) -> Verdict:
    def run(name: str, gamma: int, x: Array, mass: Array | None = None) -> Run:
        return compare(f"{name}, γ = {gamma}", concentration(Distribution(x, np.zeros(len(x)), mass), gamma), exact(1))

    x, mass = polar_grid(gamma=2)
    runs = [run("the polar grid", gamma, *polar_grid(gamma)) for gamma in (1, 2)]
    # Here the norms alone give λ > 1, and only the search over directions shows that λ = 1.
    runs.append(run("the polar grid, stretched by 1%", 2, 1.01 * x, mass))
    broken = [
        run("the polar grid, stretched by half", 2, 1.5 * x, mass),
        run("a small square, with no atom at the origin", 2, 0.1 * np.array(list(product((-1, 1), repeat=2)))),
    ]
    return weigh(runs, list(map(as_control, broken)), summary="The least λ, computed over all directions, is 1.")


def _failure_chance(distribution: Distribution, rows: int, threshold: float, epsilon: float, seed: int) -> Bracket:
    """Of the weak learner with B = 1, on labels z = ±1 with mean 2y − 1."""
    rng, x = np.random.default_rng(seed), distribution.x
    truth = (distribution.mass * (2 * distribution.y - 1)) @ x
    failures = 0
    for _ in range(TRIALS):
        share, ones = draw_counts(distribution.mass, distribution.y, rows, rng)
        v = (2 * ones - share) @ x
        if (size := np.linalg.norm(v)) > threshold:
            failures += int(truth @ v / size < epsilon / 4)
        else:
            failures += int(np.linalg.norm(truth) >= epsilon)
    return probability_interval(failures, TRIALS)


def _proposition_a_1(seed: int) -> Verdict:
    epsilon, d, rare = 0.05, 3, 0.01
    cube = np.array(list(product((-1.0, 1.0), repeat=d)))
    spikes = np.vstack([np.eye(d), -np.eye(d)]) * math.sqrt(d / rare)
    heavy = np.vstack([np.zeros(d), spikes]), np.r_[1 - rare, np.full(2 * d, rare / (2 * d))]
    hard = {}
    for (name, (x, mass)), (signal, share) in product(
        {"the cube": (cube, None), "rare spikes": heavy}.items(),
        {"just over ε": 1.001, "just under ε/4": 0.249}.items(),
    ):
        # Each marginal has E xxᵀ = I, so labels with mean c·x₁ have the correlation c.
        hard[f"{name}, signal {signal}"] = Distribution(x, (1 + share * epsilon * x[:, 0]) / 2, mass)

    def run(name: str, distribution: Distribution, share_of_rows: float = 1, threshold: float = 0.75) -> Run:
        rows = math.ceil(share_of_rows * 384 * d**2 * distribution.second_moment / epsilon**2)
        chance = _failure_chance(distribution, rows, threshold * epsilon, epsilon, seed)
        return compare(name, chance, exact(Fraction(1, 6)))

    strong, weak = list(hard.values())[:2]
    broken = [
        run("a ten-thousandth of the sample", weak, share_of_rows=1e-4),
        run("accepting only above 5ε/4", strong, threshold=1.25),
    ]
    return weigh(
        [run(name, distribution) for name, distribution in hard.items()],
        list(map(as_control, broken)),
        summary="With 99% confidence, the chance of failure is under 1/6 on each distribution.",
        trials=TRIALS * len(hard),
    )


def _parities(seed: int) -> Verdict:
    def distance_from_identity(name: str, cube: Array) -> Run:
        subsets = np.array(list(product((0, 1), repeat=cube.shape[1])))
        parities = 1 - 2 * (cube @ subsets.T % 2)
        worst = abs(parities.T @ parities - len(cube) * np.eye(len(subsets), dtype=int)).max()
        return compare(name, exact(Fraction(int(worst), len(cube))), exact(0))

    cubes = [np.array(list(product((0, 1), repeat=n))) for n in range(1, 9)]
    return weigh(
        [distance_from_identity(f"n = {cube.shape[1]}: the largest entry of E xxᵀ − I", cube) for cube in cubes],
        [as_control(distance_from_identity("a cube with one corner missing", cubes[2][1:]))],
        summary="It holds in integer arithmetic for n up to 8.",
    )


def claims() -> list[Claim]:
    return [
        Claim(
            id="def-1.6",
            place="Definition 1.6",
            title="Concentrated marginals",
            statement=r"A marginal is $(\lambda, \gamma)$-concentrated if $P(|v \cdot x| \ge r) \le \lambda "
            r"e^{-r^\gamma}$ for all unit $v$ and $r \ge 0$. Theorems 4.1 and 4.3 ask for $\lambda = 1$, which a "
            "finite support meets only with an atom at the origin. The marginals on which they are run do meet it.",
            check=_definition_1_6,
            expected="tested",
        ),
        Claim(
            id="prop-a.1",
            place="Proposition A.1",
            title="The weak learner",
            statement=r"From $384 d^2 \lambda B^2/\varepsilon^2$ points, let $v$ be the mean of $zx$, and return "
            r"$Bv/\|v\|$ if $\|v\| > 3\varepsilon/(4B)$. With probability $5/6$ this accepts whenever some $\|w\| \le "
            r"B$ has $E[z (w \cdot x)] \ge \varepsilon$, and what it returns has $E[z (w \cdot x)] \ge \varepsilon/4$.",
            check=_proposition_a_1,
            expected="tested",
            given=[r"Repetition lowers the chance of failure from $1/6$ to any $\delta$."],
        ),
        Claim(
            id="thm-5.1/second-moments",
            place="Theorem 5.1",
            title="The hard marginal has λ = 1",
            statement=r"The parities of a uniform point of $\{\pm 1\}^n$, as features, have $E[xx^T] = I$.",
            check=_parities,
            expected="tested",
            given=[IMPORTED],
        ),
        Claim.inequality(
            id="thm-5.1/random-labels",
            place="Theorem 5.1",
            title="On labels a or b that ignore x, any p errs by their variance: 0 only if a = b or q is 0 or 1",
            statement="q*(a - p)^2 + (1 - q)*(b - p)^2 >= q*(1 - q)*(a - b)^2",
            on={"q": "[0,1]", "a": "[0,1]", "b": "[0,1]"},
            premises=[IMPORTED],
        ),
        Claim.inequality(
            id="thm-5.1/rates",
            place="Theorem 5.1",
            title=r"$C \log^{1/5} d \le \log^{1/4} d$ once $\log d = (C + u)^{20}$",
            statement="C*(C + u)^4 <= (C + u)^5",
            on={"C": "(0,oo)", "u": "[0,oo)"},
            premises=[IMPORTED],
        ),
    ]
