"""Theorems 3.2 and 3.1: calibration and multiaccuracy bound the regret, and the regret bounds the squared error."""

from proofs_checks.proofs.notation import (
    CALIBRATION,
    ERROR,
    EXAMPLES,
    IN_BALL,
    LINK,
    MATCHING_LOSS,
    MULTIACCURACY,
    SCORE,
    SECOND_MOMENT,
    WEIGHTS,
)
from verify import Claim

_BOUNDED_LINK = "abs(link(p)) <= R"
_TILT = (SCORE, ERROR, "K = B*sqrt(lambda)", "a = s/K")
_TILTED_REGRET = "E[tilted(link(p)) - tilted(t)] <= epsilon"
_SINGLE_INDEX = ("g'(link(p)) + a*link(p) == p", IN_BALL, SECOND_MOMENT, "err(g'(t)) <= opt + delta", "opt <= s^2")
_MAIN_BOUND = "(1 + s/K)*(4*K*s + 2*epsilon) + 2*(1 + K/s)*delta"
_DISTANCE = "E[(y - u(t))^2 + (p - E[y | p])^2]"
_TURN = "2*(u(t) - u(E[t | p])) - (t - E[t | p])"
_SPREAD = f"E[({_TURN})^2 + E[t | p]^2]"
_CROSS = f"E[(y - u(t))*({_TURN}) + (p - E[y | p])*E[t | p]]"


def claims() -> list[Claim]:
    return [
        Claim.inequality(
            id="thm-3.2/linear",
            place="Theorem 3.2",
            title="Multiaccuracy bounds the residual's correlation with every score",
            statement="E[(y - p)*t] <= B*MA",
            on="B >= 0",
            random=EXAMPLES,
            vectors=WEIGHTS,
            let=[SCORE, MULTIACCURACY],
            given=IN_BALL,
            outline=["E[(y - p)*t] == dot(w, E[x*(y - p)])", "dot(w, E[x*(y - p)]) <= norm(w)*MA"],
        ),
        Claim.inequality(
            id="thm-3.2/proof",
            place="Theorem 3.2",
            title="The regret of any predictor, for every non-decreasing activation and w",
            statement="E[loss(link(p)) - loss(t)] <= R*CE + B*MA",
            on="R, B >= 0",
            random=EXAMPLES,
            vectors=WEIGHTS,
            functions=["g: convex", "link"],
            let=[SCORE, MATCHING_LOSS, CALIBRATION, MULTIACCURACY],
            given=[LINK, _BOUNDED_LINK, IN_BALL],
            outline=[
                "loss(link(p)) - loss(t) <= (p - y)*(link(p) - t)",
                "E[(p - y)*link(p)] <= R*CE",
                "by thm-3.2/linear",
            ],
            rests_on="thm-3.2/linear",
            controls={"The link is not bounded": {"given": [LINK, IN_BALL]}},
        ),
        Claim.inequality(
            id="thm-3.1/regret",
            place="Theorem 3.1",
            title=r"From the regret of the activation $g'(z) + az$",
            statement=f"err(p) <= {_MAIN_BOUND}",
            on=["B, lambda, s > 0", "opt, delta, epsilon >= 0"],
            random=EXAMPLES,
            vectors=WEIGHTS,
            functions=["g: convex, smooth(1)", "link"],
            let=[*_TILT, "tilted(z) = g(z) + a*z^2/2 - y*z"],
            given=[*_SINGLE_INDEX, _TILTED_REGRET],
            outline=[
                "E[t^2] <= K^2",
                "E[(g'(t) - (g'(t) + a*t))^2] == a^2*E[t^2]",
                "by lemma-3.3/proof with g(z) = g(z) + a*z^2/2, g'(z) = g'(z) + a*z, u(z) = g'(z), "
                "alpha = a, beta = 1 + a",
            ],
            rests_on="lemma-3.3/proof",
        ),
        Claim.inequality(
            id="thm-3.1/proof",
            place="Theorem 3.1",
            title=r"For every distribution, single-index model, $s \ge \sqrt{\mathrm{opt}}$ and $\delta$-optimal $w$",
            statement=f"err(p) <= {_MAIN_BOUND}",
            on=["B, lambda, s > 0", "opt, delta, epsilon, R >= 0"],
            random=EXAMPLES,
            vectors=WEIGHTS,
            functions=["g: convex, smooth(1)", "link"],
            let=[*_TILT, CALIBRATION, MULTIACCURACY],
            given=[*_SINGLE_INDEX, _BOUNDED_LINK, "R*CE + B*MA <= epsilon"],
            outline=[
                "by thm-3.2/proof with g(z) = g(z) + a*z^2/2, g'(z) = g'(z) + a*z",
                "by thm-3.1/regret",
            ],
            rests_on=["thm-3.1/regret", "thm-3.2/proof"],
            controls={"The predictor is neither calibrated nor multiaccurate": {"given": _SINGLE_INDEX}},
        ),
        Claim.inequality(
            id="sharper/squared-error/proof",
            place="Theorem 3.1",
            title="The constant 1, for every predictor and single-index model",
            statement="err(p) <= rho2 + sqrt(E[t^2]*rho2) + B*MA",
            on="B >= 0",
            random=EXAMPLES,
            vectors=WEIGHTS,
            functions="u: increasing, lipschitz(1)",
            let=[SCORE, ERROR, MULTIACCURACY, "rho2 = err(u(t)) + E[(p - E[y | p])^2]"],
            given=IN_BALL,
            outline=[
                f"err(p) <= rho2 + {_CROSS} + E[(y - p)*t]",
                f"{_CROSS}^2 <= {_DISTANCE}*{_SPREAD}",
                f"{_DISTANCE} == rho2 and {_SPREAD} <= E[t^2]",
                f"{_CROSS} <= sqrt(E[t^2]*rho2)",
                "by thm-3.2/linear",
            ],
            rests_on="thm-3.2/linear",
            controls={"0.99 for 1": {"statement": "err(p) <= 0.99*rho2 + sqrt(E[t^2]*rho2) + B*MA"}},
        ),
    ]
