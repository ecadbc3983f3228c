"""Claims and suites: statements declared once, which the command line, pytest and the report all run."""

from verify.claims.claim import Claim
from verify.claims.suite import Suite
from verify.results import Finding

__all__ = ["Claim", "Finding", "Suite"]
