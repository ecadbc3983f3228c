"""The steps that hold for every Fenchel pair: g is the potential of the activation g′, and f′ is the link."""

from __future__ import annotations

from verify import Claim

_DIVERGENCE = "D(y, p) = f(y) - f(p) - (y - p)*f'(p)"


def claims() -> list[Claim]:
    return [
        Claim.inequality(
            id="step-s1",
            place="Step S1, in Definition 1.7",
            title="The supremum that defines f(r) is attained at u = f′(r), which is identity (1.1)",
            statement="r*t - g(t) <= r*u - g(u)",
            functions="g: convex",
            given="g'(u) == r",
        ),
        Claim.inequality(
            id="step-s2",
            place="Step S2, in Lemma 2.2",
            title="The gap of the matching loss is the Bregman divergence, with f from identity (1.1)",
            statement="loss(link(p)) - loss(link(y)) == f(y) - f(p) - (y - p)*link(p)",
            functions=["g", "link"],
            let=["loss(z) = g(z) - y*z", "f(r) = r*link(r) - g(link(r))"],
            rests_on="step-s1",
        ),
        Claim.inequality(
            id="step-s3",
            place="Step S3, in Theorems 2.1 and B.1",
            title="The squared error lies between 2αD and 2βD",
            statement="2*alpha*D(y, p) <= (y - p)^2 <= 2*beta*D(y, p)",
            on="alpha, beta > 0",
            functions="f: strongly_convex(1/beta), smooth(1/alpha)",
            let=_DIVERGENCE,
        ),
        Claim.inequality(
            id="step-s9",
            place="Step S9, in Theorem 3.2",
            title="Under the label p, the score u = f′(p) has the least matching loss",
            statement="g(u) - p*u <= g(t) - p*t",
            functions="g: convex",
            given="g'(u) == p",
        ),
        Claim.inequality(
            id="step-s13/low",
            place="Step S13, in Theorem C.3",
            title="The cost of raising r to the lower cut q",
            statement="D(r, q) <= q*(f'(q) - f'(r))",
            on=["r in (0,1)", "q in [r,1]"],
            functions="f: convex",
            let=_DIVERGENCE,
        ),
        Claim.inequality(
            id="step-s13/high",
            place="Step S13, in Theorem C.3",
            title="The cost of lowering r to the upper cut q",
            statement="D(r, q) <= (1 - q)*(f'(r) - f'(q))",
            on=["r in (0,1)", "q in [0,r]"],
            functions="f: convex",
            let=_DIVERGENCE,
        ),
    ]
