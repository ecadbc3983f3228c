"""An instance of a statement, as plain data and in one line."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from verify.kernel.models import Model
from verify.kernel.points import Point
from verify.kernel.reading import rational_text, text
from verify.kernel.setting import Setting
from verify.kernel.terms import var


def described(setting: Setting, model: Model) -> dict[str, Any]:
    """The law's atoms, the vectors, and each function as a formula in z."""

    def entries(name: str, values: Sequence[Fraction]) -> str | list[str]:
        return list(map(rational_text, values)) if name in setting.lengths else rational_text(values[0])

    mass = "mass" if "mass" not in setting.statement.random else "probability mass"
    found = {
        "atoms": [
            {mass: rational_text(atom.mass)} | {name: entries(name, x) for name, x in atom.values.items()}
            for atom in model.atoms
        ],
        "vectors": {name: entries(name, x) for name, x in model.vectors.items()},
        "functions": {name: text(spline.value(var("z"))) for name, spline in model.functions.items()},
    }
    return {key: value for key, value in found.items() if value}


def instance_text(setting: Setting, point: Point, model: Model) -> str:
    found = described(setting, model)

    def listed(values: dict[str, Any]) -> list[str]:
        return [f"{name} = {x if isinstance(x, str) else '(' + ', '.join(x) + ')'}" for name, x in values.items()]

    shown = listed({name: rational_text(x) for name, x in point.items()} | found.get("vectors", {}))
    shown += [f"{name}(z) = {formula}" for name, formula in found.get("functions", {}).items()]
    atoms = [f"({', '.join(listed(atom))})" for atom in found.get("atoms", [])]
    return ", ".join([*shown, *([f"the law with atoms {' and '.join(atoms)}"] if atoms else [])])
