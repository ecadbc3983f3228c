"""Whatever a release saved still replays."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

import verify

HERE = Path(__file__).parent


def test_the_first_releases_certificates_are_untouched():
    lines = (HERE / "certificates.jsonl").read_bytes().splitlines()[:272]
    assert (
        hashlib.sha256(b"".join(lines)).hexdigest()
        == "db1cf61e3e254e80b646d6bc1bd7609b08d599d4030246e49875ec22d940e20d"
    )


def test_every_released_certificate_replays(released):
    for name, certificate in released.items():
        assert verify.replay(certificate).status == {"proof": "proved", "refutation": "refuted"}[certificate["kind"]], (
            name
        )


@pytest.mark.parametrize("report", ["paper-report.json", "catalogue-report.json"])
def test_a_released_report_replays(report, released, omniverify, tmp_path):
    shutil.copy(HERE / report, tmp_path / "report.json")
    (tmp_path / "certificates").mkdir()
    written = (tmp_path / "report.json").read_text()
    for name, certificate in released.items():
        if f"certificates/{name}.json" in written:
            (tmp_path / "certificates" / f"{name}.json").write_text(json.dumps(certificate))
    outcome = omniverify("replay", tmp_path)
    assert outcome.code == 0, outcome.out
