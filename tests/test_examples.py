import pytest


@pytest.mark.parametrize("file", ["concentration.toml", "concentration.py"])
def test_the_example_passes_and_replays(omniverify, root, tmp_path, file):
    outcome = omniverify("check", root / "examples" / file, "--json", "--out", tmp_path)
    claims = {claim["id"]: claim for claim in outcome.json["claims"]}
    assert (outcome.code, claims["hoeffding/lemma"]["verdict"], claims["hoeffding/too-good"]["verdict"]) == (
        0,
        "proved",
        "refuted",
    )
    assert omniverify("replay", tmp_path).code == 0
    if file.endswith(".py"):
        theorem = claims["hoeffding/theorem"]
        assert (theorem["verdict"], [each["caught"] for each in theorem["controls"]]) == ("tested", [True, True])


def test_hoeffdings_inequality_is_proved_from_the_lemma(omniverify, root, tmp_path):
    outcome = omniverify("check", root / "examples" / "hoeffding.toml", "--json", "--out", tmp_path)
    found = [(claim["verdict"], claim["evidence"]["basis"], claim["uses"]) for claim in outcome.json["claims"]]
    assert found == [("proved", "kernel", []), ("proved", "kernel", ["lemma"])]
    assert omniverify("replay", tmp_path).code == 0


def test_the_example_draft_has_one_slip_and_replays(omniverify, root, tmp_path):
    outcome = omniverify("check", root / "examples" / "draft.tex", "--json", "--out", tmp_path)
    others = [claim for claim in outcome.json["claims"] if claim["verdict"] != "proved"]
    assert (outcome.code, [(claim["id"], claim["source"]["line"]) for claim in others]) == (
        1,
        [("lem:tuning/step-2", 37)],
    )
    assert omniverify("replay", tmp_path).code == 0
