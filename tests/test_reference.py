"""The paper gets its expected verdicts, and the tracked run in reports/ says the same."""

import json

import msgspec

from verify.report import markdown, suite
from verify.results import SuiteReport

STALE = "reports/ is stale: run `make reference`"


def verdicts(folder):
    fields = ("statement", "verdict", "expected", "vacuous", "finding", "rests_on")
    return {
        claim["id"]: {field: claim[field] for field in fields}
        | {each["name"]: each["caught"] for each in claim["controls"]}
        for claim in json.loads((folder / "report.json").read_bytes())["claims"]
    }


def test_every_claim_of_the_paper_has_its_expected_verdict(paper_run):
    outcome, folder = paper_run
    assert [id for id, claim in verdicts(folder).items() if claim["verdict"] != claim["expected"]] == [], outcome.out
    assert outcome.code == 0, outcome.err


def test_the_reference_run_has_todays_verdicts(root, paper_run):
    assert verdicts(root / "reports") == verdicts(paper_run[1]), STALE


def test_the_reference_markdown_follows_from_its_json(root):
    report = msgspec.json.decode((root / "reports/report.json").read_bytes(), type=SuiteReport)
    assert markdown.render(suite.view(report)).encode() == (root / "reports/report.md").read_bytes(), STALE


def test_the_papers_certificates_replay(omniverify, paper_run):
    outcome = omniverify("replay", paper_run[1])
    assert outcome.code == 0, outcome.out
