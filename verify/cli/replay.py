"""`omniverify replay`."""

from pathlib import Path
from typing import Annotated

import typer

from verify.cli.common import AsJson, Exit, deliver
from verify.report.inequality import replay_view


def replay(
    source: Annotated[Path, typer.Argument(metavar="FILE_OR_DIR", help="A certificate, or a folder written by --out.")],
    as_json: AsJson = False,
) -> Exit:
    """Check a certificate, or all those of a report, again."""
    from verify.claims.audit import audit

    report = audit(source)
    deliver(report, replay_view, as_json=as_json)
    return Exit.OK if report.accepted else Exit.NO
