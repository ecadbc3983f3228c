"""Check saved evidence again, with no search: one certificate, or all those of a report against its claims."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from verify.claims import formal
from verify.errors import CertificateRejected, InputError
from verify.evidence import Verdict
from verify.prover import replay
from verify.prover.statement import read
from verify.report import certificates, files
from verify.report.certificates import Holder
from verify.report.inequality import Replayed, ReplayReport
from verify.results import SCHEMA, ClaimResult, SuiteReport


def audit(source: Path) -> ReplayReport:
    if source.is_dir() or source.name == files.REPORT:
        with files.locked(folder := source if source.is_dir() else source.parent):
            return _audit_report(folder)
    try:
        replayed = _accepted(replay(source), str(source), None)
    except CertificateRejected as error:
        replayed = Replayed(file=str(source), rejected=str(error))
    is_accepted = replayed.rejected is None
    return ReplayReport(source=str(source), accepted=is_accepted, verdict=replayed.verdict, replayed=(replayed,))


def _accepted(verdict: Verdict, file: str, claim: str | None) -> Replayed:
    return Replayed(file=file, claim=claim, verdict=verdict.status, reading=verdict.reading, witness=verdict.witness)


def _read(path: Path) -> dict[str, Any]:
    try:
        return msgspec.json.decode(path.read_bytes(), type=dict[str, Any])
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"cannot read {path}: {error}") from None


def _audit_report(folder: Path) -> ReplayReport:
    path = folder / files.REPORT
    data = _read(path)
    if data.get("schema") != SCHEMA or not isinstance(data.get("command"), str):
        raise InputError(f"{path} is not an omniverify report of schema {SCHEMA}")
    try:
        claims = msgspec.convert(data, SuiteReport).claims if "claims" in data else ()
        holders = list(certificates.holders(data))
    except (msgspec.ValidationError, RecursionError) as error:
        raise InputError(f"{path} is not a valid report: {error}") from None

    replayed: list[Replayed] = []
    uncertified = []
    for holder in holders:
        own = [_replay(reference, holder, folder) for reference in holder.data["certificates"]]
        replayed += own
        if not any(each.rejected for each in own):
            replayed += (Replayed(file=None, claim=holder.name, rejected=why) for why in _unsupported(holder, own))
        if holder.data.get("status") == "refuted" and not own:
            uncertified.append(holder.name)
    for claim in claims:
        own = [each for each in replayed if each.claim == claim.id]
        if not any(each.rejected for each in own):
            replayed += (Replayed(file=None, claim=claim.id, rejected=why) for why in _mismatches(claim, own))
    strays = files.saved_certificates(folder) - {each.file for each in replayed}
    replayed += (Replayed(file=file, rejected="it belongs to no claim of the report") for file in sorted(strays))
    is_accepted = not any(each.rejected for each in replayed)
    return ReplayReport(
        source=str(folder), accepted=is_accepted, replayed=tuple(replayed), uncertified=tuple(uncertified)
    )


def _replay(reference: Any, holder: Holder, folder: Path) -> Replayed:
    file = reference.get("file") if isinstance(reference, dict) else None
    if not isinstance(file, str) or not certificates.FILE.fullmatch(file):
        return Replayed(file=None, claim=holder.name, rejected=f"{file!r} names no certificate in the report's folder")
    try:
        certificate = _read(folder / file)
        verdict = replay(certificate)
        if reference != certificates.reference(holder.file(certificate), certificate):
            raise CertificateRejected("it is valid, but was not written for this claim as the report now states it")
    except (CertificateRejected, InputError) as error:
        return Replayed(file=file, claim=holder.name, rejected=str(error))
    return _accepted(verdict, file, holder.name)


def _unsupported(holder: Holder, own: list[Replayed]) -> Iterator[str]:
    """Where any command's verdict goes beyond its certificates."""
    status = holder.data.get("status")
    if status == "proved" and not any(each.verdict == "proved" for each in own):
        yield "it is reported as proved, but no certificate proves it"
    for field, in_evidence in (("verdict", status), ("witness", holder.data.get("witness"))):
        if holder.claim.get("evidence") is holder.data and holder.claim.get(field, in_evidence) != in_evidence:
            yield f"its {field} differs from that of its evidence"


def _mismatches(claim: ClaimResult, own: list[Replayed]) -> Iterator[str]:
    """A pointwise claim is read afresh from what was typed, and a certificate must be about exactly that."""
    if claim.verdict not in ("proved", "refuted"):
        return
    if claim.evidence is None:
        yield f"it is reported as {claim.verdict}, with no evidence"
    elif claim.typed:
        try:
            inequality = read(claim.typed)
        except InputError as error:
            yield f"its statement cannot be read: {error}"
            return
        stated = (claim.verdict, inequality.reading, claim.evidence.witness)
        if stated not in [(each.verdict, each.reading, each.witness) for each in own]:
            yield f"no certificate has its statement, {inequality.reading}, with its verdict and witness"
        elif not formal.is_shown_as(inequality, claim.statement):
            yield "the statement shown is not the one that was checked"
