"""Theorems 4.1 and 4.3: the logistic loss bounds the error where the score is small, and its tail pays for the rest."""

from proofs_checks.proofs.notation import ERROR, SCORE, WEIGHTS
from verify import Claim

_REGRET = "E[kl(y, p) - kl(y, sigmoid(t))] <= epsilon"
"""A difference of logistic losses is the difference of these divergences."""
_SQUARED = ("err(sigmoid(t)) <= opt", "opt <= lambda", _REGRET)
_GAUSSIAN_TAIL = "P[abs(t) >= z] <= lambda*exp(-z^2/B^2) for all z >= 0"
_SQUARED_BOUND = "err(p) <= 4*log(2)*opt*exp(B^2 + r) + epsilon/2"
_ABSOLUTE = ("E[abs(y - sigmoid(t))] <= opt", "P[abs(t) >= z] <= exp(-z/B) for all z >= 0", _REGRET)


def claims() -> list[Claim]:
    return [
        Claim.inequality(
            id="thm-4.1/pinsker",
            place="Theorem 4.1",
            title="Lemma 4.2 from below, with the constant 2",
            statement="2*(y - p)^2 <= kl(y, p)",
            on=["y in [0,1]", "p in (0,1)"],
        ),
        Claim.inequality(
            id="thm-4.1/upper",
            place="Theorem 4.1",
            title=r"Lemma 4.2 from above, with the constant $2\ln 2$",
            statement="kl(y, p) <= log(4)*(y - p)^2/min(p, 1 - p)",
            on=["y in [0,1]", "p in (0,1)"],
        ),
        Claim.inequality(
            id="thm-4.1/score",
            place="Theorem 4.1",
            title="The same, in terms of the score",
            statement="kl(y, sigmoid(t)) <= 4*log(2)*exp(abs(t))*(y - sigmoid(t))^2",
            on=["y in [0,1]", "t in R"],
            outline=[
                "by thm-4.1/upper with p = sigmoid(t)",
                "by sharper/lemma-4.2/score",
            ],
            rests_on=["thm-4.1/upper", "sharper/lemma-4.2/score"],
        ),
        Claim.inequality(
            id="thm-4.1/tail",
            place="Theorem 4.1",
            title="Beyond the radius r, a Gaussian tail is below an exponential one",
            statement="exp(-z^2/B^2) <= exp(-r^2/B^2)*exp(B^2 + 2*(r - z))",
            on=["B > 0", "r >= 0", "z in [r,oo)"],
        ),
        Claim.inequality(
            id="thm-4.1/radius",
            place="Theorem 4.1",
            title="For any radius r beyond which the score has mass at most opt",
            statement=_SQUARED_BOUND,
            on=["B, lambda, opt > 0", "r >= 0", "epsilon in R"],
            random=["t in R", "y in [0,1]", "p in (0,1)"],
            let=[ERROR, "excess = max(exp(abs(t)) - exp(r), 0)"],
            given=[_GAUSSIAN_TAIL, "lambda*exp(-r^2/B^2) <= opt", "err(sigmoid(t)) <= opt", _REGRET],
            outline=[
                "P[abs(t) >= z] <= opt*exp(B^2 + 2*(r - z)) by thm-4.1/tail with z = z for all z >= r",
                "E[excess] <= opt*exp(B^2 + r)",
                "by thm-4.1/score with y = y, t = t",
                "exp(abs(t))*(y - sigmoid(t))^2 <= exp(r)*(y - sigmoid(t))^2 + excess",
                "by thm-4.1/pinsker with y = y, p = p",
                "2*err(p) <= epsilon + 4*log(2)*(exp(r)*err(sigmoid(t)) + E[excess])",
            ],
            rests_on=["thm-4.1/pinsker", "thm-4.1/score", "thm-4.1/tail"],
        ),
        Claim.inequality(
            id="thm-4.1/proof",
            place="Theorem 4.1",
            title=r"With $C = 4\ln 2$, for every concentrated marginal, and every opt $> 0$ that bounds some error",
            statement=_SQUARED_BOUND,
            on=["B, lambda, opt > 0", "epsilon in R"],
            random=["x in R^d", "y in [0,1]", "p in (0,1)"],
            vectors=WEIGHTS,
            let=[SCORE, ERROR, "r = B*sqrt(log(lambda/opt))"],
            given=[_GAUSSIAN_TAIL, *_SQUARED],
            outline="by thm-4.1/radius with r = r, t = t",
            rests_on="thm-4.1/radius",
            controls={"The marginal is not concentrated": {"given": _SQUARED}},
        ),
        Claim.inequality(
            id="thm-4.3/split",
            place="Theorem 4.3",
            title="A weighted score is split at the radius r",
            statement="a*z <= a*r + max(z - r, 0)",
            on=["a in [0,1]", "z, r in R"],
        ),
        Claim.inequality(
            id="thm-4.3/radius",
            place="Theorem 4.3",
            title="For any radius r",
            statement="E[abs(y - p)] <= epsilon + (log(4) + r)*opt + B*exp(-r/B)",
            on=["B > 0", "r, opt >= 0", "epsilon in R"],
            random=["t in R", "y in {0,1}", "p in (0,1)"],
            let="excess = max(abs(t) - r, 0)",
            given=_ABSOLUTE,
            outline=[
                "E[excess] <= B*exp(-r/B)",
                "abs(y - p) <= kl(y, p)",
                "kl(y, sigmoid(t)) <= abs(y - sigmoid(t))*(log(4) + abs(t))",
                "abs(y - sigmoid(t))*abs(t) <= abs(y - sigmoid(t))*r + excess "
                "by thm-4.3/split with a = abs(y - sigmoid(t)), z = abs(t)",
                "E[abs(y - p)] <= epsilon + (log(4) + r)*E[abs(y - sigmoid(t))] + E[excess]",
            ],
            rests_on="thm-4.3/split",
        ),
        Claim.inequality(
            id="thm-4.3/proof",
            place="Theorem 4.3",
            title=r"For $B \ge 1$, with $C = 3 + 1/\ln 2$, and every opt $> 0$ that bounds some error",
            statement="E[abs(y - p)] <= (3 + 1/log(2))*B*opt*log(1/opt) + epsilon",
            on=["B >= 1", "opt in (0,1/2]", "epsilon in R"],
            random=["x in R^d", "y in {0,1}", "p in (0,1)"],
            vectors=WEIGHTS,
            let=SCORE,
            given=_ABSOLUTE,
            outline="by thm-4.3/radius with r = B*log(1/opt), t = t",
            rests_on="thm-4.3/radius",
            controls={"B may be small, as printed": {"on": ["B > 0", "opt in (0,1/2]", "epsilon in R"]}},
        ),
    ]
