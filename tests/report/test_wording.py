import pytest

from verify import Bracket
from verify.report import wording


@pytest.mark.parametrize(
    ("bracket", "shown"),
    [
        (Bracket("2", "2", "2"), "2"),
        (Bracket("0.25", "0.25", "1/4"), "1/4 = 0.25"),
        (Bracket("1.38629436111989061883", "1.38629436111989061884", "2*log(2)"), "2*log(2) ≈ 1.386294361119891"),
        (Bracket("0.99999999999999999999", "1.00000000000000000001"), "≈ 1"),
        (Bracket("0.123456", "0.200001", basis="floating-point"), "[0.1234, 0.2001]"),
        (Bracket("-1.5e-400", "inf"), "[-1.5e-400, ∞]"),
        (Bracket("inf", "inf", "oo"), "∞"),
    ],
)
def test_a_bracket_is_never_shown_as_more_exact_than_it_is(bracket, shown):
    assert wording.bracket(bracket) == shown
