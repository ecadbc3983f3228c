import errno
import json
import os
import signal
from pathlib import Path

import msgspec
import pytest

from verify import InputError
from verify.report import files, html, markdown, suite
from verify.results import SuiteReport


def contents(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def write(tmp_path, report_saying):
    def write(text, folder=tmp_path / "out"):
        files.write_report(folder, report_saying(text), suite.view)
        return contents(folder)

    return write


def test_the_pages_follow_from_the_json_alone(write):
    written = write("first")
    page = suite.view(msgspec.json.decode(written[Path("report.json")], type=SuiteReport))
    assert html.render(page).encode() == written[Path("report.html")]
    assert markdown.render(page).encode() == written[Path("report.md")]


def test_a_new_report_replaces_the_old_and_spares_other_files(write, tmp_path):
    write("first")
    (tmp_path / "out/certificates/mine.json").write_text("{}")
    assert write("second") == write("second", tmp_path / "fresh") | {Path("certificates/mine.json"): b"{}"}


@pytest.mark.parametrize("files_that_fit", range(4))
def test_a_full_disk_leaves_the_earlier_report(write, tmp_path, monkeypatch, files_that_fit):
    earlier = write("first")
    room = iter(range(files_that_fit))

    def sync(descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", sync)
    with pytest.raises(InputError, match="No space left"):
        write("second")
    assert contents(tmp_path / "out") == earlier


def test_ctrl_c_cannot_leave_half_of_each_report(write, tmp_path, monkeypatch):
    write("first")
    whole = write("second", tmp_path / "fresh")
    replace = Path.replace
    monkeypatch.setattr(Path, "replace", lambda *paths: (replace(*paths), signal.raise_signal(signal.SIGINT)))
    with pytest.raises(KeyboardInterrupt):
        write("second")
    assert contents(tmp_path / "out") == whole


def test_the_layout_of_json_changes_no_value():
    data = {"a": [{"x": [0.1] * 50, "é": '"[' * 90, "none": [], "nested": [[1, 2]] * 40}], "b": None}
    assert json.loads(files.encode(data)) == data
