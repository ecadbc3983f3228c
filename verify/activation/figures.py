"""Plots of an activation, its link and its conjugate."""

from __future__ import annotations

import numpy as np

from verify.activation.activation import Activation
from verify.approximate import Array
from verify.evidence import Plot, Series

_POINTS = 161


def _plot(title: str, x_label: str, y_label: str, x: Array, y: Array) -> Plot:
    finite = np.isfinite(y)
    xs, ys = (tuple(float(f"{v:.6g}") for v in values[finite]) for values in (x, y))
    return Plot(title=title, x_label=x_label, y_label=y_label, series=(Series(y_label, xs, ys),))


def figures(activation: Activation) -> tuple[Plot, ...]:
    """Over scores that show where it climbs from 0.05 to 0.95, as far as it does, with a margin on each side."""
    floats, lo, hi = activation.numpy, -4.0, 4.0
    if activation.monotone and len(climb := [t for t in floats.link([0.05, 0.5, 0.95]) if abs(t) < 1e6]) > 1:
        margin = 1.5 * (max(climb) - min(climb))
        margin = max(min(2 * margin, 3), margin / 4) or 3
        lo, hi = min(climb) - margin, max(climb) + margin
    t = np.linspace(lo, hi, _POINTS)
    plots = [_plot("The activation", "$t$", "$a(t)$", t, floats.activation(t))]
    bottom, top = floats.activation([lo, hi])
    if activation.monotone and -np.inf < bottom < top < np.inf:
        r = bottom + (top - bottom) * np.sin(np.linspace(0, np.pi / 2, _POINTS)) ** 2
        r = np.clip(r, *np.nextafter([bottom, top], [top, bottom]))
        plots.append(_plot("The link", "$r$", "$f'(r)$", r, floats.link(r)))
        plots.append(_plot("The conjugate", "$r$", "$f(r)$", r, floats.conjugate(r)))
    return tuple(plots)
