"""A whole statement as LaTeX."""

from __future__ import annotations

from verify.kernel.setting import Setting
from verify.kernel.statement import Family, Named
from verify.kernel.terms import Expr, conjuncts, var
from verify.syntax.typeset import LATEX_RELATIONS, latex, range_latex


def statement_latex(setting: Setting) -> str:
    statement = setting.statement
    notes = [rf"{latex(var(name))} \in {range_latex(found)}" for name, found in setting.ranges.items()]
    notes += [_family(name, family) for name, family in statement.vectors.items()]
    notes += [rf"\text{{random }} {_family(name, family)}" for name, family in statement.random.items()]
    notes += [
        ", ".join(latex(var(name)) for name in group) + r" \text{ independent}" for group in statement.independent
    ]
    for name, classes in statement.functions.items():
        notes += [rf"{latex(var(name))}\ " + r",\ ".join(map(_named, classes))] if classes else []
    notes += map(latex, statement.given)
    for let in statement.let:
        parameters = ", ".join(latex(var(name)) for name in let.parameters)
        notes.append(latex(var(let.name)) + (f"({parameters})" if parameters else "") + f" = {latex(let.formula)}")
    return _claim(statement.claim) + (r",\qquad " + r",\ ".join(notes) if notes else "")


def _claim(claim: Expr) -> str:
    """Links that share a side are shown as one chain."""
    shown, last = "", None
    for link in conjuncts(claim):
        separator = r",\quad " if shown else ""
        if link.op not in LATEX_RELATIONS:
            shown, last = shown + separator + latex(link), None
            continue
        left, right = link.args
        shown += "" if left is last else separator + latex(left)
        shown, last = f"{shown} {LATEX_RELATIONS[link.op]} {latex(right)}", right
    return shown


def _family(name: str, family: Family) -> str:
    entries = rf"\sim {_named(family.law)}" if family.law else rf"\in {range_latex(family.range)}"
    return f"{latex(var(name))} {entries}" + (f"^{{{latex(family.length)}}}" if family.length else "")


def _named(named: Named) -> str:
    word = rf"\text{{{named.name.replace('_', ' ')}}}"
    return f"{word}({', '.join(map(latex, named.parameters))})" if named.parameters else word
