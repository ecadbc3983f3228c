"""Definition C.1, of an (R,γ)-bounded link, and Proposition C.2."""

from functools import partial

import verify
from proofs_checks.pointwise.evidence import refuted_by_family
from verify import Claim, Finding, Verdict


def _logit_is_not_bounded(seed: int) -> Verdict:
    def tail(r: str) -> str:
        return f"r0*(logit(r0) - logit({r}))"

    on = {"r0": "(0,1)", "epsilon": "(0,oo)"}
    return refuted_by_family(
        "For every ε and every r₀ in (0,1), the point r = r₀·exp(−ε/r₀) breaks the condition r₀(u(r₀) − u(r)) ≤ ε. "
        "At r₀ = 0 or 1 the logit is infinite, which breaks the bound on its size.",
        family=verify.prove(f"{tail('r0*exp(-epsilon/r0)')} > epsilon", on=on, seed=seed),
        member=verify.prove(f"{tail('r')} <= 1/10", on={"r0": "[1/100,1/100]", "r": "(0,1/100]"}, seed=seed),
    )


def claims() -> list[Claim]:
    repaired = partial(Claim.inequality, place="Definition C.1")
    return [
        Claim(
            id="def-c.1/printed",
            place="Definition C.1",
            title="The logit, which the definition should cover",
            statement=r"For $u = \mathrm{logit}$ and every $\varepsilon > 0$ there is an $r_0$, with $u(r_0)$ finite, "
            r"such that $r_0\,(u(r_0) - u(r)) \le \varepsilon$ for all $r \le r_0$.",
            check=_logit_is_not_bounded,
            expected="refuted",
            finding=Finding(
                kind="gap",
                reading="The paper offers the sigmoid's link as an example of the definition. We read the tail "
                r"condition as $r_0\,(u(r_0) - u(r)) \le \varepsilon$ for all $r \le r_0$. "
                "No unbounded link meets it.",
                guessed=r"The minus in $\max(-u(r_0), u(r_1))$, on which the finding does not depend.",
                repair=r"Ask instead for $D_f(r, r_0) \le \varepsilon$ below $r_0$ and $D_f(r, r_1) \le \varepsilon$ "
                r"above $r_1$, which is all that the proof of Theorem C.3 uses. "
                r"The logit then has $r_0 = 1 - e^{-\varepsilon}$.",
                repaired_by="def-c.1/repaired",
            ),
        ),
        repaired(
            id="def-c.1/repaired",
            title=r"The logit meets the repaired conditions, with $\varepsilon = -\ln(1 - r_0)$ and $r_1 = 1 - r_0$",
            statement="kl(r, r0) <= -log(1 - r0) and kl(1 - r, 1 - r0) <= -log(1 - r0)",
            on={"r": "[0,1/2]", "r0": "(0,1/2]"},
            given=["r <= r0"],
            rests_on=["def-c.1/size"],
        ),
        repaired(
            id="def-c.1/size",
            title=r"There the logit is at most $R\,\varepsilon^{-\gamma}$, with $R = 1/(e\gamma)$",
            statement="-logit(1 - exp(-epsilon)) <= log(1/epsilon) <= epsilon^(-gamma)/(e*gamma)",
            on={"epsilon": "(0,oo)", "gamma": "(0,oo)"},
        ),
        Claim.inequality(
            id="prop-c.2",
            place="Proposition C.2",
            title="A link into $(-R, R)$ is $(R, 0)$-bounded: $r_0 = 0$ and $r_1 = 1$ leave no tails",
            statement="max(-u(0), u(1)) <= R",
            on="R > 0",
            functions="u",
            given="abs(u(r)) < R for all r in [0,1]",
        ),
    ]
