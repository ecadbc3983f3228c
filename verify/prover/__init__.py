"""Inequalities: a search that proposes proofs and witnesses, and a kernel that alone can accept them."""

from verify.prover.api import constant, falsify, prove, replay
from verify.prover.statement import Inequality

__all__ = ["Inequality", "constant", "falsify", "prove", "replay"]
