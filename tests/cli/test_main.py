import re
import subprocess
import sys

import pytest

import verify
from verify import timebox
from verify.claims import Suite

SLOW = ("sympy", "scipy", "matplotlib", "numba", "numpy", "hypothesis", "pyarrow", "sklearn")
COMMANDS = ("paper", "activation", "prove", "constant", "replay", "fit", "bounds", "check")


@pytest.mark.parametrize("code", ["import verify", "from verify.cli import main; main(['--help'])"])
def test_starting_up_loads_no_slow_library(code):
    code += f"; import sys; print([name for name in {SLOW} if name in sys.modules], file=sys.stderr)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stderr == "[]\n"


def test_every_public_name_loads():
    assert all(getattr(verify, name).__name__ == name for name in verify.__all__)
    assert not hasattr(verify, "absent")


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_is_listed_and_takes_json(omniverify, command):
    assert f"\n  {command} " in omniverify().out
    code, out, _ = omniverify(command, "-h")
    assert (code, "--json" in out) == (0, True)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["prov"], "Did you mean 'prove'"),
        (["prove"], "CLAIM"),
        (["prove", "x <= 1", "--jsn"], "--json"),
        (["prove", "x <= 1", "--on"], "--on needs a value"),
        (["prove", "x", "<=", "1"], "extra argument"),
        (["prove", "x <= \udcff"], "not valid UTF-8"),
        (["prove", "x <= 1", "--seconds", "nan"], "--seconds"),
        (["paper", "--activation", "t +"], "position 4"),
        (["paper", "--only", "lema-4.2"], "did you mean 'lemma-4.2'"),
        (["paper", "--jobs", "0"], "--jobs"),
        (["paper", "--seed", "-1"], "--seed"),
        (["paper", "--out", __file__ + "/out"], "is not a folder"),
    ],
)
def test_a_misused_command_gives_one_line(omniverify, words, cause):
    assert cause in omniverify(*words).refusal


@pytest.mark.parametrize(
    ("error", "code"),
    [(KeyError("slip"), 4), (timebox.Stopped("out of memory"), 3), (MemoryError(), 3), (KeyboardInterrupt(), 130)],
)
def test_a_bug_and_a_limit_have_their_own_exit_codes(omniverify, monkeypatch, error, code):
    def load(source, macros):
        raise error

    monkeypatch.setattr(Suite, "load", load)
    outcome = omniverify("check", "any.toml")
    assert (outcome.code, "Traceback" in outcome.err, "slip" in outcome.err) == (code, code == 4, code == 4)


def test_a_closed_pipe_keeps_the_exit_code_and_a_full_disk_is_named(shell, tmp_path):
    piped = shell("{ omniverify prove 'x^2 >= 0'; echo $? >&2; } | true", tmp_path)
    assert piped.err == "0\n"
    assert "No space left" in shell("omniverify prove 'x^2 >= 0' > /dev/full", tmp_path).refusal


def test_closed_output_is_named_and_loses_no_file(shell, omniverify, tmp_path):
    closed = shell("omniverify prove 'x^2 >= 0' --certificate proof.json --out report >&-", tmp_path)
    assert "standard output: it is closed" in closed.refusal
    assert omniverify("replay", tmp_path / "proof.json").code == omniverify("replay", tmp_path / "report").code == 0
    assert "No space left" in shell("omniverify --help > /dev/full", tmp_path).refusal


@pytest.mark.parametrize("streams", ["2>&- <&-", "2>/dev/full"])
def test_with_nowhere_to_complain_the_output_is_still_one_object(shell, tmp_path, streams):
    outcome = shell(f"omniverify prove 'x^2 >= 0' --json --out report {streams}", tmp_path)
    assert (outcome.code, outcome.json["verdict"]) == (0, "proved")
    assert shell(f"omniverify prove 'x >' --json {streams}", tmp_path) == (2, "", "")


def test_a_deleted_working_folder_is_named(shell, tmp_path):
    line = "mkdir gone && cd gone && rmdir ../gone && omniverify prove 'x^2 >= 0' --out report"
    assert "working folder has been deleted" in shell(line, tmp_path).refusal


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_keeps_its_value_when_formulas_are_moved_last(omniverify, command):
    for option in re.findall(r"^  (--[a-z-]+) [^ ]", omniverify(command, "-h").out, re.MULTILINE):
        assert f"{option} needs a value" in omniverify(command, option).refusal


def test_a_command_leaves_the_callers_exception_hook(omniverify):
    hook = sys.excepthook
    assert omniverify("--version").code == 0
    assert sys.excepthook is hook
