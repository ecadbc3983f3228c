"""The words that can hide no hypothesis. Any other word near a claim keeps it from being called refuted."""

from __future__ import annotations

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


LINKING = _words(
    """
    , a addition additionally all almost also an and any arbitrary are as be both by can conversely defined
    definition each every finally first following for further furthermore here hold holds in is may moreover next
    note now of ones recall second shall similarly surely that the third three to two us valid we which will
    """
)
"""Among hypotheses."""

NARRATIVE = LINKING | _words(
    """
    above add adding after again algebra algebraic already always analogously another application apply applying
    argument arrive at basic because becomes been before begin being below binomial bound bounding bounds but
    calculation calculations cancel cancelling cancels chain check checked claim claimed claims classical clear
    clearly coefficient coefficients collecting combine combined combining common compare comparing complete
    completes completing computation compute computed computing concavity conclude concludes conclusion consequence
    consequently convexity corollary deduce denominator derivative derivatives derive desired differentiate
    differentiating direct directly display divergence divide dividing do done dropping easily easy elementary end
    enough eq eqs equal equals equation equations equivalent equivalently establish establishes estimate estimates
    estimation evaluating exactly expand expanded expanding expansion expectation expectations exponential
    exponentiating expression fact factor factoring facts find finishes follow follows form former formula formulas
    from function functions general geometric get gets give gives giving goal grouping hand has have having hence
    how identically identities identity ie immediate immediately implies imply indeed inequalities inequality
    integral integrals integrate integrating integration into it its itself just key know known last latter leads
    left left-hand lemma lemmas line lines log logarithm logarithmic logarithms logs lower made main make makes
    means monotonicity more multiply multiplying must namely notice numerator numerical numerically observe
    observing obtain obtained obtaining obvious obviously on once one other our out over part particular parts
    plugging power powers previous product products proof proposition prove proved proves proving put puts putting
    quantity readily reads rearrange rearranging recalling reduces remainder remains result results rewrite
    rewriting rewritten right right-hand root roots routine rule same satisfied satisfies satisfy says see seen
    series sharp short show showing shown shows side sides simple simplification simplifies simplify simplifying
    simply since so square squares squaring standard start starting starts state stated statement states step steps
    straightforward substituting subtracting suffices sum summing sums tail take taking tells term terms their them
    then theorem there therefore these this those thus tight together triangle trivial trivially true turn upper use
    used useful uses using variance verified verify want wanted way well well-known what whence where while wish
    with work write written yield yielding yields
    """
)
"""Among claims."""

PROPERTIES = _words(
    """
    bounded cases concave constant convex decreasing differentiable increasing negative non-decreasing
    non-increasing non-negative non-positive nondecreasing nonincreasing nonnegative nonpositive number numbers
    positive proceed real strictly
    """
)
"""In a proof these are remarks, but a statement could assume something with them."""

_REASON = re.compile(r"\b(?:by|using|use[ds]?|applying|apply|from|via|thanks to|due to|according to)\b[^,#]*")
_RESTRICTING = re.compile(
    r"symmetr|homogen|scal|normali|induct|contradict|contrapos|wlog|generality|restrict|case|small|large|suffic|enough"
    r"|event|condition|optimal|minim|maxim|choice|only|under|range|regime|order|sort|solv|zero"
)
_HARMLESS = re.compile(r"§|[\d.]+|%\d+|[#@]\d+|\w+'s|cauchy-+schwar\w+|am-+gm")


def unread(text: str, *, is_claimed: bool, in_proof: bool) -> list[str]:
    """In a proof, a reason such as "by Taylor's theorem" assumes nothing."""
    if is_claimed and in_proof:
        text = _REASON.sub(lambda reason: " ".join(filter(_RESTRICTING.match, reason[0].split())), text)
        text = re.sub(r"need to (?=show|prove|check|verify)", "", text)
    known = LINKING if not is_claimed else NARRATIVE | PROPERTIES if in_proof else NARRATIVE
    words = [word for word in text.split() if word not in known and not re.fullmatch(r"[#@%]\d+", word)]
    return [word for word in words if not (is_claimed and in_proof and _HARMLESS.fullmatch(word))]
