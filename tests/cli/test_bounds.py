import pytest


def verdicts(result):
    return {claim["id"]: claim["verdict"] for claim in result.json["claims"]}


def test_a_scenario_passes_the_theorems_whose_hypotheses_it_meets(omniverify):
    result = omniverify("bounds", "bi-lipschitz", "--json")
    found = verdicts(result)
    assert result.code == 0
    assert {found[id] for id in ("thm-2.1", "thm-b.1", "thm-3.1", "thm-3.2", "lemma-3.3")} == {"tested"}
    assert found["thm-4.1"] == found["thm-4.3"] == "inapplicable"


def test_the_printed_schedule_is_refuted_on_a_table_and_the_repaired_one_is_not(omniverify, tmp_path):
    (tmp_path / "rare.csv").write_text("x,y\n-1,0.045\n1,0.045\n")
    words = ("bounds", tmp_path / "rare.csv", "--label", "y", "--epsilon", 0.1, "--link-bound", 4, "--json")
    printed = omniverify(*words, "--schedule", "printed", "--out", tmp_path / "out")
    assert (printed.code, verdicts(printed)["thm-3.2"]) == (1, "refuted")
    assert omniverify("replay", tmp_path / "out").code == 0
    assert omniverify(*printed.json["invocation"][1:]).code == 1
    assert verdicts(omniverify(*words, "--schedule", "repaired"))["thm-3.2"] == "tested"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["platea"], "did you mean 'plateau'"),
        (["plateau", "--learner", "svm"], "choose from omnipredictor"),
        (["plateau", "--schedule", "slow"], "no schedule 'slow'"),
        (["plateau", "--learner", "isotron", "--schedule", "fast"], "only Algorithm 1"),
        (["plateau", "--epsilon", "0"], "epsilon must lie"),
        (["plateau", "--norm-bound", "nan"], "norm bound must lie"),
        (["plateau", "--schedule", "printed", "--norm-bound", "0.5"], "at least 1"),
        (["plateau", "--activation", "t +"], "t +"),
        (["plateau", "--activation", "t^2", "--learner", "glmtron"], "non-decreasing"),
        (["table.csv"], "--label"),
        (["absent.csv", "--label", "y"], "No such file"),
    ],
)
def test_bad_input_gives_one_line(omniverify, words, cause):
    assert cause in omniverify("bounds", *words).refusal
