"""The `omniverify` command: arguments and exit codes, and no mathematics. Each command imports its engine itself."""

from __future__ import annotations

import re
import sys
import traceback
from collections.abc import Sequence
from typing import Annotated, Any

import typer

from verify.cli.activation import activation
from verify.cli.bounds import bounds
from verify.cli.check import check
from verify.cli.common import Exit, say
from verify.cli.constant import constant
from verify.cli.fit import fit
from verify.cli.paper import paper
from verify.cli.prove import prove
from verify.cli.replay import replay
from verify.errors import CertificateRejected, InputError
from verify.results import versions
from verify.timebox import Stopped

_INTERRUPTED = 130

app = typer.Typer(add_completion=False, rich_markup_mode=None, context_settings={"help_option_names": ["-h", "--help"]})
for _command in (paper, activation, check, prove, constant, replay, fit, bounds):
    app.command()(_command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"omniverify {versions()['omniverify']}")
        raise typer.Exit


@app.callback()
def _omniverify(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Check the mathematics of learning theory. Every answer says how it is known.

    \b
    Exit status: 0 proved or as expected, 1 refuted or not as expected,
    2 bad input, 3 undecided, 4 a bug in omniverify.
    """


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        command = typer.main.get_command(app)
        words = _formulas_last(list(sys.argv[1:] if arguments is None else arguments) or ["--help"], command)
        with command.make_context("omniverify", words) as context:
            return int(command.invoke(context))
    except typer.Exit as stop:
        return stop.exit_code
    except typer.TyperException as error:
        return _fail(error.format_message(), Exit.BAD_INPUT)
    except InputError as error:
        return _fail(str(error), Exit.BAD_INPUT)
    except CertificateRejected as error:
        return _fail(f"certificate rejected: {error}", Exit.NO)
    except Stopped as error:
        return _fail(f"no answer: {error}", Exit.UNDECIDED)
    except KeyboardInterrupt:
        return _fail("interrupted", _INTERRUPTED)
    except Exception:
        traceback.print_exc()
        return _fail("this is a bug in omniverify; please report it with the traceback above", Exit.BUG)


def _fail(message: str, code: int) -> int:
    say(f"omniverify: {message}")
    return code


def _formulas_last(words: list[str], group: Any) -> list[str]:
    """Move a command's arguments behind "--", so that `-log(1 - t)` is not taken for an option."""
    for word in words:
        if not re.fullmatch("[^\ud800-\udfff]*", word):
            raise InputError(f"the argument {word!r} is not valid UTF-8")
    if words[0] not in group.commands:
        return words
    parameters = group.commands[words[0]].params
    take_values = {name for each in parameters if not getattr(each, "is_flag", True) for name in each.opts}
    options, arguments = [], []
    rest = iter(words[1:])
    for word in rest:
        if word == "--":
            arguments += list(rest)
        elif word in take_values:
            if (value := next(rest, None)) is None:
                raise InputError(f"{word} needs a value")
            options += [word, value]
        elif re.fullmatch(r"-h|--[A-Za-z][\w-]*(=.*)?", word, re.DOTALL):
            options.append(word)
        else:
            arguments.append(word)
    return [words[0], *options, "--", *arguments]
