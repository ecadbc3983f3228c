"""The theorems' bounds with every constant explicit. K = B√λ, and each bound is its limit at opt = 0."""

import math

LN4 = math.log(4)


def theorem_2_1(opt: float, *, alpha: float, beta: float, epsilon: float) -> float:
    return beta / alpha * opt + 2 * beta * epsilon


def lemma_3_3(opt: float, *, distance: float, alpha: float, beta: float, epsilon: float) -> float:
    """`distance` is E(g′(w*·x) − φ′(w*·x))²."""
    return theorem_2_1(2 * (opt + distance), alpha=alpha, beta=beta, epsilon=epsilon)


def tilt(opt: float, *, K: float, epsilon: float) -> float:
    """The slope a that the proof of Theorem 3.1 adds to the best activation, to make it bi-Lipschitz."""
    return max(math.sqrt(opt), epsilon) / K


def theorem_3_1(opt: float, *, K: float, epsilon: float) -> float:
    a = tilt(opt, K=K, epsilon=epsilon)
    return (1 + a) * (4 * K**2 * a + 2 * epsilon)


def squared_error_certificate(opt: float, *, K: float, B: float, calibration: float, accuracy: float) -> float:
    """ρ² + Kρ + B·MA, where ρ² = opt + CE₂²; `calibration` is CE₂²."""
    rho = math.sqrt(opt + calibration)
    return rho**2 + K * rho + B * accuracy


def inflated(opt: float, *, B: float, lam: float) -> float:
    """opt·exp(B√ln(λ/opt)), which peaks at opt = λ·exp(−B²/4)."""
    return opt and _exp(math.log(opt) + B * math.sqrt(max(math.log(lam) - math.log(opt), 0)))


def tail_integral(B: float) -> float:
    """I(B), the integral of exp(u − u²/B²) over u ≥ 0."""
    return B * math.sqrt(math.pi) / 2 * _exp(B**2 / 4) * (1 + math.erf(B / 2))


def theorem_4_1(opt: float, *, B: float, lam: float, epsilon: float) -> float:
    return (opt and 8 * inflated(opt, B=B, lam=lam) * (2 + tail_integral(B))) + 2 * epsilon


def sharper_4_1(opt: float, *, B: float, lam: float, epsilon: float) -> float:
    return (opt and LN4 * inflated(opt, B=B, lam=lam) * (1 + tail_integral(B))) + epsilon / 2


def theorem_4_3(opt: float, *, B: float, lam: float, epsilon: float) -> float:
    """It peaks at opt = λ·exp(ln 4/(2B) − 1/2)."""
    return (opt and 2 * opt * (LN4 + B * (1 + 2 * (math.log(lam) - math.log(opt))))) + epsilon


def sharper_4_3(opt: float, *, B: float, lam: float, epsilon: float) -> float:
    """It peaks beyond opt = λ."""
    return (opt and opt * (LN4 + B * (1 + math.log(lam) - math.log(opt)))) + epsilon


def _exp(power: float) -> float:
    return math.exp(power) if power < 709 else math.inf
