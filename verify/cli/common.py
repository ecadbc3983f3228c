"""What every command shares: its exit codes, its common options, and how it hands over a result."""

from __future__ import annotations

import contextlib
import errno
import os
import sys
from collections.abc import Callable
from enum import IntEnum
from pathlib import Path
from typing import Annotated, TextIO

import typer

from verify.errors import InputError
from verify.report import files, wording
from verify.report.blocks import Page
from verify.report.certificates import Report, detach


class Exit(IntEnum):
    """What a command returns."""

    OK = 0
    NO = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    BUG = 4


def _writable(folder: Path | None) -> Path | None:
    if folder is not None:
        files.require_replaceable(folder)
    return folder


def _positive(seconds: float | None) -> float | None:
    if seconds is not None and not seconds > 0:
        raise typer.BadParameter(f"{seconds:g} is not a positive number.")
    return seconds


Seconds = Annotated[float | None, typer.Option(metavar="S", callback=_positive, help="A time limit for each claim.")]
On = Annotated[
    list[str] | None,
    typer.Option(metavar="RANGE", help='A variable\'s range, such as "x in (0,1]". Default: the real line.'),
]
Given = Annotated[list[str] | None, typer.Option(metavar="CONDITION", help='A side condition, such as "p <= q".')]
Macros = Annotated[
    list[str] | None,
    typer.Option(metavar="DEFINITION", help=r"A LaTeX macro, such as '\newcommand{\eps}{\varepsilon}'."),
]
Steps = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="The search's budget. Raise it if the answer is undecided.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object, and nothing else, on standard output.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="The same seed gives the same result.")]
Out = Annotated[
    Path | None,
    typer.Option(metavar="DIR", callback=_writable, help="Write the report here: HTML, Markdown, JSON, certificates."),
]


def say(message: str) -> None:
    """One line on standard error, if there is still anywhere to say it."""
    try:
        print(wording.one_line(message), file=sys.stderr, flush=True)
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Let nothing more reach a stream that has failed. Python flushes it once more as it exits."""
    with contextlib.suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def deliver(
    report: Report,
    view: Callable[[Report], Page],
    *,
    as_json: bool,
    out: Path | None = None,
    brief: Callable[[Report], Page] | None = None,
    text: str | None = None,
) -> None:
    """Print a result and write its folder. `brief` is the terminal's view, where `view` is too long for it.

    `text` is printed in place of either.
    """
    try:
        if out is not None:
            files.write_report(out, report, view)
    finally:  # A long run's answer is worth showing even if it cannot be saved.
        if as_json:
            write_output(files.encode(detach(report, are_saved=out is not None)[0]))
        elif text is not None:
            write_output(text.encode())
        else:
            from verify.report import terminal

            write_output(terminal.render((brief or view)(report), for_screen=sys.stdout.isatty()).encode())
    if out is not None:
        say(f"Wrote {out / 'report.html'}, with report.md, report.json and certificates/ beside it.")


def write_output(output: bytes) -> None:
    """A reader that stops early, as `head` does, leaves the exit code as it is."""
    try:
        sys.stdout.buffer.write(output)
        sys.stdout.flush()
    except OSError as error:
        discard(sys.stdout)
        if not isinstance(error, BrokenPipeError):
            cause = "it is closed" if error.errno == errno.EBADF else error.strerror
            raise InputError(f"cannot write to standard output: {cause}") from None
