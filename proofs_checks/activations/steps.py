"""The steps that concern a general pair. Values of g and f′ are free variables, tied by one mean value theorem."""

from __future__ import annotations

from verify import Claim

_CHORD = (
    r"For $g'$ continuous and non-decreasing, $g(t) - g(u) = m(t - u)$ with $m$ between $g'(u)$ and $g'(t)$. "
    r"Here $G$ stands for $g(u)$, and $u = f'({level})$."
)
_MEAN_LINK = (
    r"$D_f(r, q) = \int_q^r (f' - f'(q)) = (r - q)(m - f'(q))$, where $m$, the mean of $f'$, lies between "
    r"$u = f'(r)$ and $v = f'(q)$."
)


def claims() -> list[Claim]:
    return [
        Claim.inequality(
            id="step-s1",
            place="Step S1, in Definition 1.7",
            title="The supremum that defines f(r) is attained at u = f′(r), which is identity (1.1)",
            statement="r*t - (G + m*(t - u)) <= r*u - G",
            given=["(m - r)*(t - u) >= 0"],
            premises=[_CHORD.format(level="r")],
        ),
        Claim.inequality(
            id="step-s2",
            place="Step S2, in Lemma 2.2",
            title="The gap of the matching loss is the Bregman divergence",
            statement="(G - y*u) - (H - y*s) == (y*s - H) - (p*u - G) - (y - p)*u",
            premises=[r"Here $u = f'(p)$, $s = f'(y)$, $G = g(u)$ and $H = g(s)$, so that $f(p) = pu - G$."],
            rests_on=["step-s1"],
        ),
        Claim.inequality(
            id="step-s3",
            place="Step S3, in Theorems 2.1 and B.1",
            title="The squared error lies between 2αD and 2βD",
            statement="2*alpha*(m*(y - p)^2/2) <= (y - p)^2 <= 2*beta*(m*(y - p)^2/2)",
            on=["alpha > 0", "beta > 0", "m > 0"],
            given=["alpha*m <= 1", "beta*m >= 1"],
            premises=[
                r"$D_f(y,p) = \int_p^y (f' - f'(p)) = m(y - p)^2/2$, where $m$ is a weighted mean of difference "
                r"quotients of $f'$, which lie in $[1/\beta, 1/\alpha]$."
            ],
        ),
        Claim.inequality(
            id="step-s9",
            place="Step S9, in Theorem 3.2",
            title="Under the label p, the score f′(p) has the least matching loss",
            statement="G - p*u <= G + m*(t - u) - p*t",
            given=["(m - p)*(t - u) >= 0"],
            premises=[_CHORD.format(level="p")],
        ),
        Claim.inequality(
            id="step-s13/low",
            place="Step S13, in Theorem C.3",
            title="The cost of raising r to the lower cut q",
            statement="(r - q)*(m - v) <= q*(v - u)",
            on=["r in (0,1)", "q in (0,1]"],
            given=["r <= q", "u <= m", "m <= v"],
            premises=[_MEAN_LINK],
        ),
        Claim.inequality(
            id="step-s13/high",
            place="Step S13, in Theorem C.3",
            title="The cost of lowering r to the upper cut q",
            statement="(r - q)*(m - v) <= (1 - q)*(u - v)",
            on=["r in (0,1)", "q in [0,1)"],
            given=["q <= r", "v <= m", "m <= u"],
            premises=[_MEAN_LINK],
        ),
    ]
