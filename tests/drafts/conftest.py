import pytest

from verify.drafts import verdicts
from verify.drafts.reader import read_draft


@pytest.fixture
def draft(tmp_path):
    """Reads a draft with this body."""

    def read(body, preamble="", **files):
        for name, text in files.items():
            (tmp_path / f"{name}.tex").write_text(text, encoding="utf-8")
        text = f"\\documentclass{{article}}{preamble}\\begin{{document}}\n{body}\n\\end{{document}}\n"
        (tmp_path / "draft.tex").write_text(text, encoding="utf-8")
        return read_draft(tmp_path / "draft.tex")

    return read


@pytest.fixture
def said():
    """A passage in one line: its claim, then each declaration and hypothesis."""

    def say(passage):
        typed = verdicts.typed(passage)
        keys = ("on", "given", "let", "random", "independent", "vectors", "functions")
        return "; ".join([typed.claim, *(f"{key} {text}" for key in keys for text in getattr(typed, key))])

    return say
