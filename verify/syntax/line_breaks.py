"""How wide a LaTeX formula prints, and where to break one that is wider than the page."""

from __future__ import annotations

import re

ROW_WIDTH = 64
"""In the units of `printed_width`, on a page of the article class."""
_GROUP = re.compile(r"\\(?:frac|binom)\{([^{}]*)\}\{([^{}]*)\}|(?<!frac)(?<!binom)(?<!\})\{([^{}]*)\}")
_BREAKS = (" + ", " - ", " = ", " < ", " > ", r"\le", r"\ge", r"\cdot", r"\quad")


def printed_width(formula: str) -> int:
    """Roughly, in characters. A fraction is as wide as its wider half."""
    text = re.sub(r"\\text\{([^{}]*)\}", lambda words: "x" * len(words[1]), formula)
    text = re.sub(r" ([-+=<>]|\\le|\\ge|\\in|\\to) ", "xxx", text)
    text = re.sub(r"\\(?:left|right|bigg?[lr]|mathrm|mathbf|operatorname|,)| ", "", text)
    text = re.sub(r"\\(?:sum|prod|int)_", "xx", text)
    text = re.sub(
        r"\\(?!frac|binom)(log|exp|min|max|sin|cos|tan|Pr)?(?:[a-zA-Z]+|.)??(?![a-zA-Z])",
        lambda name: name[1] or "x",
        text,
    )
    while (shorter := _GROUP.sub(lambda group: max(group.groups(""), key=len), text)) != text:
        text = shorter
    return len(re.sub(r"\\frac|[{}^_]", "", text))


def rows(formula: str) -> list[str]:
    """The formula, broken before signs that stand outside all groups, and outside all brackets but the long ones."""
    terms, depth = [""], 0
    for token in re.findall(r"\\text\{ (?:and|or|for all) \}|\\bigg?[lr][][()]|\\[a-zA-Z]+|\\.| [-+=<>] |.", formula):
        if depth == 0 and (token in _BREAKS or token.startswith(r"\text{")):
            terms.append("")
        depth += (token in ("{", "(", "[", r"\left", r"\begin")) - (token in ("}", ")", "]", r"\right", r"\end"))
        terms[-1] += token
    broken = terms[:1]
    for term in terms[1:]:
        if broken[-1].strip() and printed_width(broken[-1] + term) > ROW_WIDTH:
            broken.append("")
        broken[-1] += term
    return [row.strip() for row in broken]


def displayed(formula: str) -> str:
    broken = rows(formula)
    if len(broken) == 1:
        return f"\\[\n{broken[0]}\n\\]"
    return "\\begin{multline*}\n" + " \\\\\n".join(broken) + "\n\\end{multline*}"
