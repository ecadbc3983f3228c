"""`omniverify prove`."""

from pathlib import Path
from typing import Annotated

import typer

from verify.cli.common import AsJson, Exit, Given, Macros, On, Out, Seconds, Seed, Steps, deliver, say
from verify.errors import InputError
from verify.report import files
from verify.report.inequality import ProveReport, prove_view
from verify.results import versions


def prove(
    claim: Annotated[str, typer.Argument(metavar="CLAIM", help='Such as "log(1 + x) <= x", a chain, or an identity.')],
    on: On = None,
    given: Given = None,
    let: Annotated[
        list[str] | None, typer.Option(metavar="DEFINITION", help='A definition, such as "C(d) = log(d)/d".')
    ] = None,
    random: Annotated[
        list[str] | None, typer.Option(metavar="DECLARATION", help='Such as "X, Y in [0,1]" or "Z ~ Normal(0, 1)".')
    ] = None,
    independent: Annotated[
        list[str] | None, typer.Option(metavar="NAMES", help='One independent group, such as "X, Y".')
    ] = None,
    vectors: Annotated[list[str] | None, typer.Option(metavar="DECLARATION", help='Such as "u, v in R^d".')] = None,
    functions: Annotated[
        list[str] | None, typer.Option(metavar="DECLARATION", help='Such as "g: convex, smooth(L)".')
    ] = None,
    outline: Annotated[
        list[str] | None, typer.Option(metavar="LINE", help="A step to prove first, and then use.")
    ] = None,
    macro: Macros = None,
    latex: Annotated[bool, typer.Option("--latex", help="Print the statement and its proof as LaTeX.")] = False,
    seconds: Seconds = None,
    steps: Steps = None,
    seed: Seed = 0,
    certificate: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the proof or the witness.")] = None,
    out: Out = None,
    as_json: AsJson = False,
) -> Exit:
    """Prove a claim, or refute it with an exact counterexample."""
    from verify import prover
    from verify.prover.explain.document import as_document

    if latex and as_json:
        raise InputError("give --latex or --json, not both: the JSON has `latex` and `proof_latex`")
    if certificate is not None:
        files.require_writable(certificate.parent)
    statement = prover.Inequality(
        claim,
        on=on or (),
        given=given,
        let=let,
        random=random,
        independent=independent,
        vectors=vectors,
        functions=functions,
        outline=outline,
        macros=macro,
    )
    verdict = prover.prove(statement, seconds=seconds, seed=seed, steps=steps)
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
        deliver(report, prove_view, as_json=as_json, out=out, text=as_document(statement, verdict) if latex else None)
    if certificate is not None and not verdict.certificates:
        say(f"There is no certificate, so {certificate} was not written.")
    return {"proved": Exit.OK, "refuted": Exit.NO}.get(verdict.status, Exit.UNDECIDED)
