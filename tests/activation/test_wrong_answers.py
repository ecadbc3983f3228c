"""Inputs on which the first release was wrong. The references are mpmath's."""

import math

import pytest
import sympy

from verify import Activation

WAVY = "t/2 + abs(sin(t))/4"
WAVY_REACHES_1 = "1.501210073"


def test_a_link_whose_domain_ends_at_a_root_with_no_closed_form(agrees):
    a = Activation.from_link("2*log(r) - log(20 - r - sin(r)/2)")
    assert a.conditions["lipschitz"].status == "refuted"
    assert agrees(a.lipschitz, "4.1035046303", 9)
    assert agrees(a.enclose.activation(200), "19.643454180", 9)


def test_a_link_whose_domain_ends_at_a_pole_of_the_tangent(agrees):
    a = Activation.from_link("r + tan(r/2)")
    assert [end.exact for end in a.constants.range] == ["-pi", "pi"]
    assert agrees(a.enclose.conjugate(2), "3.2312529", 7) and agrees(a.enclose.bregman(2, "1/2"), "1.9100780", 7)
    assert a.distortion["upper"].status == "inapplicable"


def test_a_links_domain_is_the_interval_around_a_half():
    assert [end.exact for end in Activation.from_link("logit(r) + 1/(r-0.51)^2*0").constants.range] == ["0", "51/100"]


@pytest.mark.parametrize(
    ("formula", "parameters"),
    [("sigmoid(sqrt(a^2+b^2)*t)", ["a in [-1,1]", "b in [-1,1]"]), ("sqrt(a^2)*t", ["a in (-1,1)"])],
)
def test_a_constant_member_inside_the_box_is_found(formula, parameters):
    verdict = Activation.family(formula, parameters).conditions["range"]
    assert (verdict.status, verdict.witness["a"], verdict.witness.get("b", "0")) == ("refuted", "0", "0")


def test_a_degenerate_member_that_is_not_found_leaves_the_range_open():
    assert Activation.family("sqrt((a - 1/7)^2)*t", "a in (-1/2,1/2)").admissible is not True


def test_a_tie_on_a_whole_interval_counts():
    assert Activation("t/2 + relu(relu(sin(t)))/4", "[1.6,4]").largest_slope.exact == "1/2"
    assert Activation(f"clip(relu({WAVY}),0,1)", "[-2,1]").alpha.exact == "0"


def test_flat_ends_beside_kinks_without_end(agrees):
    a = Activation(f"clip({WAVY}, 0, 1)")
    assert agrees(a.enclose.link(1), WAVY_REACHES_1, 9) and agrees(a.link_bound, WAVY_REACHES_1, 9)
    assert agrees(a.enclose.bregman("1/2", 1), "0.214219191", 8)
    assert agrees(a.constants.link_lipschitz, str(4 / (2 + math.cos(1.501210073))), 8)
    assert a.distortion["upper"].status == "proved"
    a = Activation(f"min(1, {WAVY})")
    lo, hi = a.enclose.link_interval(1)
    assert agrees(lo, WAVY_REACHES_1, 9) and hi.lo == "inf" and agrees(a.link_bound, WAVY_REACHES_1, 9)


@pytest.mark.parametrize(("formula", "on", "ends"), [("sign(t)/2 + t", "[0,1]", "0 3/2"), ("step", "[-1,0]", "0 1")])
def test_a_jump_at_a_closed_end_counts(formula, on, ends):
    constants = Activation(formula, on).constants
    assert (constants.largest_slope.lo, [end.exact for end in constants.range]) == ("inf", ends.split())


def test_a_jump_at_an_open_end_does_not():
    assert Activation("sign(t)/2 + t", "(0,1]").lipschitz.exact == "1"


def test_a_range_that_starts_on_a_flat_piece_has_its_proviso(omniverify):
    report = omniverify("activation", "softshrink", "--on", "[1/2,3]", "--json").json
    assert all("At p = 0 this needs f′(p) = 1/2" in report["applies"][k]["text"] for k in (1, 2, 3))


def test_relu_at_the_closed_end_of_a_family():
    leaky, elu = Activation.family("leaky_relu(t,a)", "a in [0,1/2]"), Activation.family("elu(t,a)", "a in [0,1]")
    for family in (leaky, elu):
        slope, best = family.constants.link_lipschitz, family.constants.divergence_upper
        assert (slope.lo, slope.hi, slope.exact, best.lo) == ("1", "inf", None, "0.5")
    assert (leaky.distortion["upper"].status, elu.distortion["upper"].status) == ("proved", "inapplicable")


def test_the_link_of_a_step_is_constant(read):
    assert read("step").constants.link_lipschitz.exact == read("step").constants.divergence_upper.exact == "0"
    assert read("step(t) + step(t - 1)").constants.link_lipschitz.exact == "oo"


def test_scores_that_reach_no_level_of_the_unit_interval_give_no_link_bound():
    bounds = [Activation("identity", on).constants.link_bound for on in ("[5,6]", "(1,2]", "[-1,0)", "[1,2]")]
    assert [bound and bound.exact for bound in bounds] == [None, None, None, "1"]


@pytest.mark.parametrize(
    ("formula", "r", "score"),
    [("(t-25)*sqrt(1+(t-25)^2)", 1, 25.786151378), ("(t-30)^3", 8, 32), ("(t + 10^7)^3", -8, -(10**7) - 2)],
)
def test_a_closed_form_holds_far_from_zero(formula, r, score, read):
    assert float(read(formula).link.subs("r", sympy.Integer(r))) == pytest.approx(score, rel=1e-10)


def test_numpy_has_an_isolated_value(read):
    assert read("1 if t==1/2 else t").numpy.activation([0.25, 0.5]).tolist() == [0.25, 1]


def test_a_constant_in_disguise(omniverify):
    outcome = omniverify("activation", "sigmoid(sqrt(0^2+0^2)*t)", "--json")
    assert (outcome.code, [end["exact"] for end in outcome.json["range"]]) == (1, ["1/2", "1/2"])


@pytest.mark.parametrize("loss", ["log(1+exp(-t))", "max(0, 1 - t)"])
def test_the_lipschitz_constant_is_the_largest_size_of_a_slope(loss, read):
    assert [getattr(read(loss), name).exact for name in ("lipschitz", "largest_slope", "alpha")] == ["1", "0", "-1"]


def test_a_change_of_scale_leaves_the_slopes(agrees):
    family = Activation.family("t*sigmoid(b*t)", "b > 0")
    assert agrees(family.lipschitz, "1.09983932012886691696", 20) and agrees(
        family.alpha, "-0.09983932012886691696", 19
    )


def test_a_number_of_five_thousand_digits(omniverify):
    outcome = omniverify("activation", "t + 1e-5000", "--json")
    assert (outcome.code, outcome.json["lipschitz"]["exact"]) == (0, "1")
