"""Distributions, learners and brackets of opt: what it takes to hold an error bound against a run."""

from verify.learning.adversary import Instance, closest_instance
from verify.learning.arrays import Array, exactly
from verify.learning.distribution import Distribution
from verify.learning.experiment import bounds
from verify.learning.held_out import Audit, audit, potential_series
from verify.learning.learners import (
    GLMtron,
    Isotron,
    Learner,
    MatchingLoss,
    least_matching_loss,
    link_loss,
    regret,
    train,
)
from verify.learning.loop import Trace, calibrated_multiaccuracy, draw_counts
from verify.learning.omnipredictor import Omnipredictor
from verify.learning.opt import Optimum, optimum
from verify.learning.pair import NumericPair
from verify.learning.samplers import Sampler, mean_interval, probability_interval
from verify.learning.schedule import Schedule
from verify.learning.tables import Table, read_table
from verify.learning.tails import concentration

__all__ = [
    "Array",
    "Audit",
    "Distribution",
    "GLMtron",
    "Instance",
    "Isotron",
    "Learner",
    "MatchingLoss",
    "NumericPair",
    "Omnipredictor",
    "Optimum",
    "Sampler",
    "Schedule",
    "Table",
    "Trace",
    "audit",
    "bounds",
    "calibrated_multiaccuracy",
    "closest_instance",
    "concentration",
    "draw_counts",
    "exactly",
    "least_matching_loss",
    "link_loss",
    "mean_interval",
    "optimum",
    "potential_series",
    "probability_interval",
    "read_table",
    "regret",
    "train",
]
