"""The words that can hide no hypothesis. Any other word near a claim keeps it from being called refuted."""

from __future__ import annotations

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


LINKING = _words(
    """
    , a addition additionally all also an and any arbitrary are as be both by can conversely defined definition each
    every finally first following for further furthermore here hold holds in is may moreover next note now of ones
    recall second shall similarly that the third three to two us valid we which will
    """
)
"""Among hypotheses."""

STATING = LINKING - {"can", "may"} | _words(
    """
    always bound bounds consequently equality equalities equivalently estimate estimates expectation function
    functions has have identities identity ie inequalities inequality integral lower obeys particular product quantity
    regardless satisfies satisfy series sum tail this true upper variance
    """
)
"""Among the claims of a statement."""

NARRATIVE = (
    STATING
    | LINKING
    | _words(
        """
    above add adding after again algebra algebraic already analogously another application apply applying argument
    arrive assumption assumptions at basic because becomes been before begin being below binomial bounded bounding
    but calculation calculations cancel cancelling cancels cases chain check checked claim claimed claims classical
    clear clearly coefficient coefficients collecting combine combined combining common comparing complete completes
    completing computation compute computed computing concave concavity conclude concludes conclusion consequence
    constant convex convexity corollary decreasing deduce denominator derivative derivatives derive desired
    differentiable differentiate differentiating direct directly display divergence divide dividing do done dropping
    easily easy elementary end eq eqs equal equals equation equations equivalent establish establishes estimation
    evaluating exactly expand expanded expanding expansion expectations exponential exponentiating expression fact
    factor factoring facts find finishes follow follows form former formula formulas from general geometric get gets
    give gives giving goal grouping hand having hence how hypotheses hypothesis identically immediate immediately
    implies imply increasing indeed integrals integrate integrating integration into it its itself just key know
    known last latter leads left left-hand lemma lemmas line lines log logarithm logarithmic logarithms logs made
    main make makes means monotonicity more multiply multiplying namely negative non-decreasing non-increasing
    non-negative non-positive nondecreasing nonincreasing nonnegative nonpositive notice number numbers numerator
    numerical numerically observe observing obtain obtained obtaining obvious obviously on one other our out over
    part parts plugging positive power powers previous proceed products proof proposition prove proved proves proving
    put puts putting readily reads real rearrange rearranging recalling reduces remainder remains result results
    rewrite rewriting rewritten right right-hand routine rule same satisfied says see seen sharp short show showing
    shown shows side sides simple simplification simplifies simplify simplifying simply since so square squares
    squaring standard start starting starts state stated statement states step steps straightforward strictly
    substituting subtracting summing sums take taking tells term terms their them then theorem there therefore these
    those thus tight together triangle trivial trivially turn use used useful uses using verified verify wanted way
    well well-known what whence where while with work write written yield yielding yields
    """
    )
)
"""Among the claims of a proof."""

_REASON = re.compile(r"\b(?:by|using|use[ds]?|applying|apply|from|via|thanks to|due to|according to)\b[^,#]*")
_RESTRICTING = re.compile(
    r"symmetr|homogen|scal|normali|induct|contradict|contrapos|wlog|generality|restrict|case|small|large|suffic|enough"
    r"|event|condition|optimal|minim|maxim|choice|only|under|range|regime|order|sort|solv|zero"
)
_TITLES = re.compile(r"\b(?:\w+'s (?:inequality|lemma|bound|theorem)|step[ -]?size|learning rate|square roots?)\b")
_AIM = re.compile(r"\b(?:(?:need|want|wish|enough|suffices) to|must) (?=show|prove|check|verify)")
"""What is to be shown is claimed. What is merely wanted may be a condition."""
_HARMLESS = re.compile(r"§|[\d.]+|%\d+|[#@]\d+|\w+'s|cauchy-+schwar\w+|am-+gm")


def unread(text: str, *, is_claimed: bool, in_proof: bool) -> list[str]:
    """In a proof, a reason such as "by Taylor's theorem" assumes nothing."""
    if is_claimed and in_proof:
        text = _REASON.sub(lambda reason: " ".join(filter(_RESTRICTING.match, reason[0].split())), text)
        text = _AIM.sub("", text)
    text = _TITLES.sub("", text if is_claimed else text.replace("almost surely", ""))
    known = LINKING if not is_claimed else NARRATIVE if in_proof else STATING
    words = [word for word in text.split() if word not in known and not re.fullmatch(r"[#@%]\d+", word)]
    return [word for word in words if not (is_claimed and in_proof and _HARMLESS.fullmatch(word))]
