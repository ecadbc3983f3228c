"""Which of the paper's results apply to an activation, with its numbers filled in."""

from __future__ import annotations

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from typing import Any, NamedTuple

from verify import Bracket, Verdict

_KAPPA = "1/1000"


class Application(NamedTuple):
    id: str
    place: str
    applies: bool | None
    text: str


Answer = tuple[bool | None, str]


def applications(a: Any) -> list[Application]:
    """For whatever `Activation`, `Activation.from_link` or `Activation.family` returns."""
    whole = a.on_the_whole_line()
    results = (
        ("lemma-2.2/lower", "Lemma 2.2, lower", _lower, a),
        ("lemma-2.2/upper", "Lemma 2.2, upper", _upper, a),
        ("thm-2.1", "Theorem 2.1", _theorem_2_1, a),
        ("thm-b.1", "Theorem B.1", _theorem_b_1, a),
        ("thm-3.1", "Theorem 3.1", _theorem_3_1, whole),
        ("thm-3.2", "Theorem 3.2", _theorem_3_2, whole),
        ("thm-c.3", "Theorem C.3", _theorem_c_3, whole),
    )
    objection = _unmet(a, "continuous", "continuous") or _unmet(a, "monotone", "non-decreasing")
    return [Application(id, place, *(objection or answer(subject))) for id, place, answer, subject in results]


def _unmet(a: Any, condition: str, words: str) -> Answer | None:
    status = a.conditions[condition].status
    if status == "proved":
        return None
    subject = "some member" if a.parameters else "the activation"
    return (False, f"{subject} is not {words}") if status == "refuted" else (None, f"it was not shown to be {words}")


def _short(number: Bracket, outer: str = "hi") -> str:
    """The closed form if it is short or is a formula in parameters, and otherwise six digits on the safe side."""
    if number.exact and (len(number.exact) <= 16 or not math.isclose(float(number.lo), float(number.hi))):
        return number.exact
    if getattr(number, outer) == "inf":
        return "each member's own"
    rounding = ROUND_CEILING if outer == "hi" else ROUND_FLOOR
    return f"{Context(prec=6, rounding=rounding).create_decimal(getattr(number, outer)):g}"


def _factor(number: Bracket, outer: str = "hi") -> str:
    shown = _short(number, outer)
    return "" if shown == "1" else f"({shown})·" if any(sign in shown for sign in " /") else f"{shown}·"


def _is_finite(number: Bracket) -> bool | None:
    return False if number.lo == "inf" else True if number.exact or number.hi != "inf" else None


def _within(a: Any) -> str:
    return f", for labels and predictions that scores in {a.on} reach" if a.on else ""


def _proviso(a: Any) -> str:
    return "".join(f". {note.rstrip('.')}" for note in a.distortion["upper"].notes)


def _failure(verdict: Verdict) -> Answer | None:
    reason = verdict.summary[0].lower() + verdict.summary[1:].rstrip(".")
    return None if verdict.status == "proved" else (False if verdict.status == "inapplicable" else None, reason)


def _side(a: Any, side: str, relation: str, outer: str) -> Answer:
    if failure := _failure(a.distortion[side]):
        return failure
    constant = getattr(a.constants, f"divergence_{side}")
    if a.parameters and not constant.exact and getattr(constant, outer) in ("0", "inf"):
        return True, a.distortion[side].reading + _within(a)
    return True, f"D(y,p) {relation} {_factor(constant, outer)}(y − p)²{_within(a)}"


def _lower(a: Any) -> Answer:
    return _side(a, "lower", "≥", "lo")


def _upper(a: Any) -> Answer:
    applies, text = _side(a, "upper", "≤", "hi")
    return applies, text + _proviso(a)


def _both_sides(a: Any) -> Answer | None:
    return _failure(a.distortion["lower"]) or _failure(a.distortion["upper"])


def _theorem_2_1(a: Any) -> Answer:
    if a.alpha.hi == "0":
        return False, "the activation is not bi-Lipschitz: its smallest slope is 0" + "; try --on" * (not a.on)
    if failure := _both_sides(a):
        return failure
    if not _is_finite(a.constants.ratio):
        return None, "the smallest slope was not shown to be positive" + " for every member" * bool(a.parameters)
    bound = f"err₂ ≤ {_factor(a.constants.ratio)}opt + 2βε with β = {_short(a.lipschitz)}"
    scores = f", if every w·x is in {a.on}{_within(a).replace(', for', ' and for')}{_proviso(a)}"
    return True, bound + scores * bool(a.on)


def _theorem_b_1(a: Any) -> Answer:
    if failure := _both_sides(a) or (None if a.on else _unmet(a, "range", "onto (0,1)")):
        return failure
    slopes = f"β = {_short(a.lipschitz)} and 1/α = {_short(a.constants.link_lipschitz)}"
    return True, f"err₂ ≤ (β/α)·min over H of err₂ + 2βε, with the link's {slopes}{_within(a)}{_proviso(a)}"


def _theorem_3_1(a: Any) -> Answer:
    if (failure := _unmet(a, "lipschitz", "1-Lipschitz")) is None:
        return True, "err₂ ≤ (1 + s/K)(4Ks + 2ε) with K = B√λ and s = max(√opt, ε)"
    if failure[0] is False and _is_finite(a.lipschitz):
        return False, f"{failure[1]}; rescaled by β = {_short(a.lipschitz)}, it gives the bound with K = βB√λ"
    return failure


def _lipschitz_onto(a: Any) -> Answer | None:
    if not (finite := _is_finite(a.lipschitz)):
        return finite, "the activation is not Lipschitz" if finite is False else "its largest slope was not found"
    return _unmet(a, "range", "onto (0,1)")


def _at_least_one(number: Bracket) -> str:
    return "1" if float(number.hi) <= 1 else _short(number) if float(number.lo) >= 1 else f"max(1, {_short(number)})"


def _theorem_3_2(a: Any) -> Answer:
    if failure := _lipschitz_onto(a):
        return failure
    if not (finite := _is_finite(a.link_bound)):
        return finite, "the link is unbounded on [0,1]" if finite is False else "no bound on the link was found"
    numbers = f"L = {_at_least_one(a.lipschitz)} and R = {_at_least_one(a.link_bound)}"
    return True, f"regret ≤ ε with {numbers}, once Algorithm 1's tests are rescaled to ε/(3R)"


def _theorem_c_3(a: Any) -> Answer:
    if failure := _lipschitz_onto(a):
        return failure
    lipschitz = f"L = {_at_least_one(a.lipschitz)}"
    if _is_finite(a.link_bound):
        return True, f"regret ≤ ε with {lipschitz}, R = {_at_least_one(a.link_bound)} and γ = 0"
    # No unbounded link meets Definition C.1 as printed. The repair needs κ·|f′(κ)| → 0, which a finite f(0) gives.
    finite = [_conjugate_is_finite(a, label) for label in (0, 1)]
    if False in finite:
        return False, f"the link grows too fast: f({finite.index(False)}) = ∞, so that label has infinite regret"
    if None in finite:
        return None, "it is not known whether f is finite at 0 and at 1"
    text = (
        f"only as repaired, since the link is unbounded: clip p to [κ, 1 − κ], with {lipschitz} and R = max |f′| there"
    )
    if a.parameters:
        return True, text
    size = max(abs(float(a.enclose.link(level))) for level in (_KAPPA, f"1 - {_KAPPA}"))
    return True, f"{text} (R ≈ {size:.4g} at κ = {_KAPPA})"


def _conjugate_is_finite(a: Any, label: int) -> bool | None:
    if not a.parameters:
        finite: bool | None = a.enclose.conjugate_is_finite(label)
        return finite
    if a.conjugate is None:
        return None
    value = a.conjugate.subs("r", label)
    return (
        False
        if value == math.inf
        else None
        if value.is_Piecewise or value.is_finite is False or str(value) == "nan"
        else True
    )
