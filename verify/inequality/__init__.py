"""Inequalities: a search that proposes proofs and witnesses, and a kernel that alone can accept them."""

from verify.inequality.api import constant, falsify, prove, replay
from verify.inequality.statement import Inequality

__all__ = ["Inequality", "constant", "falsify", "prove", "replay"]
