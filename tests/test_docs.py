"""The examples of the README and of docs/ run, and print what the pages say.

Each page runs from top to bottom in a folder of its own:

- A block that follows a line ending in "`name.ext`:" is saved as that file.
- `python` and `pycon` blocks share one namespace; those with prompts are doctests.
- In `sh` blocks, and after "$ " in `console` blocks, each `omniverify` or `pytest` command runs. It must exit 0, or as
  a closing comment such as "# exit 1" says. Each line shown under it must be in its output; "..." stands for any text.
"""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(
    r"(?:`(?P<file>[\w-]+\.\w+)`:\n\n)?^```(?P<language>\w*)\n(?P<text>.*?)^```$", re.MULTILINE | re.DOTALL
)
each_page = pytest.mark.parametrize("page", PAGES, ids=[page.name for page in PAGES])


def commands(language, text):
    """Each command of a block, with the lines shown under it."""
    text = text.replace("\\\n", " ")
    if language == "console":
        return [
            (lines[0], lines[1:])
            for part in re.split(r"^\$ ", text, flags=re.MULTILINE)
            if (lines := part.splitlines())
        ]
    return [(line, []) for line in text.splitlines() if line.strip()]


def squeezed(text):
    return " ".join(text.split())


@pytest.fixture
def run_command(request, shell, tmp_path):
    def run(command, shown):
        words = shlex.split(command, comments=True)
        if words[:1] == ["make"]:
            assert re.search(rf"^{words[-1]}:", (ROOT / "Makefile").read_text(), re.MULTILINE), command
        for script in (word for word in words if word.startswith("benchmarks/")):
            assert (ROOT / script).exists(), command
        if words[:1] not in (["omniverify"], ["pytest"]):
            return
        if words[:2] == ["omniverify", "paper"] and words[2:] in ([], ["--out", words[-1]]):
            outcome, folder = request.getfixturevalue("paper_run")
            shutil.copytree(folder, tmp_path / words[-1])
        else:
            outcome = shell(command, tmp_path)
        printed = outcome.out + outcome.err
        code = re.search(r"#.*\bexit (\d)", command)
        assert outcome.code == (int(code[1]) if code else 0), f"{command}\n{printed}"
        for line in shown:
            pattern = ".*".join(re.escape(squeezed(part)) for part in re.split(r"\.\.\.|…", line))
            assert re.search(pattern, squeezed(printed)), f"{command}\ndid not print\n{line}\nbut\n{printed}"

    return run


@each_page
def test_the_examples_run(page, run_command, tmp_path, monkeypatch):
    for name in ("examples", "proofs_checks", "reports"):
        (tmp_path / name).symlink_to(ROOT / name)
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for block in BLOCK.finditer(page.read_text(encoding="utf-8")):
        file, language, text = block.group("file", "language", "text")
        if file and language not in ("sh", "console"):
            Path(file).write_text(text, encoding="utf-8")
        elif language in ("sh", "bash", "console"):
            for command, shown in commands(language, text):
                run_command(command, shown)
        elif language in ("python", "pycon") and ">>> " in text:
            example = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
            assert runner.run(example, clear_globs=False).failed == 0
            names = example.globs
        elif language == "python":
            exec(compile(text, page.name, "exec"), names)


@each_page
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"`[^`]*`", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([^)]*))?\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], anchor
