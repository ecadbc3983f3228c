import json
import shutil

import pytest

from verify.cli import main

SUITE = """
import verify
by_a_run = verify.Verdict(status="refuted", summary="")
claims = [
    verify.Claim.inequality(id="true", statement="exp(x) >= 1 + x"),
    verify.Claim.inequality(id="false", statement="x^2 >= x", expected="refuted"),
    verify.Claim(id="prose", statement="Squares are not negative.", check=lambda seed: verify.prove("x^2 >= 0")),
    verify.Claim(id="run", statement="", check=lambda seed: by_a_run, expected="refuted"),
]
"""


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("replay")
    (folder / "suite.py").write_text(SUITE)
    assert main(["check", str(folder / "suite.py"), "--jobs", "1", "--out", str(folder / "out")]) == 0
    return folder / "out"


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


def certificate(folder, id):
    [path] = folder.glob(f"certificates/{id}-*.json")
    return path


def edit(path, change):
    data = json.loads(path.read_bytes())
    change(data)
    path.write_text(json.dumps(data))


@pytest.mark.parametrize(("claim", "code", "verdict"), [("exp(x) >= 1 + x", 0, "proved"), ("x^2 >= x", 1, "refuted")])
def test_a_saved_certificate_replays_until_its_statement_changes(omniverify, tmp_path, claim, code, verdict):
    path = tmp_path / "new folder/certificate.json"
    assert omniverify("prove", claim, "--certificate", path).code == code
    outcome = omniverify("replay", path, "--json")
    assert (outcome.code, outcome.json["verdict"]) == (0, verdict)
    edit(path, lambda data: data["statement"].update(claim=claim.replace(">=", "<=")))
    outcome = omniverify("replay", path, "--json")
    assert (outcome.code, outcome.json["accepted"], outcome.json["verdict"]) == (1, False, None)


@pytest.mark.parametrize("target", ["", "report.json"])
def test_a_report_replays_and_says_what_it_could_not_check(omniverify, folder, target):
    outcome = omniverify("replay", folder / target, "--json")
    replayed = [(each["claim"], each["verdict"]) for each in outcome.json["replayed"]]
    assert (outcome.code, replayed) == (0, [("true", "proved"), ("false", "refuted"), ("prose", "proved")])
    assert outcome.json["uncertified"] == ["run"]


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda folder: certificate(folder, "true").unlink(), "No such file"),
        (lambda folder: certificate(folder, "true").write_text("{"), "cannot read"),
        (lambda folder: edit(certificate(folder, "true"), lambda data: data.update(lemmas=[])), "true"),
        (lambda folder: edit(certificate(folder, "false"), lambda data: data.update(point={"x": "2"})), "false"),
        (lambda folder: shutil.copy(certificate(folder, "true"), certificate(folder, "prose")), "not written for this"),
        (
            lambda folder: shutil.copy(certificate(folder, "true"), folder / "certificates/x.json"),
            "belongs to no claim",
        ),
    ],
)
def test_damaged_certificates_are_rejected(omniverify, folder, damage, words):
    damage(folder)
    outcome = omniverify("replay", folder)
    assert (outcome.code, words in outcome.out.partition("Rejected")[2]) == (1, True)


@pytest.mark.parametrize(
    ("id", "change"),
    [
        ("true", lambda claim: claim["typed"].update(claim="exp(x) >= 2 + x")),
        ("true", lambda claim: claim.update(statement="$e^x > 2$")),
        ("true", lambda claim: claim["evidence"].update(certificates=[])),
        ("true", lambda claim: claim["evidence"].update(certificates=[{"file": "../report.json"}])),
        ("false", lambda claim: claim.update(verdict="proved")),
        ("false", lambda claim: claim["evidence"].update(witness={"x": "7"})),
        ("false", lambda claim: claim["evidence"].update(certificates=[])),
        ("prose", lambda claim: claim.update(statement="Cubes are not negative.")),
        ("prose", lambda claim: claim["evidence"]["certificates"][0]["statement"].update(claim="x^3 >= 0")),
        ("run", lambda claim: claim.update(verdict="proved", evidence=None)),
        ("run", lambda claim: claim.update(verdict="proved") or claim["evidence"].update(status="proved")),
    ],
)
def test_a_report_cannot_say_more_than_its_certificates(omniverify, folder, id, change):
    edit(folder / "report.json", lambda data: change(next(claim for claim in data["claims"] if claim["id"] == id)))
    outcome = omniverify("replay", folder, "--json")
    assert (outcome.code, {each["claim"] for each in outcome.json["replayed"] if each["rejected"]} - {None}) == (
        1,
        {id},
    )


@pytest.mark.parametrize(
    "contents", [None, "", "[]", '{"schema": 2}', '{"schema": 1, "command": "check", "claims": 3}']
)
@pytest.mark.parametrize("name", ["report.json", "certificate.json"])
def test_what_is_neither_report_nor_certificate_is_bad_input(omniverify, tmp_path, name, contents):
    if contents is not None:
        (tmp_path / name).write_text(contents)
    assert omniverify("replay", tmp_path / name).refusal.startswith("omniverify: ")
