"""A titled list of claims, and the ways in which an id names some of them."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from verify.claims.claim import Claim
from verify.claims.spelling import suggestion
from verify.errors import InputError
from verify.results import Skipped, is_part


@dataclass(frozen=True, kw_only=True)
class Suite:
    """The claims of one paper, in the order in which the report lists them."""

    title: str
    claims: Sequence[Claim]
    summary: str = ""
    main: Sequence[str] = ()
    """The ids of the main result, on which the report comments first."""
    skipped: Sequence[Skipped] | None = None
    """For a draft, what could not be read."""
    thorough: bool = False
    """Whether each proved claim also gets the whole Hypothesis property, and not only a few instances."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "claims", tuple(self.claims))
        object.__setattr__(self, "main", (self.main,) if isinstance(self.main, str) else tuple(self.main))
        if not isinstance(self.title, str) or not isinstance(self.summary, str):
            raise InputError("a suite's title and summary must be text")
        if not self.claims and not self.skipped:
            raise InputError("the suite has no claims")
        for claim in self.claims:
            if not isinstance(claim, Claim):
                raise InputError(f"a suite holds only claims, not {claim!r}")
        for id, count in Counter(claim.id for claim in self.claims).items():
            if count > 1:
                raise InputError(f"{count} claims have the id {id!r}")
        self._require(self.main, "the main result is")
        for claim in self.claims:
            self._require(claim.rests_on, f"claim {claim.id!r} rests on")
            if claim.finding and claim.finding.repaired_by:
                self._require([claim.finding.repaired_by], f"claim {claim.id!r} is repaired by")
        try:
            TopologicalSorter({claim.id: self.under(claim) for claim in self.claims}).prepare()
        except CycleError as error:
            circle = " rests on ".join(map(repr, reversed(error.args[1])))
            raise InputError(f"claims rest on each other in a circle: {circle}") from None

    @staticmethod
    def load(source: str | Path, *, macros: Sequence[str] = ()) -> Suite:
        """The suite of a .toml, .py or .tex file, or of the module with this name. `macros` are for a draft."""
        from verify.claims import python_suite, toml_suite

        path = Path(source)
        if path.suffix.lower() in (".tex", ".ltx"):
            from verify.claims import draft_suite

            return draft_suite.read(path, macros)
        if path.suffix.lower() == ".toml":
            return toml_suite.read(path)
        if path.suffix.lower() == ".py":
            return python_suite.read(path)
        if not os.path.isfile(path) and all(part.isidentifier() for part in str(path).split(".")):
            return python_suite.import_suite(str(path))
        raise InputError(f"{source}: a suite is a .tex draft, a .toml file, a .py file or the name of a module")

    def _require(self, names: Sequence[str], role: str) -> None:
        for name in names:
            if not self.named([name]):
                raise InputError(f"{role} {name!r}, which names no claim{self._suggestion(name)}")

    def _suggestion(self, name: str) -> str:
        return suggestion(name, [each for claim in self.claims for each in (claim.id.partition("/")[0], claim.id)])

    def named(self, names: Sequence[str]) -> tuple[str, ...]:
        """The ids that are one of these names, or a part of one."""
        return tuple(claim.id for claim in self.claims if any(is_part(claim.id, name) for name in names))

    def under(self, claim: Claim) -> tuple[str, ...]:
        """The ids that a claim's `rests_on` names. A name such as `lemma-2` leaves out the claim itself."""
        if not claim.rests_on:
            return ()
        return tuple(id for id in self.named(claim.rests_on) if id != claim.id or id in claim.rests_on)

    def lemmas(self, claim: Claim) -> list[Claim]:
        """The formal claims that a formal claim may cite."""
        under = self.under(claim) if claim.typed else ()
        return [each for each in self.claims if each.id in under and each.typed] if under else []

    def select(self, only: Sequence[str]) -> tuple[Claim, ...]:
        """The claims that `--only` picks. A whole id picks just itself and its parts: `step-s1` is not `step-s17`."""
        chosen: set[str] = set()
        for prefix in only:
            ids = self.named([prefix]) or [claim.id for claim in self.claims if claim.id.startswith(prefix)]
            if not ids:
                raise InputError(f"--only {prefix!r} matches no claim{self._suggestion(prefix)}")
            chosen.update(ids)
        return tuple(claim for claim in self.claims if not only or claim.id in chosen)
