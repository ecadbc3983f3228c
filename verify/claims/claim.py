"""One statement, with the check that decides it and the verdict that it should get."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_args

import msgspec

from verify.claims.spelling import suggestion
from verify.errors import InputError
from verify.evidence import Plot, Status, Verdict
from verify.results import Finding, Source, Texts, Typed, several


@dataclass(frozen=True, kw_only=True)
class Claim:
    """A statement and its check. The title, statement and premises are text, with $LaTeX$ between dollar signs."""

    id: str
    statement: str
    check: Callable[[int], Verdict]
    """Takes the seed. It runs in a worker process."""
    title: str = ""
    place: str = ""
    """Where the statement stands, such as "Lemma 2"."""
    section: str = ""
    """The heading under which the report lists the claim."""
    expected: Status = "proved"
    given: Sequence[str] = ()
    """Premises that are taken as given, in words."""
    rests_on: Sequence[str] = ()
    """The claims that the proof may cite. An id also names its parts: `lemma-2` covers `lemma-2/lower`."""
    finding: Finding | None = None
    seconds: float | None = None
    """The check's limit on the wall clock, where the run's own limit does not suit it."""
    typed: Typed | None = None
    """Set by `Claim.inequality`."""
    source: Source | None = None
    written: str = ""
    """The formula as a draft has it, in LaTeX."""

    def __post_init__(self) -> None:
        if not isinstance(self.id, str) or not self.id.strip() or not self.id.isprintable():
            raise InputError(f"a claim's id must be one line of text, not {self.id!r}")
        object.__setattr__(self, "given", several(self.given))
        object.__setattr__(self, "rests_on", several(self.rests_on))
        if isinstance(self.finding, Mapping):
            object.__setattr__(self, "finding", _finding(self.finding, self.id))
        if problem := self._problem():
            raise InputError(f"claim {self.id!r}: {problem}")

    def _problem(self) -> str | None:
        for text in (self.statement, self.title, self.place, self.section, *self.given, *self.rests_on):
            if not isinstance(text, str):
                return f"expected text, not {text!r}"
        if self.expected not in get_args(Status):
            return f"{self.expected!r} is not a verdict{suggestion(str(self.expected), get_args(Status))}"
        if not callable(self.check):
            return "check must be a function that takes a seed and returns a Verdict"
        if self.seconds is not None and not (isinstance(self.seconds, int | float) and 0 < self.seconds < math.inf):
            return f"seconds must be a positive number, not {self.seconds!r}"
        if not isinstance(self.finding, Finding | None):
            return f"finding must be a verify.Finding, not {self.finding!r}"
        return None

    @classmethod
    def inequality(
        cls,
        *,
        id: str,
        statement: str,
        on: Mapping[str, str] | Sequence[str] = (),
        given: Texts = (),
        let: Texts = (),
        random: Texts = (),
        independent: Texts = (),
        vectors: Texts = (),
        functions: Texts = (),
        outline: Texts = (),
        macros: Texts = (),
        title: str = "",
        place: str = "",
        section: str = "",
        expected: Status = "proved",
        premises: Sequence[str] = (),
        rests_on: Sequence[str] = (),
        finding: Finding | Mapping[str, Any] | None = None,
        seconds: float | None = None,
        plots: Callable[[], Iterable[Plot]] | None = None,
        controls: Mapping[str, Mapping[str, Texts]] = {},
    ) -> Claim:
        """A claim in the statement language, for the prover to decide and for Hypothesis to test on its own.

        `statement` and the arguments up to `macros` are those of `verify.prove`; `premises` are hypotheses in words.
        Each of `controls` names some of those arguments, changed so that the claim should be refuted.
        """
        from verify.claims.formal import Formal, typeset
        from verify.prover.statement import read
        from verify.syntax.latex.typed import in_plain_text

        try:
            typed = Typed.of(
                statement,
                on,
                given=given,
                let=let,
                random=random,
                independent=independent,
                vectors=vectors,
                functions=functions,
                outline=outline,
            )
            inequality = read(typed := in_plain_text(typed, macros))
            spoilt = {name: read(in_plain_text(_changed(typed, changes), macros)) for name, changes in controls.items()}
        except InputError as error:
            raise InputError(f"claim {id!r}: {error}") from None
        return cls(
            id=id,
            statement=typeset(inequality),
            check=Formal(inequality, expected == "tested", plots, spoilt),
            title=title,
            place=place,
            section=section,
            expected=expected,
            given=premises,
            rests_on=rests_on,
            finding=_finding(finding, id) if isinstance(finding, Mapping) else finding,
            seconds=seconds,
            typed=typed,
        )


def _changed(typed: Typed, changes: Mapping[str, Texts]) -> Typed:
    fields: dict[str, Any] = {"statement": typed.claim, **msgspec.structs.asdict(typed), "outline": ()}
    del fields["claim"]
    for key in changes.keys() - fields.keys():
        raise InputError(f"a control cannot change {key!r}{suggestion(key, fields)}")
    fields |= changes
    return Typed.of(fields.pop("statement"), **fields)


def _finding(fields: Mapping[str, Any], id: str) -> Finding:
    """A finding from its fields, as a TOML suite writes them."""
    for name in fields.keys() - set(known := Finding.__struct_fields__):
        raise InputError(f"claim {id!r}: a finding has no field {name!r}{suggestion(str(name), known)}")
    try:
        return msgspec.convert(dict(fields), Finding)
    except msgspec.ValidationError as error:
        raise InputError(f"claim {id!r}: its finding is not valid: {error}") from None
