"""The words for each pointwise rule: one function a rule, marked with `@tells`."""

from verify.prover.explain.steps import algebra, calculus, cases
from verify.prover.explain.steps.base import TELLERS

__all__ = ["TELLERS", "algebra", "calculus", "cases"]
