import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest

from verify.cli import main
from verify.evidence import Bracket, Control, Plot, Run, Series, Verdict
from verify.report.files import locked
from verify.results import ClaimResult, Finding, SuiteReport


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def refusal(self):
        """The message of a command that refused its input, as it must: exit 2, one line, and no output."""
        assert (self.code, self.out, self.err.count("\n")) == (2, "", 1), self
        return self.err


@pytest.fixture
def omniverify(capsys):
    """The command line, in this process."""

    def run(*words):
        code = main([str(word) for word in words])
        return Outcome(code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[1]


@pytest.fixture(scope="session")
def released(root):
    """The certificates that releases wrote, by name."""
    rows = map(json.loads, (root / "tests/released/certificates.jsonl").read_bytes().splitlines())
    return {row["name"]: row["certificate"] for row in rows}


@pytest.fixture(scope="session")
def shell():
    """Run a command line as a user would, with this Python's commands on the PATH."""
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

    def run(line, folder):
        done = subprocess.run(line, shell=True, cwd=folder, env=environment, capture_output=True, text=True)
        return Outcome(done.returncode, done.stdout, done.stderr)

    return run


@pytest.fixture(scope="session")
def paper_run(shell, tmp_path_factory):
    """The outcome and the folder of one whole run of the paper, which is too long to repeat for each test."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    folder, saved = shared / "paper", shared / "paper-outcome.json"
    with locked(shared):  # The first of pytest's workers to come here runs it for all.
        if not saved.exists():
            folder.mkdir()
            saved.write_text(json.dumps(shell("omniverify paper --out .", folder)))
    return Outcome(*json.loads(saved.read_text())), folder


@pytest.fixture
def ends():
    """Whether a process ends. The wait is only a guard against hanging."""

    def wait(pid):
        for _ in range(400):
            try:
                if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                    return True
            except psutil.NoSuchProcess:
                return True
            time.sleep(0.05)
        return False

    return wait


@pytest.fixture
def timeless():
    """A report's JSON without its timings."""

    def strip(value):
        if isinstance(value, dict):
            return {key: strip(item) for key, item in value.items() if key != "seconds"}
        return [strip(item) for item in value] if isinstance(value, list) else value

    return strip


@pytest.fixture
def report_saying():
    """A suite's report that has the given text wherever a user can put some."""

    def make(text):
        number = Bracket("0.5", "0.5", text)
        evidence = Verdict(
            status="refuted",
            summary=text,
            reading=text,
            proof=(text,),
            certificates=({"kind": "refutation", "statement": {"claim": text, "on": [text], "given": [text]}},),
            witness={text: text},
            values={text: number},
            runs=(Run(name=text, measured=number, bound=number),),
            controls=(Control(text, False, text),),
            open_goals=(text,),
            notes=(text,),
            plots=(Plot(title=text, x_label=text, y_label=text, series=(Series(text, (0, 1), (0, 1)),) * 2),),
        )
        claim = ClaimResult(
            **dict.fromkeys(("id", "title", "place", "section", "statement"), text),
            verdict="refuted",
            expected="refuted",
            controls=evidence.controls,
            given=(text,),
            rests_on=(text,),
            finding=Finding(kind="typo", reading=text, guessed=text, repair=text, repaired_by=text),
            evidence=evidence,
        )
        return SuiteReport(
            command="check",
            title=text,
            summary=text,
            main=(text,),
            invocation=(text,),
            seed=0,
            versions={"omniverify": "0"},
            claims=(claim,),
        )

    return make
