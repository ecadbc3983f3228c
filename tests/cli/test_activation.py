import json
import shutil

import pytest

from verify.cli import main


def test_json(omniverify):
    outcome = omniverify("activation", "1/(1 + exp(-t))", "--at", "0,1/4", "--at", "2,0.5", "--json")
    report = outcome.json
    assert (outcome.code, report["schema"], report["admissible"], report["witness"]) == (0, 1, True, None)
    assert (report["lipschitz"]["exact"], report["alpha"]["hi"]) == ("1/4", "0")
    assert "log(r/(1 - r))" in report["link"]
    assert report["points"][0]["bregman"]["lo"].startswith("0.28768207245178092743")
    assert report["points"][1]["conjugate"]["lo"] == "inf"


def test_one_that_falls_exits_1_with_a_witness(omniverify):
    outcome = omniverify("activation", "-t", "--at", "-1,1", "--json")
    t1, t2 = map(float, outcome.json["witness"])
    assert (outcome.code, outcome.json["link"], outcome.json["points"][0]["link"]) == (1, None, None)
    assert t1 < t2


def test_the_terminal_names_the_rescaling_and_the_flat_piece(omniverify):
    outcome = omniverify("activation", "2*softshrink(t)", "--at", "1,0")
    assert outcome.code == 1
    assert all(
        words in outcome.out for words in ("not 1-Lipschitz", "rescaling", "flat piece from -1/2", "Theorem 3.2")
    )


def test_a_family_and_a_link(omniverify):
    family = omniverify("activation", "leaky_relu(t, a)", "--param", "a in (0,1]", "--json").json
    assert (family["alpha"]["exact"], family["ratio"]["exact"]) == ("a", "1/a")
    assert "r**2/(2*a)" in family["conjugate"]
    assert r"\log" in omniverify("activation", "--link", "log(r/(1 - r))", "--latex").out


def test_the_page_has_its_plots_and_its_certificates_replay(omniverify, tmp_path):
    assert omniverify("activation", "elu", "--out", tmp_path).code == 0
    assert len(json.loads((tmp_path / "report.json").read_text())["plots"]) == 3
    assert (tmp_path / "report.html").read_text().count("<svg") >= 3
    assert omniverify("replay", tmp_path).code == 0


@pytest.mark.parametrize(
    "words",
    [["sigmoid"], ["gelu"], ["sign(t)"], ["0.9*sigmoid(t)"], ["--link", "r + log(r)"], ["a*t", "--param", "a > 0"]],
    ids=" ".join,
)
def test_every_verdict_of_a_report_has_its_certificate(words, omniverify, tmp_path):
    assert omniverify("activation", *words, "--out", tmp_path).code in (0, 1)
    assert omniverify("replay", tmp_path).code == 0


@pytest.mark.parametrize(
    ("words", "wanted"),
    [
        (["log(1 + exp(-t))"], "1 0 -1 1/4"),
        (["max(0, 1 - t)"], "1 0 -1 oo"),
        (["-log(t)", "--on", "[1/10,1]"], "10 -1 -10 100"),
        (["(t - y)^2/2", "--on", "[0,1]", "--param", "y in [0,1/2]"], "1 - y|1 - y|-y|1"),
    ],
)
def test_the_constants_of_a_loss(words, wanted, omniverify, tmp_path):
    outcome = omniverify("activation", *words, "--constants", "--json", "--out", tmp_path)
    found = [outcome.json[name]["exact"] for name in ("lipschitz", "largest_slope", "alpha", "smoothness")]
    assert (outcome.code, found) == (0, wanted.split("|" if "|" in wanted else " "))
    assert omniverify("replay", tmp_path).code == 0


def test_constants_that_stay_open_exit_3(omniverify):
    assert omniverify("activation", "max(a*t, t)", "--param", "a in (0,2)", "--constants").code == 3


def test_one_that_falls_is_told_once_that_nothing_applies(omniverify):
    printed = omniverify("activation", "abs(t)").out
    assert "None of the paper's results" in printed and "does not apply" not in printed


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("activation") / "out"
    words = ["2*leaky_relu(t, a)", "--param", "a in (0,1]", "--on", "[-1,1/2]"]
    assert main(["activation", *words, "--out", str(folder)]) == 1
    return folder


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda report: None, None),
        (lambda report: report.update(reading="2*leaky_relu(t, a/2)"), "not about this activation"),
        (lambda report: report.update(on="[-2,1/2]"), "not about this activation"),
        (lambda report: report.update(parameters={"a": "(0,2]"}), "not about this activation"),
        (lambda report: report.update(monotone=False), "`monotone` differs"),
        (lambda report: report.update(admissible=True), "`admissible` differs"),
        (lambda report: report["lipschitz"].update(hi="1.9"), "`lipschitz` is not the bound"),
        (lambda report: report["alpha"].update(exact="3*a"), "`alpha` is not the bound"),
        (lambda report: report["bounds"].pop("largest_slope"), "no theorem bounds"),
        (lambda report: report["conditions"].update(lipschitz=report["conditions"]["monotone"]), "not about this"),
    ],
)
def test_replay_ties_the_theorems_to_the_report(edit, words, saved, omniverify, tmp_path):
    path = shutil.copytree(saved, tmp_path / "copy") / "report.json"
    edit(report := json.loads(path.read_text()))
    path.write_text(json.dumps(report))
    outcome = omniverify("replay", path, "--json")
    assert outcome.code == int(words is not None)
    assert words is None or any(words in (each["rejected"] or "") for each in outcome.json["replayed"])


def test_the_catalogue(omniverify, monkeypatch):
    monkeypatch.setattr("verify.activation.Activation.catalogue", ("relu", "selu"))
    relu, selu = omniverify("activation", "--catalogue", "--json").json["activations"]
    assert (relu["admissible"], selu["fails"]) == (True, ["1-Lipschitz"])
    assert "1.7581" in omniverify("activation", "--catalogue").out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "either"),
        (["t", "--link", "r"], "either"),
        (["sigmod(t)"], "sigmoid"),
        (["1/t"], "t = 0"),
        (["t", "--at", "1"], "two numbers"),
        (["t", "--at", "1,x"], "not a number"),
        (["t", "--on", "3"], "range"),
        (["a*t", "--param", "a > 0", "--at", "1,1"], "one activation"),
        (["t", "--catalogue"], "--catalogue"),
        (["t", "--constants", "--at", "1,1"], "--constants"),
        (["log(t)", "--constants"], "--on"),
    ],
)
def test_bad_input(words, cause, omniverify):
    assert cause in omniverify("activation", *words).refusal
