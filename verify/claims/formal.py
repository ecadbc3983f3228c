"""The check of a claim in the statement language: the prover, and a test that shares none of its rules."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from msgspec.structs import replace

from verify import timebox
from verify.errors import CertificateRejected, InputError
from verify.evidence import Certificate, Control, Plot, Verdict
from verify.prover import Inequality
from verify.prover.decide import decide
from verify.prover.independent import DEFAULT_TRIALS, tested
from verify.prover.verdicts import replayed


@dataclass(frozen=True)
class Help:
    """What a run knows that a claim alone does not."""

    lemmas: Mapping[str, Verdict] = field(default_factory=dict)
    """The proved claims that it rests on."""
    saved: Certificate | None = None
    """What the last run found for the same statement."""
    thorough: bool = False
    """Whether a proved claim gets the whole Hypothesis property too, and not only a few points."""

    def replayed(self, inequality: Inequality) -> Verdict | None:
        """The kernel checks the certificate again, so a stale or damaged one only costs a search."""
        with suppress(CertificateRejected, InputError):
            verdict = None if self.saved is None else replayed(self.saved)
            allowed = {lemma.reading for lemma in self.lemmas.values()}
            if verdict is not None and verdict.reading == inequality.reading and allowed.issuperset(verdict.cites):
                return verdict
        return None


def typeset(inequality: Inequality) -> str:
    return f"$${inequality.latex}$$"


class KernelCheck(ABC):
    """A check whose `proved` and `refuted` are the kernel's own, about the claim's very statement."""

    def __call__(self, seed: int) -> Verdict:
        return timebox.run(self.run, seed, Help(), seconds=None)[0]

    @abstractmethod
    def run(self, seed: int, help: Help) -> tuple[Verdict, bool]:
        """The verdict, and whether the saved certificate gave it. The caller provides the worker."""

    @abstractmethod
    def statement(self) -> str:
        """As the claim shows it."""


@dataclass(frozen=True)
class Formal(KernelCheck):
    inequality: Inequality
    tests_suffice: bool = False
    plots: Callable[[], Iterable[Plot]] | None = None
    controls: Mapping[str, Inequality] = field(default_factory=dict)
    """Statements that were spoilt on purpose, each of which should be refuted."""

    def statement(self) -> str:
        return typeset(self.inequality)

    def run(self, seed: int, help: Help) -> tuple[Verdict, bool]:
        reused = help.replayed(self.inequality)
        lemmas = {id: lemma.certificates[0] for id, lemma in help.lemmas.items()}
        verdict = decide(self.inequality, lemmas=lemmas, seed=seed, for_a_reader=True) if reused is None else reused
        if verdict.status != "refuted":
            trials = None if verdict.status == "proved" and not help.thorough else DEFAULT_TRIALS
            verdict = _combine(verdict, tested(self.inequality, trials, seed), self.tests_suffice)
        controls = tuple(_control(name, spoilt, seed) for name, spoilt in self.controls.items())
        plots = (*verdict.plots, *(self.plots() if self.plots else ()))
        return replace(verdict, controls=controls, plots=plots), reused is not None


def _control(name: str, spoilt: Inequality, seed: int) -> Control:
    verdict = decide(spoilt, seed=seed, is_doubted=True)
    sides = [f"{side} side {verdict.values[side]}" for side in ("left", "right") if side in verdict.values]
    detail = f"{verdict.status.capitalize()}{': ' if sides else ''}{', '.join(sides)}."
    return Control(name, verdict.status == "refuted", detail)


def _combine(attempt: Verdict, test: Verdict, tests_suffice: bool) -> Verdict:
    if test.status == "refuted":
        if attempt.status == "proved":
            where = {**(test.witness or {}), **(test.counterexample or {})}
            raise RuntimeError(f"the kernel accepted a proof, yet the claim fails at {where}")
        return test
    if test.status != "tested":
        return attempt
    if attempt.status == "undecided" and tests_suffice:
        return replace(test, open_goals=attempt.open_goals)
    return replace(attempt, trials=test.trials, notes=(*attempt.notes, f"Independent test: {test.summary}"))
