"""The views of a suite's report: the whole of it for the pages, and a summary for the terminal."""

from __future__ import annotations

import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import get_args

from verify.evidence import Status
from verify.report.blocks import (
    Badge,
    Banner,
    Block,
    Card,
    Code,
    Counts,
    Details,
    Facts,
    Heading,
    Inline,
    Items,
    Link,
    Listing,
    Page,
    Prose,
    Table,
    Text,
    Tone,
)
from verify.report.verdict import answer, evidence, footer
from verify.report.wording import count
from verify.results import ClaimResult, Finding, SuiteReport

_MEANINGS = {
    "proved": "True on the whole domain. The kernel accepted a certificate, which can be checked again.",
    "refuted": "False. There is a counterexample.",
    "tested": "No violation in the trials or runs shown. This is evidence, and not a proof.",
    "undecided": "The check reached no answer.",
    "inapplicable": "A hypothesis of the claim fails for this activation or data.",
    "vacuous": "The bound holds, but a constant predictor meets it too.",
}
_FEW_CLAIMS = 3
"""Up to this many claims, the terminal shows each with its evidence."""


def view(report: SuiteReport) -> Page:
    blocks: list[Block] = [Text(Prose(report.summary), "quiet")] if report.summary else []
    blocks += [_banner(report), _counts(report), *_attention(report), *_findings(report)]
    for section, claims in groupby(report.claims, lambda claim: claim.section):
        blocks += [Heading(section or "Claims"), *(_card(claim, report) for claim in claims)]
    blocks += [Heading("What the verdicts mean"), Facts([(Badge(word), text) for word, text in _MEANINGS.items()])]
    return Page(report.title, blocks, footer(report.versions, report.seed))


def brief(report: SuiteReport) -> Page:
    """A line a claim, with the evidence only where it is wanted, and the answer last."""
    is_short = len(report.claims) <= _FEW_CLAIMS or not report.selectable
    rows = [(claim.id, Badge(_badges(claim)[0]), Prose(claim.title), _remarks(claim)) for claim in report.claims]
    shown = [_card(claim, report) for claim in report.claims if is_short or not claim.as_expected]
    table = [] if len(report.claims) <= _FEW_CLAIMS else [Table(("Claim", "Verdict", "Title", "Remarks"), rows)]
    return Page(report.title, [*table, *shown, _banner(report), _counts(report)])


def claim_view(claim: ClaimResult, report: SuiteReport) -> Page:
    """One claim on its own, as the message of a failing test."""
    return Page(f"Claim {claim.id!r}: {_surprise(claim)}.", [_card(claim, report)])


def _badges(claim: ClaimResult) -> list[str]:
    flags = {"unexpected": claim.verdict is not None and not claim.as_expected, "vacuous": claim.vacuous}
    return [claim.verdict or "failed", *(word for word, raised in flags.items() if raised)]


def _name(claim: ClaimResult) -> str:
    if claim.place and claim.title and not claim.title.startswith(claim.place):
        return f"{claim.place}: {claim.title}"
    return claim.title or claim.place


def _missed(claim: ClaimResult) -> int:
    return sum(not control.caught for control in claim.controls)


def _surprise(claim: ClaimResult) -> str:
    if claim.failure:
        return f"no verdict ({claim.failure.kind})"
    return f"expected {claim.expected}, but {claim.verdict}"


def _remarks(claim: ClaimResult) -> str:
    total, missed = len(claim.controls), _missed(claim)
    remarks = [
        "" if claim.as_expected else f"UNEXPECTED: {_surprise(claim)}",
        f"finding: {claim.finding.kind}" if claim.finding and claim.as_expected else "",
        "vacuous" if claim.vacuous else "",
        f"{total - missed}/{total} controls caught" if total else "",
    ]
    return "; ".join(filter(None, remarks))


def _established(report: SuiteReport) -> list[tuple[ClaimResult, Finding]]:
    """The findings that this run bears out."""
    borne_out = [claim for claim in report.claims if claim.as_expected and claim.verdict != "inapplicable"]
    return [(claim, claim.finding) for claim in borne_out if claim.finding]


def _under(claims: Sequence[ClaimResult], report: SuiteReport) -> list[ClaimResult]:
    """The claims of the report on which these rest, directly or through others."""
    by_id = {claim.id: claim for claim in report.claims}
    reached: set[str] = set()
    waiting = [id for claim in claims for id in claim.rests_on]
    while waiting:
        if (id := waiting.pop()) not in reached and id in by_id:
            reached.add(id)
            waiting += by_id[id].rests_on
    return [claim for claim in report.claims if claim.id in reached and claim not in claims]


def _tally(claims: Sequence[ClaimResult]) -> str:
    tally = Counter(_badges(claim)[0] for claim in claims)
    return ", ".join(f"{number} {word}" for word, number in tally.most_common())


def _banner(report: SuiteReport) -> Banner:
    total = len(report.claims)
    unexpected = sum(not claim.as_expected for claim in report.claims)
    tone: Tone = "bad" if unexpected else "good"
    if total == 1:
        sentences = [f"The claim {'does not have' if unexpected else 'has'} its expected verdict."]
    elif unexpected:
        verb = "does not have its" if unexpected == 1 else "do not have their"
        sentences = [f"{unexpected} of {total} claims {verb} expected verdict."]
    else:
        sentences = [f"All {total} claims have their expected verdict."]
    lines: list[Inline] = []
    main = [claim for claim in report.claims if claim.id in report.main]
    if main and not report.left_out:
        under = _under(main, report)
        held = any(claim.verdict in ("proved", "tested") for claim in main)
        if held and all(claim.as_expected for claim in (*main, *under)):
            sentences.insert(0, "The main result stands.")
        named = Link(main[0].id, main[0].place or main[0].title)
        steps = f" It rests on {count(len(under), 'claim')}: {_tally(under)}." if under else ""
        lines.append(("Main result, ", named, f": {count(len(main), 'check')}, {_tally(main)}.{steps}"))
    if findings := _established(report):
        kinds = Counter(finding.kind for _, finding in findings)
        listed = ", ".join(count(number, kind) for kind, number in kinds.most_common())
        lines.append(f"{count(len(findings), 'finding')} in the text as printed: {listed}.")
    if controls := sum(len(claim.controls) for claim in report.claims):
        caught = controls - sum(map(_missed, report.claims))
        lines.append(f"The checks caught {caught} of {count(controls, 'control')} (faults put in on purpose).")
    if report.left_out:
        lines.append(f"This is part of the suite: {count(report.left_out, 'other claim')} did not run.")
    return Banner(" ".join(sentences), lines, tone)


def _counts(report: SuiteReport) -> Counts:
    tally = Counter(word for claim in report.claims for word in _badges(claim))
    return Counts({word: tally[word] for word in get_args(Status)} | tally)


def _attention(report: SuiteReport) -> Iterator[Block]:
    rows = [
        (
            Link(claim.id, _name(claim)),
            f"{count(_missed(claim), 'control')} not caught" if claim.as_expected else _surprise(claim),
        )
        for claim in sorted(report.claims, key=lambda claim: claim.as_expected)
        if not claim.as_expected or (_missed(claim) and not claim.vacuous)
    ]
    if rows:
        yield from (Heading("Needs attention"), Table(("Claim", "Why"), rows))


def _findings(report: SuiteReport) -> Iterator[Block]:
    if findings := _established(report):
        rows = [
            (Badge(finding.kind), Link(claim.id, _name(claim)), _repair_verdict(finding, report))
            for claim, finding in findings
        ]
        yield from (Heading("Findings"), Table(("Kind", "As printed", "Repair"), rows))


def _repair_verdict(finding: Finding, report: SuiteReport) -> Inline:
    checks = [claim for claim in report.claims if f"{claim.id}/".startswith(f"{finding.repaired_by.rstrip('/')}/")]
    return tuple((Badge(word), " ") for word in dict.fromkeys(_badges(claim)[0] for claim in checks)) or "–"


def _reference(id: str, report: SuiteReport) -> Inline:
    for claim in report.claims:
        if claim.id == id:
            return (Badge(_badges(claim)[0]), " ", Link(id), Prose(f" {claim.title}"))
    return (Code(id), " (not in this run)")


def _card(claim: ClaimResult, report: SuiteReport) -> Card:
    blocks: list[Block] = [Text(Prose(claim.statement))] if claim.statement else []
    details: list[Block] = []
    if not claim.as_expected:
        blocks.append(Text(claim.failure.message if claim.failure else f"{_surprise(claim).capitalize()}.", "bad"))
    if claim.evidence is not None:
        blocks += answer(claim.evidence)
        details += [Facts([("Read as", Code(claim.evidence.reading))])] if claim.evidence.reading else []
        details += evidence(claim.evidence)
    if claim.failure and claim.failure.traceback:
        details.append(Listing(claim.failure.traceback, "Traceback"))
    if facts := [*_finding_facts(claim.finding, report), *_support_facts(claim, report)]:
        blocks.append(Facts(facts))
    blocks += () if claim.evidence is None else claim.evidence.plots
    if claim.rests_on:
        details.append(Items([_reference(id, report) for id in claim.rests_on], "Rests on"))
    details.append(Listing(_repetition(claim, report), "To repeat"))
    blocks.append(Details("Evidence", details, open=not claim.as_expected))
    return Card(
        id=claim.id, title=Prose(_name(claim)) if _name(claim) else claim.id, badges=_badges(claim), blocks=blocks
    )


def _finding_facts(finding: Finding | None, report: SuiteReport) -> Iterator[tuple[Inline, Inline]]:
    if finding is None:
        return
    yield "Finding", Badge(finding.kind)
    guessed = "A symbol of this reading." if finding.guessed is True else finding.guessed
    for label, text in (("Reading", finding.reading), ("Guessed", guessed), ("Repair", finding.repair)):
        if text:
            yield label, Prose(text)
    for claim in report.claims:
        if finding.repaired_by and f"{claim.id}/".startswith(f"{finding.repaired_by.rstrip('/')}/"):
            yield "Repair checked", _reference(claim.id, report)


def _support_facts(claim: ClaimResult, report: SuiteReport) -> Iterator[tuple[Inline, Inline]]:
    if under := _under([claim], report):
        doubtful = tuple((" ", Link(each.id), f" is {_badges(each)[0]}.") for each in under if not each.as_expected)
        yield "Rests on", (f"{count(len(under), 'claim')}: {_tally(under)}.", doubtful)
    for premise in claim.given:
        yield "Taken as given", Prose(premise)


def _repetition(claim: ClaimResult, report: SuiteReport) -> str:
    commands = []
    if report.invocation:
        commands.append([*report.invocation, *(["--only", claim.id] if report.selectable else [])])
    if claim.typed:
        ranges = [word for text in claim.typed.on for word in ("--on", text)]
        conditions = [word for text in claim.typed.given for word in ("--given", text)]
        commands.append(["omniverify", "prove", claim.typed.claim, *ranges, *conditions])
    return "\n".join(map(shlex.join, commands))
