"""Generated activations, families, links and ranges, held against mpmath. An answer may be open, but never wrong.

A long run: OMNIVERIFY_TRIALS=200 pytest tests/activation/test_differential.py
"""

import os
import random
from fractions import Fraction
from functools import cache
from itertools import pairwise

import mpmath
import pytest
import sympy

from verify import Activation, InputError

TRIALS = int(os.environ.get("OMNIVERIFY_TRIALS", 2))
MP = mpmath.mp.clone()
MP.dps = 120
NOISE = MP.mpf(10) ** -45
FUNCTIONS = {
    **{name: getattr(MP, name) for name in ("exp", "log", "sin", "tan", "tanh", "atan", "sqrt", "sign", "sigmoid")},
    "abs": abs,
    "min": min,
    "max": max,
    "relu": lambda x: max(x, MP.zero),
    "clip": lambda x, lo, hi: min(max(x, lo), hi),
    "step": lambda x: MP.mpf(x >= 0),
    "softplus": lambda x: MP.log1p(MP.exp(x)),
    "elu": lambda x, a: x if x > 0 else a * MP.expm1(x),
    "leaky_relu": lambda x, a: x if x > 0 else a * x,
    "softshrink": lambda x, a: MP.sign(x) * max(abs(x) - a, 0),
}
SHAPES = [
    *("X", "sigmoid(X)", "tanh(X)", "softplus(X)", "atan(X)", "X**3", "X/(1 + abs(X))", "X*sqrt(1 + X**2)"),
    *("relu(X)", "elu(X, 1)", "softshrink(X, 1)", "relu(X)**2", "step(X)", "sign(X)/2 + X", "abs(abs(X) - 1)"),
    *("X/2 + abs(sin(X))/4", "X/2 + relu(relu(sin(X)))/4", "X*sigmoid(X)", "max(X/2, tanh(X))", "X - abs(X)/2"),
]
WRAPPERS = ["F", "F", "clip(F, 0, 1)", "min(1, F)", "relu(F)", "F/2 + 1/4", "F + relu(X - 2)/2", "max(F, X/4)"]
FAMILIES = [
    *("leaky_relu(X, a)", "elu(X, a)", "sigmoid(a*X)", "clip(a*X, 0, 1)", "softshrink(X, a)", "a*X", "max(a*X, X)"),
    *("a*X + (1 - a)*tanh(X)", "sqrt(a**2)*X", "relu(X) + a*step(X)", "min(X, a)", "a*sigmoid(X) + (1 - a)*relu(X)"),
]
LINKS = [
    ("log(r) + K*r", 0, MP.inf),
    ("r + K*tan(r/2)", -MP.pi, MP.pi),
    ("log(r/(1 - r)) + K*r", 0, 1),
    ("K*r + r**3 + r**5", -MP.inf, MP.inf),
    ("K*r + log(r) - log(30 - r)", 0, 30),
    ("sqrt(r) + K*r**2", 0, MP.inf),
    ("K*r - 1/r - 1/(r - 3)", 0, 3),
    ("max(r, 2*r) + K*tanh(r)", -MP.inf, MP.inf),
    ("K*r - sqrt(4 - r) + step(r - 1)", -MP.inf, 4),
]


def value(term, at):
    """A SymPy tree in mpmath. The toolkit has no part in it."""
    if term.is_Symbol or term.is_Rational:
        return at[term.name] if term.is_Symbol else MP.mpf(term.p) / term.q
    args = [value(arg, at) for arg in term.args]
    if term.is_Add or term.is_Mul or term.is_Pow:
        return MP.fsum(args) if term.is_Add else MP.fprod(args) if term.is_Mul else MP.power(*args)
    return FUNCTIONS[term.func.__name__.lower()](*args)


def reference(formula, variable="t", **values):
    names = {name: sympy.Function(name) for name in FUNCTIONS}
    term = sympy.parse_expr(formula, names)
    return lambda x: value(term, {variable: x, **{name: number(each) for name, each in values.items()}})


def number(x):
    x = Fraction(x)
    return MP.mpf(x.numerator) / x.denominator


def holds(bracket, x, slack=NOISE):
    lo, hi = MP.mpf(bracket.lo), MP.mpf(bracket.hi)
    return lo - slack * (1 + abs(x)) <= x <= hi + slack * (1 + abs(x))


class Curve:
    """The graph of an activation, x ↦ (score, level), sampled densely near a centre and sparsely far from it."""

    def __init__(self, point, centre, lo=-MP.inf, hi=MP.inf, closed=(False, False)):
        near = [centre + MP.mpf(k) / 16 for k in range(-200, 201)]
        far = [centre + way * MP.mpf(2) ** k for k in range(4, 26) for way in (-1, 1)]
        inside = [end + way * MP.mpf(2) ** -k for end, way in ((lo, 1), (hi, -1)) for k in range(1, 60, 3)]
        ends = [end for end, is_closed in zip((lo, hi), closed, strict=True) if is_closed]
        self.point, self.xs = cache(point), sorted({x for x in near + far + inside if lo < x < hi} | set(ends))
        self.points = list(map(point, self.xs))
        self.levels = [level for _, level in self.points]

    def slope(self, x, y):
        (s, a), (t, b) = self.point(x), self.point(y)
        return (b - a) / (t - s)

    def extreme(self, side, where=lambda level: True):
        """The steepest chord that way: the search closes in on the best cells of the sample."""
        cells = [
            (side * (b - a) / (t - s), x, y)
            for (x, y), ((s, a), (t, b)) in zip(pairwise(self.xs), pairwise(self.points), strict=True)
            if where(a) and where(b)
        ]
        best = max((slope for slope, _, _ in cells), default=None)
        for _, x, y in sorted(cells)[-8:]:
            for _ in range(24):
                xs = MP.linspace(max(2 * x - y, self.xs[0]), min(2 * y - x, self.xs[-1]), 7)
                pairs = [ends for ends in pairwise(xs) if all(where(self.point(z)[1]) for z in ends)]
                slope, x, y = max([(side * self.slope(*ends), *ends) for ends in pairs], default=(best, x, y))
            best = max(best, slope)
        return None if best is None else side * best


def check_extreme(bracket, found, side, is_family):
    """No chord is beyond the outer end, and some chord comes near the inner end."""
    inner, outer = (MP.mpf(end) for end in (bracket.lo, bracket.hi)[::side])
    assert side * (found - outer) <= 1e-25 * (1 + abs(found)), (bracket, found)
    if side * inner == MP.inf:
        assert side * found > 1000, (bracket, found)
    elif not is_family or MP.isfinite(inner):
        assert side * (inner - found) <= 0.05 * (1 + abs(found)), (bracket, found)


def check_conditions(a, whole):
    least, most = whole.extreme(-1), whole.extreme(1)
    seen = {
        "continuous": all(side * whole.extreme(side, lambda level: abs(level) < 1e4) < 1e6 for side in (-1, 1)),
        "monotone": least >= -NOISE,
        "lipschitz": max(most, -least) <= 1 + 1e-25,
        "range": min(whole.levels) < 0.001 and max(whole.levels) > 0.999,
    }
    for name, verdict in a.conditions.items():
        assert verdict.status != "proved" or seen[name], name


def check_witnesses(a, formula):
    for name in ("monotone", "lipschitz"):
        if witness := a.conditions[name].witness:
            f = reference(formula, **{parameter: witness[parameter] for parameter in a.parameters})
            s, t = number(witness["t1"]), number(witness["t2"])
            assert (s < t and f(s) > f(t)) if name == "monotone" else abs(f(t) - f(s)) > abs(t - s)


def check_constants(constants, part, is_family=False):
    least, most = part.extreme(-1), part.extreme(1)
    check_extreme(constants.alpha, least, -1, is_family)
    check_extreme(constants.largest_slope, most, 1, is_family)
    check_extreme(constants.lipschitz, max(most, -least), 1, is_family)
    for (r, a), (s, b), (t, c) in zip(part.points, part.points[1:], part.points[2:], strict=False):
        bend = 2 * ((c - b) / (t - s) - (b - a) / (s - r)) / (t - r)
        assert abs(bend) <= MP.mpf(constants.smoothness.hi) + 1e-20
    bottom, top = min(part.levels), max(part.levels)
    if constants.range:
        check_extreme(constants.range[0], bottom, -1, is_family)
        check_extreme(constants.range[1], top, 1, is_family)
    rising = part.extreme(-1, lambda level: bottom < level < top)
    if constants.link_lipschitz and rising is not None and most < 1e5:
        check_extreme(constants.link_lipschitz, 1 / max(rising, NOISE), 1, is_family)


def check_link(a, whole, rng):
    """Near and far, a score is within the link of its own level, and the closed form inverts the activation."""
    for score, level in rng.sample(whole.points, 4):
        r = Fraction(MP.nstr(level, 25)) if 1e-9 < abs(level) < 1e30 else Fraction(0)
        lo, hi = a.enclose.link_interval(r)
        for t, height in whole.points:
            assert not (height < number(r) - NOISE and t > MP.mpf(lo.hi) + NOISE), (r, lo, t)
            assert not (height > number(r) + NOISE and t < MP.mpf(hi.lo) - NOISE), (r, hi, t)
            assert height != number(r) or not MP.isfinite(MP.mpf(lo.hi)) or MP.mpf(lo.lo) - 1e-20 <= t, (r, lo, t)
        if a.link is not None and MP.isfinite(MP.mpf(lo.lo) - MP.mpf(hi.hi)):
            closed = a.link.subs("r", sympy.Rational(r)).evalf(40)
            assert closed.is_real and holds(a.enclose.link(r), MP.mpf(str(closed)), 1e-20), (r, score, closed)


def scores(rng, centre):
    """A range near the centre, often with an end exactly at a kink."""
    lo = centre + rng.choice([-3, -1, 0, 0, Fraction(1, 2), 2])
    hi, closed = lo + rng.choice([1, 1, 3, 5]), (rng.random() < 0.7, rng.random() < 0.7)
    return f"{'(['[closed[0]]}{lo},{hi}{')]'[closed[1]]}", (number(lo), number(hi), closed)


def placed(template, rng):
    centre = rng.choice([0, 0, Fraction(1, 2), 30, -1000])
    return template.replace("X", f"({rng.choice(['', '', '2*', '(1/2)*'])}(t - ({centre})))"), centre


@pytest.mark.parametrize("seed", range(TRIALS))
def test_activations(seed):
    rng = random.Random(seed)
    formula, centre = placed(rng.choice(WRAPPERS).replace("F", f"({rng.choice(SHAPES)})"), rng)
    on, ends = scores(rng, centre) if seed % 2 else (None, ())
    print(formula, on)
    a, f = Activation(formula, on), reference(formula)
    whole, part = (Curve(lambda t: (t, f(t)), number(centre), *each) for each in ((), ends))
    check_conditions(a, whole)
    check_witnesses(a, formula)
    check_constants(a.constants, part)
    if a.monotone and not on:
        check_link(a, whole, rng)


@pytest.mark.parametrize("seed", range(TRIALS))
def test_families(seed):
    rng = random.Random(seed)
    formula, centre = placed(rng.choice(FAMILIES), rng)
    lo, hi = rng.choice([(0, 1), (0, Fraction(1, 2)), (-1, 1), (Fraction(1, 2), 2)])
    on, ends = scores(rng, centre) if seed % 3 == 2 else (None, ())
    print(formula, lo, hi, on)
    family = Activation.family(formula, f"a in [{lo},{hi}]", on)
    check_witnesses(family, formula)
    for a in {lo, hi, Fraction(lo + hi, 2), Fraction(lo + 3 * hi, 4)}:
        f = reference(formula, a=a)
        whole, part = (Curve(lambda t, f=f: (t, f(t)), number(centre), *each) for each in ((), ends))
        check_conditions(family, whole)
        check_constants(family.constants, part, is_family=True)
        for bracket, side in ((family.alpha, -1), (family.largest_slope, 1)):
            if bracket.exact and "oo" not in bracket.exact:
                wanted = sympy.parse_expr(bracket.exact).subs("a", sympy.Rational(a))
                assert float(part.extreme(side)) == pytest.approx(float(wanted), abs=0.02, rel=0.02)


@pytest.mark.parametrize("seed", range(TRIALS))
def test_links(seed):
    rng = random.Random(seed)
    template, lo, hi = rng.choice(LINKS)
    link = template.replace("K", f"({Fraction(rng.randint(1, 12), 4)})") + f" + ({rng.choice([0, 0, 3, -40])})"
    print(link)
    try:
        a, h = Activation.from_link(link), reference(link, "r")
    except InputError as refusal:
        pytest.skip(str(refusal))
    inside = Curve(lambda r: (h(r), r), MP.zero, MP.mpf(lo), MP.mpf(hi))
    assert holds(a.constants.range[0], MP.mpf(lo)) if MP.isfinite(lo) else a.constants.range[0].lo == "-inf"
    assert holds(a.constants.range[1], MP.mpf(hi)) if MP.isfinite(hi) else a.constants.range[1].hi == "inf"
    check_conditions(a, inside)
    check_extreme(a.largest_slope, inside.extreme(1), 1, False)
    check_extreme(a.constants.link_lipschitz, 1 / inside.extreme(-1), 1, False)
    check_link(a, inside, rng)
