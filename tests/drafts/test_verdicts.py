"""A draft under `omniverify check`, and under pytest."""

import json

import pytest

from verify.drafts import verdicts

DRAFT = r"""\begin{lemma}\label{true} For nice $x > -1$, $\ln(1 + x) \le x$. \end{lemma}
\begin{lemma}\label{small} For sufficiently small $x > 0$, $x^2 \le x$. \end{lemma}
\begin{lemma}\label{whole} For $n > 0$, $n^2 \ge n$. \end{lemma}
\begin{lemma}\label{defined} For $x \ge 0$, $x + 1/x \ge 2$. \end{lemma}
\begin{lemma}\label{regret} For $T \ge 1$, $R_T \le \sqrt{T}$. \end{lemma}
\begin{lemma}\label{exists} There is an $x$ with $x > 0$. \end{lemma}
"""
FALSE = r"\begin{lemma}\label{false} For all $n \ge 1$, $n^2 \le 2^n$. \end{lemma}"


@pytest.fixture
def check(omniverify, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(text, *options):
        (tmp_path / "draft.tex").write_text(text, encoding="utf-8")
        return omniverify("check", "draft.tex", "--jobs", "1", *options)

    return run


def test_only_what_is_surely_false_fails_the_run(check, omniverify, tmp_path):
    outcome = check(DRAFT, "--json", "--out", "out")
    report = json.loads(outcome.out)
    claims = {claim["id"]: claim for claim in report["claims"]}
    assert outcome.code == 0
    assert {id: claim["verdict"] for id, claim in claims.items()} == {
        "true": "proved",
        "small": "undecided",
        "whole": "undecided",
        "defined": "proved",
    }
    assert claims["small"]["source"] == {"file": "draft.tex", "line": 2}
    assert claims["small"]["evidence"]["witness"] == {"x": "2"}
    assert "sufficiently small" in claims["small"]["evidence"]["notes"][0]
    assert "% verify: on x in (0,1]" in claims["small"]["evidence"]["notes"][-1]
    assert "% verify: on n in Z" in claims["whole"]["evidence"]["notes"][-1]
    assert "only where it has a value" in claims["defined"]["evidence"]["notes"][-1]
    assert [(each["file"], each["line"], each["id"]) for each in report["skipped"]] == [
        ("draft.tex", 5, "regret"),
        ("draft.tex", 6, "exists"),
    ]
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert all(words in page for words in ("Worth a look", "Written", "Read as", "Not read", "As LaTeX"))
    assert omniverify("replay", "out").code == 0


def test_strict_fails_on_what_is_worth_a_look(check):
    outcome = check(DRAFT, "--only", "small", "--strict")
    assert outcome.code == 1
    assert "draft.tex:2: Lemma 2 is false as read at x = 2: 4 ≤ 2" in outcome.out


def test_a_refutation_has_a_whole_number_where_one_is_meant(check):
    outcome = check(FALSE)
    assert outcome.code == 1
    assert "draft.tex:1: Lemma 1 is false at n = 3: 9 ≤ 8" in outcome.out
    assert "0 proved, 1 refuted, 0 worth a look, 0 not read." in outcome.out


@pytest.mark.parametrize(("comment", "verdict"), [("on x in (0,1]", "proved"), ("complete", "refuted")])
def test_the_comment_that_is_offered_settles_it(check, comment, verdict):
    outcome = check(f"% verify: {comment}\n{DRAFT.splitlines()[1]}", "--json")
    assert json.loads(outcome.out)["claims"][0]["verdict"] == verdict


@pytest.mark.parametrize(
    ("before", "statement", "verdict"),
    [
        (r"We use a step size $\eta \in (0,1]$.", r"For $\eta > 0$, $\eta^2 \le \eta$.", "undecided"),
        (r"We use a step size $\eta \in (0,1]$.", r"For $\eta > 0$, $\eta^2 \le \eta/2$.", "refuted"),
        (r"Let $\eta \in (0,1]$ be the step size.", r"We have $\eta^2 \le \eta$.", "proved"),
        (r"\subsection{The case $\eta \le 1$}", r"For $\eta > 0$, $\eta^2 \le \eta$.", "undecided"),
        (r"The weights obey \[a + b \le 1.\]", r"For $a, b > 0$, $ab \le 1/4$.", "undecided"),
        (r"Recall that $\ln x < x$ for $x \in (0,1)$.", r"For $x > 0$, $x^2 \le x$.", "refuted"),
        ("We count in bits.", r"For $x \ge 2$, $\log x \ge 1$.", "undecided"),
        ("", r"For $x \ge 2$, $\log x \ge 1$.", "undecided"),
        ("", r"For all $t \ge 0$, $t^2 \ge t$.", "undecided"),
        (r"Let $x$ be the input.", r"For all $x > 0$, $x^2 \le x$.", "refuted"),
        (r"Throughout, $\log$ is the natural logarithm.", r"For $x \ge 2$, $\log x \ge 1$.", "refuted"),
    ],
)
def test_a_counterexample_must_fit_the_running_text(draft, before, statement, verdict):
    (passage,) = draft(rf"{before} \begin{{lemma}} {statement} \end{{lemma}}").passages
    assert verdicts.check(passage, seed=0).status == verdict


def test_a_file_with_nothing_to_check_is_an_error(check):
    outcome = check("Just words.")
    assert (outcome.code, "no lemma" in outcome.err) == (2, True)


def test_a_draft_runs_under_pytest(shell, tmp_path):
    (tmp_path / "draft.tex").write_text("\n".join([*DRAFT.splitlines()[:2], DRAFT.splitlines()[-1], FALSE]))
    (tmp_path / "test_draft.py").write_text('from verify.testing import claim_tests\ntest = claim_tests("draft.tex")\n')
    outcome = shell("pytest -q test_draft.py", tmp_path)
    assert "1 failed, 1 passed, 2 skipped" in outcome.out
    assert "draft.tex:4: Lemma 4 is false at n = 3" in outcome.out
