"""Verdicts that take more than one call of the prover."""

from collections.abc import Mapping
from fractions import Fraction

from msgspec.structs import replace

import verify
from verify import Bracket, Verdict


def refuted_by_family(summary: str, family: Verdict, member: Verdict) -> Verdict:
    """Against "there is a constant": a proof that a whole family fails, and one exact member of it."""
    for part, status in ((family, "proved"), (member, "refuted")):
        if part.status != status:
            return Verdict(status="undecided", summary=f"The counterexample was not confirmed: {part.summary}")
    return replace(
        member,
        summary=summary,
        proof=(f"The family: {family.reading}.", *family.proof),
        certificates=(*member.certificates, *family.certificates),
    )


def best_constant(seed: int, *, stated: str, printed: Fraction, on: Mapping[str, str], **ratio: str) -> Verdict:
    """Bracket the sup or inf of a ratio, and hold `stated`, a claim about {C}, against the whole bracket."""
    found = verify.constant(sup=ratio.get("sup"), inf=ratio.get("inf"), on=on)
    value = found.value
    if not found.settled:
        return Verdict(status="undecided", summary=f"The best constant is only known to lie in {value}.")
    claim = " and ".join(
        stated.format(C=f"({end})") for end in ([value.exact] if value.exact else [value.lo, value.hi])
    )
    agreement = verify.prove(claim, seed=seed)
    values = {"printed constant": Bracket.between(printed, printed, exact=str(printed)), "best constant": value}
    if agreement.status != "proved":
        return replace(agreement, values=values)
    return Verdict(
        status="proved",
        basis="derived",
        summary="The kernel checked the bound. That no better constant holds is outside its certificate, and follows "
        f"from the ratio's value or limit: {found.where}.",
        reading=found.reading,
        proof=tuple(line for certificate in found.certificates for line in verify.replay(certificate).proof),
        certificates=found.certificates,
        values=values,
    )
