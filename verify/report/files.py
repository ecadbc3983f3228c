"""Write a report's folder so that neither a full disk nor an interruption damages what was there."""

from __future__ import annotations

import contextlib
import os
import re
import signal
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from verify.errors import InputError
from verify.report import certificates
from verify.report.blocks import Page
from verify.report.certificates import Report

REPORT = "report.json"
_LINE = 120


def encode(data: object) -> bytes:
    """JSON for people and for diffs: indented, except where a value fits on a line or is a list of numbers."""

    def layout(value: Any, indent: bytes) -> bytes:
        flat = msgspec.json.encode(value)
        if len(flat) <= _LINE or not isinstance(value, dict | list) or not re.search(rb'["\[]', flat[1:]):
            return flat
        inner = indent + b" "
        if isinstance(value, dict):
            rows = [msgspec.json.encode(key) + b": " + layout(item, inner) for key, item in value.items()]
        else:
            rows = [layout(item, inner) for item in value]
        return flat[:1] + b"\n" + b",\n".join(inner + row for row in rows) + b"\n" + indent + flat[-1:]

    return layout(msgspec.json.decode(msgspec.json.encode(data)), b"") + b"\n"


def write_report(folder: Path, report: Report, view: Callable[[Report], Page]) -> None:
    """Write report.json, its two pages and its certificates, and remove the certificates of an earlier report."""
    from verify.report import html, markdown

    report, bodies = certificates.detach(report)
    page = view(report)
    # Certificates go first and are named by their contents, so whichever report.json is in place finds its own.
    contents = {file: msgspec.json.encode(body) + b"\n" for file, body in bodies.items()}
    contents |= {"report.html": html.render(page).encode(), "report.md": markdown.render(page).encode()}
    contents[REPORT] = encode(report)
    with _uninterrupted():
        write_files(folder, contents)
        with contextlib.suppress(OSError):
            (folder / certificates.FOLDER).mkdir(exist_ok=True)
            for file in saved_certificates(folder) - contents.keys():
                if certificates.FILE.fullmatch(file):
                    (folder / file).unlink()


def saved_certificates(folder: Path) -> set[str]:
    return {f"{certificates.FOLDER}/{path.name}" for path in (folder / certificates.FOLDER).glob("*.json")}


def require_writable(folder: Path) -> None:
    """Refuse now a folder that could not be written after a long run."""
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    if not existing.is_dir():
        raise InputError(f"cannot write to {folder}: {existing} is not a folder")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise InputError(f"cannot write to {folder}: permission denied")


def write_files(folder: Path, contents: Mapping[str, bytes]) -> None:
    """Put each file in place, in order, once all of them are safely on the disk."""
    try:
        for name in contents:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            if (folder / name).is_dir():
                raise InputError(f"cannot write {folder / name}: it is a folder")
        with tempfile.TemporaryDirectory(prefix=".omniverify-", dir=folder) as staging:
            staged = {name: Path(staging, str(number)) for number, name in enumerate(contents)}
            for name, path in staged.items():
                with path.open("wb") as file:
                    file.write(contents[name])
                    file.flush()
                    os.fsync(file.fileno())
            for name, path in staged.items():
                path.replace(folder / name)
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror or error}") from None


@contextlib.contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C and a request to terminate until the block is over."""
    held: list[int] = []
    signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    handlers = {number: signal.signal(number, lambda number, _frame: held.append(number)) for number in signals}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for received in held:
            signal.raise_signal(received)
