"""Theorem 4.3 for small B and at λ = 1, the sign in its equation D.9, and Proposition A.2."""

from functools import partial

import verify
from proofs_checks.pointwise.evidence import refuted_by_family
from proofs_checks.pointwise.logistic import BINARY_LABEL, LOSS
from verify import Claim, Finding, Verdict

_PROOFS_BOUND = "2*log(4)*opt + 2*B*opt*(1 + 2*log(1/opt))"
_IMPROVED_BOUND = "log(4)*opt + B*opt*(1 + log(1/opt))"


def _small_norm_bound(seed: int) -> Verdict:
    """At x = 0 every w predicts σ(0), so that predictor has no regret and its error is opt."""
    error = "((abs(0 - sigmoid(0)) + abs(1 - sigmoid(0)))/2)"
    bound = f"C*B*{error}*log(1/{error}) + epsilon"
    on = {"C": "(0,oo)", "B": "(0,oo)", "epsilon": "(0,1/4]"}
    return refuted_by_family(
        "Let x = 0, let y be a fair coin, and let p = 1/2. Then the regret is 0 and err₁(p) = opt = 1/2, which exceeds "
        "the printed bound for every C once B ≤ 1/(2C) and ε ≤ 1/4.",
        family=verify.prove(f"{error} > {bound}", on=on, given="2*B*C <= 1", seed=seed),
        member=verify.prove(f"{error} <= {bound}", on=on | {"C": "[100,100]"}, seed=seed),
    )


def _theorem_4_3() -> list[Claim]:
    vacuity = partial(Claim.inequality, place="Theorem 4.3")
    return [
        Claim(
            id="thm-4.3/printed",
            place="Theorem 4.3",
            title="One constant for every $B > 0$",
            statement=r"There is a universal $C$ such that, for binary labels, a $(1,1)$-concentrated marginal and any "
            r"$B > 0$, regret at most $\varepsilon$ gives "
            r"$\mathrm{err}_1(p) \le C\,B\,\mathrm{opt}\,\ln(1/\mathrm{opt}) + \varepsilon$.",
            check=_small_norm_bound,
            expected="refuted",
            finding=Finding(
                kind="false statement",
                reading="We read the theorem with one constant $C$ for all $B > 0$. Its proof has a term "
                r"$2\ln 4\cdot\mathrm{opt}$ that does not shrink with $B$.",
                repair=r"Ask for $B \ge 1$, as Theorems 3.1 and 3.2 do. The proof then gives $C = 8 + 2/\ln 2$.",
                repaired_by="thm-4.3/repaired",
            ),
        ),
        Claim.inequality(
            id="thm-4.3/repaired",
            place="Theorem 4.3",
            title=r"For $B \ge 1$, the bound that the proof gives has the printed form",
            statement=f"{_PROOFS_BOUND} <= (8 + 2/log(2))*B*opt*log(1/opt)",
            on={"B": "[1,oo)", "opt": "(0,1/2]"},
            rests_on=["thm-4.3/proof", "thm-4.3/steps", "eq-d.9/repaired", "step-s17", "step-s21", "step-s22"],
        ),
        vacuity(
            id="thm-4.3/vacuous/floor",
            title="A small score leaves a large error on a binary label",
            statement="abs(y - sigmoid(t)) >= exp(-abs(t))/2",
            on={"y": "{0,1}", "t": "R"},
        ),
        vacuity(
            id="thm-4.3/vacuous/opt",
            title="So under $(1,1)$-concentration no score has a small error",
            statement="E[abs(y - sigmoid(t))] >= 1/(2*(1 + B))",
            on="B > 0",
            random=["y in {0,1}", "t in R"],
            given="P[abs(t) >= z] <= exp(-z/B) for all z >= 0",
            outline=["E[1 - exp(-abs(t))] <= B/(1 + B)", "by thm-4.3/vacuous/floor with y = y, t = t"],
            rests_on="thm-4.3/vacuous/floor",
        ),
        vacuity(
            id="thm-4.3/vacuous/bound",
            title=r"At $\lambda = 1$ the bounds are vacuous: the proof's exceeds $1$, and the improved one $1/2$",
            statement=f"{_PROOFS_BOUND} > 1 and {_IMPROVED_BOUND} > 1/2",
            on={"B": "(0,oo)", "opt": "(0,1/2]"},
            given=["opt >= 1/(2*(1 + B))"],
            rests_on="thm-4.3/vacuous/opt",
        ),
    ]


def _equation_d_9() -> list[Claim]:
    equation = partial(Claim.inequality, place="Equation D.9", on=BINARY_LABEL)
    return [
        equation(
            id="eq-d.9/printed",
            title=r"The sign of $\ln 2$",
            statement=f"abs(y - p) <= {LOSS} - log(2)",
            expected="refuted",
            finding=Finding(
                kind="typo",
                reading=r"We read D.9 as $\mathrm{err}_1(p) \le L_g(f'\circ p) - \ln 2$, with $g(0) = 0$ as in "
                "Definition 1.7, and check it on a distribution with a single point.",
                guessed=r"The minus before $\ln 2$. Our copy, which loses minus signs only, has no sign there.",
                repair=r"Write $+\ln 2$ in D.9 and in D.10. The two terms cancel, so the theorem is not affected.",
                repaired_by="eq-d.9/repaired",
            ),
        ),
        equation(
            id="eq-d.9/repaired",
            title=r"D.9 and D.10, with $+\ln 2$",
            statement=f"abs(y - p) <= {LOSS} + log(2) <= 2*abs(y - p)*log(1/(p*(1 - p)))",
        ),
    ]


def claims() -> list[Claim]:
    proposition_a_2 = Claim.inequality(
        id="prop-a.2",
        place="Proposition A.2",
        title="Absolute error is the chance that a prediction $z$ drawn from $p$ misses the label",
        statement="E[abs(y - p)] == P[z != y]",
        random=["y, z in {0,1}", "p in [0,1]"],
        given="E[z | y, p] == p",
        outline=["E[(1 - 2*y)*z] == E[(1 - 2*y)*p]", "P[z != y] == E[y + (1 - 2*y)*z]"],
    )
    return [*_theorem_4_3(), *_equation_d_9(), proposition_a_2]
