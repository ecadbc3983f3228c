import math

from verify import Plot, Series
from verify.report import plots


def plot(*series, **options):
    return Plot(title="", x_label="opt", y_label=r"$\mathrm{err}_2$", series=series, **options)


def test_the_vacuous_region_is_shaded_only_where_it_is_in_view():
    line = Series("bound", (0.01, 0.1), (0.1, 0.9), "bound")
    assert "vacuous region" in plots.svg(plot(line, vacuous_above=0.25), "a")
    assert "vacuous region" not in plots.svg(plot(line, vacuous_above=5), "a")


def test_points_that_an_axis_cannot_show_are_left_out():
    clean, untidy = Series("", (1, 100), (1, 100)), Series("", (0, 1, 10, 100), (5, 1, math.inf, 100))
    drawn = plots.svg(plot(untidy, log_x=True, log_y=True), "a")
    assert drawn == plots.svg(plot(clean, log_x=True, log_y=True), "a")
    assert ">err₂<" in drawn


def test_a_plot_with_nothing_to_show_is_still_drawn():
    assert plots.svg(plot(Series("", (0,), (0,)), log_x=True, log_y=True), "a").startswith("<svg")
