"""Section 2 and Lemma 3.3: from the matching loss to squared error."""

from proofs_checks.proofs.notation import ERROR, EXAMPLES, LINK, MATCHING_LOSS, SCORE, WEIGHTS
from verify import Claim

_SLOPES = "alpha, beta > 0"
_LINK_CLASS = "f: strongly_convex(1/beta), smooth(1/alpha)"
"""f′ is [1/β, 1/α] bi-Lipschitz. A link on an interval extends to all of ℝ with the same bounds."""
_LOSS_AT_LINK = "loss(q) = (q*f'(q) - f(q)) - y*f'(q)"
"""ℓ(y, f′(q)), since g(f′(q)) = q·f′(q) − f(q) by (1.1)."""
_ACTIVATION_CLASS = "g: strongly_convex(alpha), smooth(beta)"
_REGRET = "E[loss(link(p)) - loss(t)] <= epsilon"


def claims() -> list[Claim]:
    return [
        Claim.inequality(
            id="lemma-2.2/proof",
            place="Lemma 2.2",
            title="For every Fenchel pair",
            statement="(y - p)^2/(2*beta) <= loss(p) - loss(y) == D <= (y - p)^2/(2*alpha)",
            on=[_SLOPES, "y, p in R"],
            functions=_LINK_CLASS,
            let=[_LOSS_AT_LINK, "D = f(y) - f(p) - (y - p)*f'(p)"],
            controls={"1.99β for 2β": {"statement": "(y - p)^2/(1.99*beta) <= D"}},
        ),
        Claim.inequality(
            id="lemma-2.2/smooth",
            place="Lemma 2.2",
            title="The lower bound alone, at y = g′(s) and p = g′(t), where g′ may be flat",
            statement="(g'(s) - g'(t))^2/(2*beta) <= g(t) - g(s) - g'(s)*(t - s)",
            on="beta > 0",
            functions="g: convex, smooth(beta)",
        ),
        Claim.inequality(
            id="lemma-2.2/steep",
            place="Lemma 2.2",
            title="The upper bound alone, where g′ may be as steep as it likes",
            statement="f(y) - f(p) - (y - p)*f'(p) <= (y - p)^2/(2*alpha)",
            on="alpha > 0",
            functions="f: convex, smooth(1/alpha)",
        ),
        Claim.inequality(
            id="thm-b.1/proof",
            place="Theorem B.1",
            title="For every distribution, link and rival h",
            statement="err(p) <= beta/alpha*err(h) + 2*beta*epsilon",
            on=[_SLOPES, "epsilon in R"],
            random="y, p, h in [0,1]",
            functions=_LINK_CLASS,
            let=[_LOSS_AT_LINK, ERROR],
            given="E[loss(p) - loss(h)] <= epsilon",
            outline=["by lemma-2.2/proof with y = y, p = p", "by lemma-2.2/proof with y = y, p = h"],
            rests_on="lemma-2.2/proof",
            controls={"βε for 2βε": {"statement": "err(p) <= beta/alpha*err(h) + beta*epsilon"}},
        ),
        Claim.inequality(
            id="thm-2.1/pointwise",
            place="Theorem 2.1",
            title="At one example, by way of the score one gradient step from s",
            statement="(y - g'(s))^2 <= beta/alpha*(y - g'(t))^2 + 2*beta*(loss(s) - loss(t))",
            on=[_SLOPES, "y, s, t in R"],
            functions=_ACTIVATION_CLASS,
            let=[MATCHING_LOSS, "r = s - (g'(s) - y)/beta"],
            outline=[
                "loss(r) <= loss(s) - (g'(s) - y)^2/(2*beta)",
                "loss(t) - (g'(t) - y)^2/(2*alpha) <= loss(r)",
            ],
        ),
        Claim.inequality(
            id="thm-2.1/proof",
            place="Theorem 2.1",
            title="For every distribution, bi-Lipschitz activation and w",
            statement="err(p) <= beta/alpha*err(g'(t)) + 2*beta*epsilon",
            on=[_SLOPES, "epsilon in R"],
            random=EXAMPLES,
            vectors=WEIGHTS,
            functions=[_ACTIVATION_CLASS, "link"],
            let=[SCORE, MATCHING_LOSS, ERROR],
            given=[LINK, _REGRET],
            outline="(y - p)^2 <= beta/alpha*(y - g'(t))^2 + 2*beta*(loss(link(p)) - loss(t)) "
            "by thm-2.1/pointwise with y = y, s = link(p), t = t",
            rests_on="thm-2.1/pointwise",
            controls={"The regret is not bounded": {"given": LINK}},
        ),
        Claim.inequality(
            id="lemma-3.3/proof",
            place="Lemma 3.3",
            title="For every activation u, with g′ the paper's bi-Lipschitz φ′",
            statement="err(p) <= 2*beta/alpha*(err(u(t)) + E[(u(t) - g'(t))^2]) + 2*beta*epsilon",
            on=[_SLOPES, "epsilon in R"],
            random=EXAMPLES,
            vectors=WEIGHTS,
            functions=[_ACTIVATION_CLASS, "link", "u"],
            let=[SCORE, MATCHING_LOSS, ERROR],
            given=[LINK, _REGRET],
            outline=["err(g'(t)) <= 2*err(u(t)) + 2*E[(u(t) - g'(t))^2]", "by thm-2.1/proof"],
            rests_on="thm-2.1/proof",
            controls={
                "No term for the distance from u to g′": {
                    "statement": "err(p) <= 2*beta/alpha*err(u(t)) + 2*beta*epsilon"
                }
            },
        ),
    ]
