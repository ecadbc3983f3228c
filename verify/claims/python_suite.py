"""Load a suite from Python code: a file or a module that defines `suite`. This runs that code."""

from __future__ import annotations

import importlib
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from types import ModuleType

from verify.claims.claim import Claim
from verify.claims.suite import Suite
from verify.errors import InputError
from verify.evidence import Verdict


@dataclass(frozen=True)
class CheckInFile:
    """A claim's check, with the source that defines it."""

    code: bytes
    file: Path
    id: str

    def found(self) -> Callable[[int], Verdict]:
        return {claim.id: claim for claim in _suite_in(self.code, self.file).claims}[self.id].check

    def __call__(self, seed: int) -> Verdict:
        return self.found()(seed)


def read(path: Path) -> Suite:
    """The suite of a file. A worker cannot import a file by name, so each check carries the source to it."""
    try:
        code = path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    file = path.absolute()
    suite = _loaded(str(path), str(file), lambda: _suite_in(code, file))
    claims = [replace(claim, check=CheckInFile(code, file, claim.id)) for claim in suite.claims]
    return replace(suite, claims=claims)


def import_suite(name: str) -> Suite:
    """The suite of a module, found as `python -m` would find it."""
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)

    def load() -> Suite:
        try:
            return _suite_of(importlib.import_module(name))
        except ModuleNotFoundError as error:
            if f"{name}.".startswith(f"{error.name}."):
                raise InputError("no such file or module") from None
            raise

    return _loaded(name, name.replace(".", "/"), load)


def _loaded(label: str, file: str, load: Callable[[], Suite]) -> Suite:
    """Whatever goes wrong while the user's code loads is bad input, at the line of theirs that was running."""
    try:
        return load()
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if Path(file).as_posix() in Path(frame.filename).as_posix()]
        place = f"{label}, line {lines[-1]}" if lines else label
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{place}: {cause}") from None


@cache
def _suite_in(code: bytes, file: Path) -> Suite:
    module = ModuleType("omniverify_suite")
    module.__file__ = str(file)
    if str(file.parent) not in sys.path:
        sys.path.append(str(file.parent))  # For the modules beside it.
    sys.modules[module.__name__] = module  # Dataclasses look their module up while they are being defined.
    try:
        exec(compile(code, str(file), "exec", dont_inherit=True), vars(module))
        return _suite_of(module)
    finally:
        del sys.modules[module.__name__]


def _suite_of(module: ModuleType) -> Suite:
    found = getattr(module, "suite", None)
    if found is None:
        suites = [value for value in vars(module).values() if isinstance(value, Suite)]
        found = suites[0] if len(suites) == 1 else getattr(module, "claims", None)
    if callable(found):
        found = found()
    if isinstance(found, list | tuple) and all(isinstance(item, Claim) for item in found):
        return Suite(title=Path(module.__file__ or module.__name__).stem, claims=found)
    if not isinstance(found, Suite):
        raise InputError("it defines no suite; add `suite = verify.Suite(title=..., claims=[...])`")
    return found
