"""Inputs, macros, and the names and numbers of theorems."""

import pytest

from verify.drafts.reader import read_draft
from verify.errors import InputError

LEMMA = "\\begin{lemma}For $x > 0$, $x \\ge \\half x$.\\end{lemma}\n"
HALF = r"\newcommand{\half}{\frac12}"


def test_inputs_are_followed_and_keep_their_own_lines(draft, tmp_path):
    found = draft("\\input{first}\n\\include{second.tex}\\input missing\n", HALF, first="\n\n" + LEMMA, second=LEMMA)
    assert [(p.source.file, p.source.line) for p in found.passages] == [
        (str(tmp_path / "first.tex"), 3),
        (str(tmp_path / "second.tex"), 1),
    ]
    assert [each.why for each in found.skipped] == ["the input missing was not found"]


def test_a_chapter_borrows_the_macros_of_its_main_file(draft, said, tmp_path):
    (tmp_path / "macros.sty").write_text(HALF + "\n\\newtheorem{fakt}{Fakt}\n")
    draft(LEMMA + r"\input{chapter}", r"\usepackage{amsmath,macros}", chapter=LEMMA.replace("lemma", "fakt"))
    (passage,) = read_draft(tmp_path / "chapter.tex").passages
    assert (passage.id, said(passage)) == ("fakt-1", "x >= 1/2*x; on x in (0,oo)")


def test_theorems_are_named_and_numbered_as_in_print(draft):
    preamble = r"\newtheorem{thm}{Theorem}[section]\newtheorem{lem}[thm]{Lemma}\newtheorem{rem}[thm]{Remark}"
    body = r"""\section{A}\begin{rem}$1 < 0$\end{rem}\begin{lem}$0 < 1$ and $0 < 2$\end{lem}
        \begin{thm}[Main]\label{main}\begin{equation}\label{eq}0 < 3\end{equation}\end{thm}
        \appendix\section{B}\begin{lem}$0 < 4$\end{lem}\begin{proof}[Proof of Theorem~\ref{main}]\[0 < 5\]\end{proof}"""
    assert [(passage.id, passage.place) for passage in draft(body, preamble).passages] == [
        ("lem-1.2/1", "part 1 of Lemma 1.2"),
        ("lem-1.2/2", "part 2 of Lemma 1.2"),
        ("main", "Theorem 1.3"),
        ("lem-A.1", "Lemma A.1"),
        ("main/step-1", "step 1 of Theorem 1.3"),
    ]


@pytest.mark.parametrize(
    "hidden",
    [
        "% {}",
        "\\iffalse {}\\fi",
        "\\begin{{comment}}{}\\end{{comment}}",
        "\\newif\\iflong\\iflong {}\\fi",
        "\\end{{document}}{}",
    ],
)
def test_what_is_not_printed_is_not_checked(draft, hidden):
    assert len(draft(LEMMA + hidden.format(LEMMA), HALF).passages) == 1


def test_a_macro_may_hold_an_environment_or_be_made_in_a_loop(draft, said):
    preamble = r"""\newcommand{\al}[1]{\begin{align}#1\end{align}}
        \def\loop#1{\ifx\loop#1\else\one{#1}\expandafter\loop\fi}
        \def\one#1{\expandafter\def\csname bb#1\endcsname{\mathbb{#1}}}\loop RZ\loop"""
    found = draft(r"\begin{lemma}For $n \in \bbZ$, \al{n^2 \ge n.}\end{lemma}", preamble.replace("loop", "each"))
    assert said(found.passages[0]) == "n^2 >= n; on n in Z"


def test_a_file_with_windows_line_ends_and_latin_1_reads_the_same(tmp_path, said):
    (tmp_path / "old.tex").write_bytes(f"% H\xf6lder\r\n{HALF}\r\n{LEMMA}".encode("latin-1"))
    (passage,) = read_draft(tmp_path / "old.tex").passages
    assert (passage.source.line, said(passage)) == (3, "x >= 1/2*x; on x in (0,oo)")


@pytest.mark.parametrize(
    ("body", "files", "cause"),
    [
        (r"\input{a}", {"a": r"\input{b}", "b": r"\input{a}"}, "b.tex:1: .*circle: a.tex → b.tex → a.tex"),
        (r"\def\a{\a}\a", {}, r"draft.tex:2: the macro \\a expands without end"),
        (r"\newcommand{\a}[1]{\a{#1#1}}$\a{x}$", {}, "expands without end"),
        (r"\newenvironment{a}{\begin{align}\begin{a}}{}\begin{a}", {}, "expands without end"),
    ],
)
def test_what_would_never_end_is_refused(draft, body, files, cause):
    with pytest.raises(InputError, match=cause):
        draft(body, **files)
