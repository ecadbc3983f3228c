import subprocess
import sys

import pytest

import verify
from verify import timebox
from verify.claims import Suite

SLOW = ("sympy", "scipy", "matplotlib", "numba", "numpy", "hypothesis")


@pytest.mark.parametrize("code", ["import verify", "from verify.cli import main; main(['--help'])"])
def test_starting_up_loads_no_slow_library(code):
    code += f"; import sys; print([name for name in {SLOW} if name in sys.modules], file=sys.stderr)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stderr == "[]\n"


def test_every_public_name_loads():
    assert all(getattr(verify, name).__name__ == name for name in verify.__all__)
    assert not hasattr(verify, "absent")


@pytest.mark.parametrize("command", ["paper", "activation", "prove", "constant", "replay", "fit", "bounds", "check"])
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


@pytest.mark.parametrize(("error", "code"), [(KeyError("slip"), 4), (timebox.Stopped("out of memory"), 3)])
def test_a_bug_and_a_limit_have_their_own_exit_codes(omniverify, monkeypatch, error, code):
    def load(source):
        raise error

    monkeypatch.setattr(Suite, "load", load)
    outcome = omniverify("check", "any.toml")
    assert (outcome.code, "Traceback" in outcome.err) == (code, code == 4)


def test_a_closed_pipe_keeps_the_exit_code_and_a_full_disk_is_named(shell, tmp_path):
    piped = shell("{ omniverify prove 'x^2 >= 0'; echo $? >&2; } | true", tmp_path)
    assert piped.err == "0\n"
    assert "No space left" in shell("omniverify prove 'x^2 >= 0' > /dev/full", tmp_path).refusal
