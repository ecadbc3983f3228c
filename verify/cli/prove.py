"""`omniverify prove`."""

from pathlib import Path
from typing import Annotated

import typer

from verify.cli.common import AsJson, Exit, Given, On, Out, Seconds, Seed, Steps, deliver, say
from verify.report import files
from verify.report.inequality import ProveReport, prove_view
from verify.results import versions


def prove(
    claim: Annotated[str, typer.Argument(metavar="CLAIM", help='Such as "log(1 + x) <= x", a chain, or an identity.')],
    on: On = None,
    given: Given = None,
    seconds: Seconds = None,
    steps: Steps = None,
    seed: Seed = 0,
    certificate: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the proof or the witness.")] = None,
    out: Out = None,
    as_json: AsJson = False,
) -> Exit:
    """Prove an inequality, or refute it with an exact point."""
    from verify import prover
    from verify.kernel.budget import DEFAULT_STEPS

    if certificate is not None:
        files.require_writable(certificate.parent)
    statement = prover.Inequality(claim, on=on or (), given=given or ())
    verdict = prover.prove(statement, seconds=seconds, seed=seed, steps=steps or DEFAULT_STEPS)
    report = ProveReport(
        verdict=verdict.status,
        witness=verdict.witness,
        reading=statement.reading,
        latex=statement.latex,
        evidence=verdict,
        seed=seed,
        versions=versions(),
    )
    try:
        if certificate is not None and verdict.certificates:
            [body] = verdict.certificates
            files.write_files(certificate.parent, {certificate.name: files.encode(body)})
    finally:  # Neither the certificate nor the answer is lost because the other cannot be written.
        deliver(report, prove_view, as_json=as_json, out=out)
    if certificate is not None and not verdict.certificates:
        say(f"There is no certificate, so {certificate} was not written.")
    return {"proved": Exit.OK, "refuted": Exit.NO}.get(verdict.status, Exit.UNDECIDED)
