import numpy as np
import pytest


@pytest.fixture(scope="module")
def anes96(root):
    return root / "proofs_checks" / "data" / "anes96.csv"


def test_it_reports_both_parts_beside_the_baselines(omniverify, anes96):
    result = omniverify("fit", anes96, "--label", "y", "--json")
    report = result.json
    assert (result.code, report["schema"], report["rows"], report["features"]) == (0, 1, 944, 9)
    train, test = report["train"], report["test"]
    assert (train["rows"], test["rows"]) == (708, 236)
    assert train["certificate"] == pytest.approx(train["calibration_error"] + train["multiaccuracy"])
    baselines = {each["name"]: each["test"] for each in report["baselines"]}
    assert baselines.pop("constant") > 0.2
    assert max(test["squared_error"], *baselines.values()) < 0.08
    assert report == omniverify("fit", anes96, "--label", "y", "--json").json
    assert test != omniverify("fit", anes96, "--label", "y", "--json", "--seed", 1).json["test"]


def test_past_the_noise_it_reaches_epsilon_and_the_audit_shows_the_cost(omniverify, anes96):
    report = omniverify("fit", anes96, "--label", "y", "--past-noise", "--epsilon", 0.02, "--json").json
    assert report["train"]["certificate"] <= 0.02 < report["test"]["certificate"]
    assert not report["stopped_at_noise"]


def test_a_test_table_is_matched_by_name_and_not_trained_on(omniverify, anes96, tmp_path):
    rows = [line.split(",")[::-1] for line in anes96.read_text().splitlines()]
    (tmp_path / "same.csv").write_text("\n".join(map(";".join, rows)))
    report = omniverify("fit", anes96, "--label", "y", "--test", tmp_path / "same.csv", "--json").json
    assert report["train"]["rows"] == 944
    assert report["test"] == pytest.approx(report["train"])


def test_the_page_says_what_is_guaranteed_and_keeps_names_as_text(omniverify, tmp_path):
    x = np.random.default_rng(0).random(60)
    (tmp_path / "t.csv").write_text("a,<b>$c$,y\n" + "".join(f"{value},1,{value > 0.5}\n" for value in x))
    result = omniverify("fit", tmp_path / "t.csv", "--label", "y", "--out", tmp_path / "out")
    page = (tmp_path / "out" / "report.html").read_text()
    assert "training sample only" in " ".join(result.out.split())
    assert "&lt;b&gt;$c$" in page
    assert "<svg" in page


def test_bad_input_gives_one_line(omniverify, anes96, tmp_path):
    (tmp_path / "one.csv").write_text("a,y\n1,1\n")
    assert "No such file" in omniverify("fit", tmp_path / "absent.csv", "--label", "y").refusal
    assert "no column 'vote'" in omniverify("fit", anes96, "--label", "vote").refusal
    assert "outside [0,1]" in omniverify("fit", anes96, "--label", "age").refusal
    assert "epsilon" in omniverify("fit", anes96, "--label", "y", "--epsilon", "nan").refusal
    assert "one row" in omniverify("fit", tmp_path / "one.csv", "--label", "y").refusal


def test_a_table_with_text_and_gaps_fits_with_only_its_label(omniverify, tmp_path):
    rng = np.random.default_rng(0)
    for name, rows in (("train", 400), ("test", 100)):
        lines = ["id,seen,ward,dose,outcome"]
        for row, ward in enumerate(rng.choice(["east", "north", "west"], rows)):
            dose = f"{rng.random():.2f}" if row % 9 else "NA"
            lines.append(f"P{row},2024-01-{row % 28 + 1:02},{ward},{dose},{'ill' if ward == 'north' else 'well'}")
        (tmp_path / f"{name}.csv").write_text("\n".join(lines))
    words = ("fit", tmp_path / "train.csv", "--label", "outcome", "--test", tmp_path / "test.csv", "--json")
    report = omniverify(*words, "--positive", "ill").json
    assert report["feature_names"] == ["ward = east", "ward = north", "ward = west", "dose", "dose is missing"]
    assert report["test"]["squared_error"] < 0.01
    notes = " ".join(report["notes"])
    assert all(part in notes for part in ("'id'", "'seen'", "'ill' counts as 1", "Test table: Column 'dose'"))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(6))
def test_entries_near_the_largest_float_give_a_fit(omniverify, tmp_path, seed):
    (tmp_path / "huge.csv").write_text("a,y\n1e308,0\n-1e308,1\n1e308,1\n3,0\n3.1,1\n3.2,0\n3.3,1\n")
    report = omniverify("fit", tmp_path / "huge.csv", "--label", "y", "--seed", seed, "--json", "--out", tmp_path).json
    assert all(
        0 <= error <= 1 for error in (report["test"]["squared_error"], *(b["test"] for b in report["baselines"]))
    )


@pytest.mark.parametrize("megabytes", [150, 330, 520, 1500])
def test_too_little_memory_gives_one_line(shell, anes96, tmp_path, megabytes):
    outcome = shell(f"ulimit -v {megabytes << 10}; timeout 100 omniverify fit {anes96} --label y --json", tmp_path)
    if outcome.code or megabytes < 400:
        assert (megabytes < 1000, *outcome) == (True, 3, "", "omniverify: no answer: out of memory\n")
    else:
        assert outcome.json["rows"] == 944
