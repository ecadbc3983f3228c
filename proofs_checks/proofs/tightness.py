"""Distributions on which the bounds are attained. Each statement spells out its instance for the kernel."""

from verify import Claim


def claims() -> list[Claim]:
    return [
        Claim.inequality(
            id="sharper/squared-error-tight",
            place="Theorem 3.1",
            title=r"On four atoms, $\mathrm{CE} = \mathrm{MA} = 0$ and the error is $0.9999$ of "
            r"$\mathrm{opt} + K\sqrt{\mathrm{opt}}$, with opt at most the error of $u$",
            statement="(y1 + y2)/2 == p12 and (y3 + y4)/2 == p34 "
            "and mean(-(y1 - p12), y2 - p12, 3/2*(y3 - p34), 2*(y4 - p34)) == 0 "
            "and err(p12, p12, p34, p34) >= 0.9999*(opt + K*sqrt(opt)) > 0",
            let=[
                "q = 1/10^5",
                "mean(a, b, c, d) = ((1 - q)*(a + b) + q*(c + d))/2",
                "y1 = 1/4 + q/(16*(1 - q))",
                "y2 = 1/4 - q/(16*(1 - q))",
                "y3 = 1/4",
                "y4 = 3/4",
                "p12 = 1/4",
                "p34 = 1/2",
                "err(a, b, c, d) = mean((y1 - a)^2, (y2 - b)^2, (y3 - c)^2, (y4 - d)^2)",
                "u(x) = clip(x - 5/4, 1/4, 3/4)",
                "opt = err(u(-1), u(1), u(3/2), u(2))",
                "K = sqrt(mean((-1)^2, 1^2, (3/2)^2, 2^2))",
            ],
        ),
        Claim.inequality(
            id="sharper/thm-2.1-tight",
            place="Theorem 2.1",
            title="β/α = 4 is attained at x = 0, y = 1/4, by p = g′(3/2), which has no regret",
            statement="loss(3/2) <= loss(0) and (y - a(3/2))^2 == 4*(y - a(0))^2 > 0",
            let=["y = 1/4", "a(t) = max(t/4, t - 3/4)", "loss(z) = integral(a(t), t, 0, z) - y*z"],
        ),
        Claim.inequality(
            id="sharper/minimiser-tight",
            place="Theorem 2.1",
            title="On two atoms, the matching loss is stationary at w = 1/4, whose error attains (α + β)²/(4αβ)",
            statement="slope(1/4) == 0 and err(1/4) >= (1/4 + 1)^2/(4*(1/4)*1)*err(0.19) > 0",
            let=[
                "a(t) = 1/2 + max(t, t/4)",
                "slope(w) = ((a(w) - 0.65) - 2*(a(-2*w) - 0.325))/2",
                "err(w) = ((a(w) - 0.65)^2 + (a(-2*w) - 0.325)^2)/2",
            ],
        ),
    ]
