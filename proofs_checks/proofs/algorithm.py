"""Algorithm 1 on the population: each kind of step lowers the squared error, so there cannot be many of either."""

from proofs_checks.proofs.notation import ERROR, EXAMPLES
from verify import Claim

_GAIN = "gain(k) = inner[k]*epsilon^2/(16*B^2*lambda) + (1 - inner[k])*epsilon^2/(8*R^2)"
"""`inner[k]` is 1 if step k is an inner one, which is taken only while ‖v‖ > ε/(4B)."""
_COUNTS = "sum(inner[k], k, 1, n - 1) <= {}*B^2*lambda/epsilon^2 and sum(1 - inner[k], k, 1, n - 1) <= 8*R^2/epsilon^2"


def claims() -> list[Claim]:
    return [
        Claim.inequality(
            id="alg-1/inner-step",
            place="Algorithm 1",
            title="A step along the residual's correlation v gains ‖v‖²/λ",
            statement="err(clip(p + dot(v, x)/lambda, 0, 1)) <= err(p) - norm(v)^2/lambda",
            on="lambda > 0",
            random=EXAMPLES,
            let=[ERROR, "v = E[x*(y - p)]"],
            given="E[dot(v, x)^2] <= lambda*norm(v)^2",
            outline=[
                "E[(y - p)*dot(v, x)] == sum(v^2)",
                "(y - clip(p + dot(v, x)/lambda, 0, 1))^2 <= (y - p - dot(v, x)/lambda)^2",
                "err(clip(p + dot(v, x)/lambda, 0, 1)) <= err(p) - 2*E[(y - p)*dot(v, x)]/lambda "
                "+ E[dot(v, x)^2]/lambda^2",
            ],
            controls={"No bound on the second moment": {"given": ()}},
        ),
        Claim.inequality(
            id="alg-1/outer-step",
            place="Algorithm 1",
            title="Rounding p to q and recalibrating gains ε²/(8R²), unless q is calibrated",
            statement="err(E[y | q]) <= err(p) - epsilon^2/(8*R^2)",
            on=["epsilon, R > 0", "delta >= 0"],
            random="y, p, q in [0,1]",
            let=[ERROR, "CE = E[abs(E[y | q] - q)]"],
            given=["abs(p - q) <= delta/2", "delta <= epsilon^2/(8*R^2)", "CE >= epsilon/(2*R)"],
            outline=["err(q) <= err(p) + delta", "err(E[y | q]) <= err(q) - CE^2", "CE^2 >= epsilon^2/(4*R^2)"],
            controls={"Any grid": {"given": ["abs(p - q) <= delta/2", "CE >= epsilon/(2*R)"]}},
        ),
        Claim.inequality(
            id="alg-1/proof",
            place="Algorithm 1",
            title="So a run has at most 16B²λ/ε² inner steps, and 8R²/ε² outer ones",
            statement=_COUNTS.format(16),
            on="epsilon, B, lambda, R > 0",
            vectors=["err in [0,1]^n", "inner in {0,1}^n"],
            let=_GAIN,
            given="err[k+1] <= err[k] - gain(k) for all k in {1,...,n-1}",
            outline=[
                "sum(gain(k), k, 1, n - 1) <= 1",
                "sum(inner[k], k, 1, n - 1)*epsilon^2/(16*B^2*lambda) <= sum(gain(k), k, 1, n - 1)",
                "sum(1 - inner[k], k, 1, n - 1)*epsilon^2/(8*R^2) <= sum(gain(k), k, 1, n - 1)",
            ],
            rests_on=["alg-1/inner-step", "alg-1/outer-step"],
            controls={"15 for 16": {"statement": _COUNTS.format(15)}},
        ),
    ]
