"""Instances of a statement that is not pointwise: counterexamples, and examples that meet its hypotheses."""
