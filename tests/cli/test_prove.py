from fractions import Fraction

import pytest


@pytest.mark.parametrize(
    "words",
    [
        ["-log(1 - t) >= t", "--on", "t in [0,1)"],
        ["--on=t in [0,1)", "-log(1-t)>=t"],
        ["--on", "t in [0,1)", "--", "-log(1-t)>=t"],
        ["-h <= 1", "--given", "-h <= 0"],
    ],
)
def test_a_formula_may_start_with_a_minus(omniverify, words):
    outcome = omniverify("prove", "--json", *words)
    assert (outcome.code, outcome.json["schema"], outcome.json["verdict"], outcome.json["witness"]) == (
        0,
        1,
        "proved",
        None,
    )


def test_a_refutation_has_an_exact_witness(omniverify):
    outcome = omniverify("prove", "x^2 >= x", "--on", "x in [0,2]", "--json")
    assert (outcome.code, outcome.json["verdict"]) == (1, "refuted")
    assert 0 < Fraction(outcome.json["witness"]["x"]) < 1
    assert f"x = {outcome.json['witness']['x']}" in omniverify("prove", "x^2 >= x", "--on", "x in [0,2]").out


def test_the_terminal_repeats_the_reading_and_shows_the_proof(omniverify):
    report = omniverify("prove", "e^x ≥ 1+x", "--json").json
    shown = omniverify("prove", "e^x ≥ 1+x").out
    assert report["evidence"]["proof"]
    assert all(line in shown for line in (report["reading"], *report["evidence"]["proof"]))


def test_steps_sets_the_budget_and_no_file_is_named_that_was_not_written(omniverify):
    assert omniverify("prove", "exp(x) >= 1 + x", "--steps", 1).code == 3
    outcome = omniverify("prove", "exp(x) >= 1 + x", "--steps", 10**6, "--json")
    assert (outcome.code, [each["file"] for each in outcome.json["evidence"]["certificates"]]) == (0, [None])


def test_out_of_time_is_undecided_and_writes_no_certificate(omniverify, tmp_path):
    hard = ["kl(y, p) >= 2*(y - p)^2", "--on", "y in [0,1]", "--on", "p in (0,1)"]
    outcome = omniverify("prove", *hard, "--seconds", 1e-6, "--json", "--certificate", tmp_path / "proof.json")
    assert (outcome.code, outcome.json["verdict"], list(tmp_path.iterdir())) == (3, "undecided", [])


@pytest.mark.parametrize(
    "words", [["x <="], ["x + 1"], ["1/x > 0", "--on", "x in [0,1]"], ["x >= 0", "--on", "x in [1,0]"]]
)
def test_a_bad_claim_gives_one_line(omniverify, words):
    assert omniverify("prove", *words, "--json").refusal.startswith("omniverify: ")
