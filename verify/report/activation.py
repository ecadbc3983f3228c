"""The results of `omniverify activation`, and their views."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from verify.evidence import Bracket, Plot, Verdict
from verify.report import wording
from verify.report.blocks import (
    Badge,
    Banner,
    Block,
    Code,
    Details,
    Facts,
    Heading,
    Inline,
    Listing,
    Maths,
    Page,
    Prose,
    Table,
    Text,
    Tone,
)
from verify.report.verdict import footer, verdict_card
from verify.results import SCHEMA


class Formula(Struct, frozen=True):
    latex: str
    cases: tuple[tuple[str, str], ...]
    """Each value in SymPy's syntax, with where it holds."""


class Point(Struct, frozen=True, kw_only=True):
    """f(y), f′(p) and D(y,p). They are null for an activation that has no link."""

    y: str
    p: str
    conjugate: Bracket | None = None
    link: Bracket | None = None
    bregman: Bracket | None = None
    link_interval: tuple[Bracket, Bracket] | None = None
    """Where the activation is flat at the level p. `link` is then its point nearest 0."""


class Application(Struct, frozen=True):
    """A result of the paper: its conclusion with this activation's numbers, or the hypothesis that fails."""

    id: str
    place: str
    applies: bool | None
    text: str


class ActivationReport(Struct, frozen=True, kw_only=True):
    """Null is "not known". For a family, a bracket's `exact` is a formula, and its ends hold every member's value."""

    schema: int = SCHEMA
    command: str = "activation"
    reading: str
    parameters: dict[str, str]
    on: str | None
    continuous: bool | None
    monotone: bool | None
    admissible: bool | None
    witness: tuple[str, str] | None
    rescaled: str | None
    lipschitz: Bracket
    alpha: Bracket
    ratio: Bracket | None
    link_alpha: Bracket | None
    link_lipschitz: Bracket | None
    range: tuple[Bracket, Bracket] | None
    link_bound: Bracket | None
    divergence_lower: Bracket | None
    divergence_upper: Bracket | None
    activation: str | None = None
    potential: str | None = None
    loss: str | None = None
    link: str | None = None
    conjugate: str | None = None
    bregman: str | None = None
    formulas: dict[str, Formula]
    formulas_checked: Verdict | None
    points: tuple[Point, ...]
    applies: tuple[Application, ...]
    conditions: dict[str, Verdict]
    distortion: dict[str, Verdict]
    plots: tuple[Plot, ...]
    versions: dict[str, str]


class CatalogueEntry(Struct, frozen=True, kw_only=True):
    name: str
    formula: str | None
    admissible: bool | None
    fails: tuple[str, ...]
    lipschitz: Bracket
    alpha: Bracket
    link_lipschitz: Bracket | None
    range: tuple[Bracket, Bracket] | None
    link_bound: Bracket | None
    applies: tuple[str, ...]


class CatalogueReport(Struct, frozen=True, kw_only=True):
    schema: int = SCHEMA
    command: str = "activation --catalogue"
    activations: tuple[CatalogueEntry, ...]
    versions: dict[str, str]


CONDITIONS = {
    "continuous": "continuous",
    "monotone": "non-decreasing",
    "lipschitz": "1-Lipschitz",
    "range": "onto (0,1)",
}
_HEADS = {
    "activation": "a(t)",
    "potential": "g(t)",
    "loss": "ℓ(y,t)",
    "link": "f′(r)",
    "conjugate": "f(r)",
    "bregman": "D(y,p)",
}
_CONSTANTS = {
    "lipschitz": "β, the largest slope",
    "alpha": "α, the smallest slope",
    "ratio": "β/α",
    "link_alpha": "The link's smallest slope",
    "link_lipschitz": "The link's largest slope",
    "range": "The range's ends",
    "link_bound": "R, the largest |f′| on [0,1]",
    "divergence_lower": "Best c in c(y − p)² ≤ D",
    "divergence_upper": "Best C in D ≤ C(y − p)²",
}
_SIDES = {"lower": "Lower bound on D", "upper": "Upper bound on D"}
_APPLIES = {True: "applies", False: "does not apply", None: "not known"}
_MOST_CASES = 6
_LONGEST = 400


def view(report: ActivationReport) -> Page:
    blocks = [*_summary(report), *report.plots, *_pair(report, typeset=True), *_rest(report)]
    if report.formulas:
        pasted = [Listing(formula.latex, _HEADS[name]) for name, formula in report.formulas.items()]
        blocks.append(Details("LaTeX", pasted))
    evidence = {CONDITIONS[name]: verdict for name, verdict in report.conditions.items()}
    evidence |= {_SIDES[name]: verdict for name, verdict in report.distortion.items()}
    cards = [verdict_card(title[0].upper() + title[1:], verdict) for title, verdict in evidence.items()]
    return Page("Activation", [*blocks, Heading("Evidence"), *cards], footer(report.versions))


def brief(report: ActivationReport) -> Page:
    return Page("Activation", [*_summary(report), *_pair(report, typeset=False), *_rest(report)])


def latex_view(report: ActivationReport) -> Page:
    heads = {name: head.replace("′", "'").replace("ℓ", r"\ell") for name, head in _HEADS.items()}
    return Page("% Activation", [Text(f"{heads[name]} = {form.latex}") for name, form in report.formulas.items()])


def _summary(report: ActivationReport) -> Iterator[Block]:
    failed = [CONDITIONS[name] for name, verdict in report.conditions.items() if verdict.status == "refuted"]
    every = " for every member" * bool(report.parameters)
    outcomes: dict[bool | None, tuple[str, Tone]] = {
        True: (f"Admissible{every}.", "good"),
        False: (f"Not admissible{every}: not {', not '.join(failed)}.", "bad"),
        None: ("Neither shown to be admissible nor refuted.", "warning"),
    }
    headline, tone = outcomes[report.admissible]
    ranges = ", ".join(f"{name} in {found}" for name, found in report.parameters.items())
    lines: list[Inline] = [("Read as ", Code(report.reading), f", for {ranges}" * bool(ranges))]
    if report.rescaled:
        lines.append(("A rescaling mends it: ", Code(report.rescaled), " is admissible."))
    yield Banner(headline, lines, tone)
    yield Facts([(CONDITIONS[name], (Badge(v.status), "  ", v.summary)) for name, v in report.conditions.items()])
    yield Heading(f"Constants, for t in {report.on}" if report.on else "Constants")
    yield Facts([(label, _number(x, report)) for name, label in _CONSTANTS.items() if (x := getattr(report, name))])
    yield Facts([(_SIDES[name], (Badge(v.status), "  ", v.summary)) for name, v in report.distortion.items()])


def _number(number: Bracket | tuple[Bracket, Bracket], report: ActivationReport) -> Inline:
    if isinstance(number, tuple):
        return _number(number[0], report), " and ", _number(number[1], report)
    if (number.lo, number.hi, number.exact) == ("-inf", "inf", None):
        return None
    is_formula = bool(report.parameters and number.exact) and number.lo[:12] != number.hi[:12]
    return Code(number.exact or "") if is_formula else number


def _pair(report: ActivationReport, typeset: bool) -> Iterator[Block]:
    yield Heading("The pair")
    rows: list[tuple[Inline, Inline]] = []
    for name, head in list(_HEADS.items())[: None if report.monotone else 3]:
        formula = report.formulas.get(name)
        if formula is None:
            rows.append((head, "no closed form was found; --at gives certified values"))
        elif name == "bregman" and (len(formula.cases) > _MOST_CASES + 2 or len(formula.cases[0][0]) > _LONGEST):
            rows.append((head, "f(y) − f(p) − (y − p)f′(p); --json writes it out"))
        elif typeset:
            rows.append((head, Maths(formula.latex, getattr(report, name))))
        else:
            for k, (value, when) in enumerate(formula.cases):
                rows.append((head * (k == 0), (Code(value), f"   if {when}" * bool(when))))
    yield Facts(rows)
    if report.formulas_checked is not None:
        yield Text(report.formulas_checked.summary, "quiet")


def _rest(report: ActivationReport) -> Iterator[Block]:
    if report.points:
        yield Heading("Values")
    for point in report.points:
        rows: list[tuple[Inline, Inline]] = [(f"f({point.y})", point.conjugate), (f"f′({point.p})", point.link)]
        if point.link_interval:
            lo, hi = point.link_interval
            rows.append(("", ("the point nearest 0 of the flat piece from ", lo, " to ", hi)))
        yield Facts([*rows, (f"D({point.y}, {point.p})", point.bregman)])
    yield Heading("What applies")
    yield Facts([(each.place, (f"{_APPLIES[each.applies]}: ", each.text)) for each in report.applies])


def catalogue_view(report: CatalogueReport) -> Page:
    def short(number: Bracket | None) -> str:
        if number is None:
            return "–"
        is_short = number.exact and len(number.exact) <= 20 and "oo" not in number.exact
        return number.exact or "" if is_short else wording.bracket(Bracket(number.lo, number.hi), 6)

    def row(entry: CatalogueEntry) -> list[Inline]:
        numbers = map(short, (entry.lipschitz, entry.alpha, entry.link_lipschitz, entry.link_bound))
        verdict = f"no: not {', not '.join(entry.fails)}" if entry.fails else wording.value(entry.admissible)
        ends = " to ".join(map(short, entry.range)) if entry.range else "–"
        results = ", ".join(id.partition("-")[2].capitalize() for id in entry.applies)
        return [Code(entry.name), verdict, *numbers, ends, results or "–"]

    header = ["Activation", "Admissible", "β", "α", "Link's largest slope", "R", "Range", "Results that apply"]
    blocks: list[Block] = [
        Text(Prose("Every number is certified. $β$ and $α$ bound the slope, and $R$ bounds the link over $[0,1]$.")),
        Table(header, [row(entry) for entry in report.activations]),
        Heading("Formulas"),
        Facts([(entry.name, Code(entry.formula or "")) for entry in report.activations]),
    ]
    return Page("The catalogue of activations", blocks, footer(report.versions))
