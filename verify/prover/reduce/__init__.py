"""The search for proofs in the logic: it reduces a statement to pointwise goals. Nothing here is trusted.

A *strategy* takes a `Scope` and a comparison, and returns its `Fact` or raises `Stuck`. It makes facts with
`scope.apply(rule)`, which has the kernel take the step and finds the routine premises itself; with `leaf.pointwise`,
once it knows the multipliers; and with `scope.show`, for a smaller claim. `strategies.STRATEGIES` lists them in the
order in which they are tried, and `background` adds the facts that go without saying.
"""
