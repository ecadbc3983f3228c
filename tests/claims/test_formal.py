import pytest

from verify import Claim, InputError, Plot, Verdict
from verify.claims import formal

UNDECIDED = Verdict(status="undecided", summary="", open_goals=("a goal",))


def test_a_true_claim_is_proved_and_tested_independently():
    plot = Plot(title="", x_label="", y_label="", series=())
    claim = Claim.inequality(id="a", statement="log(1 + x) <= x", on={"x": "(-1,oo)"}, plots=lambda: [plot])
    verdict = claim.check(0)
    assert (verdict.status, verdict.plots) == ("proved", (plot,))
    assert verdict.trials > 0
    assert r"\le" in claim.statement


def test_a_lemma_with_a_wrong_constant_is_refuted():
    claim = Claim.inequality(id="a", statement="kl(y, p) >= 2.1*(y - p)^2", on=["y in (0,1)", "p in (0,1)"])
    verdict = claim.check(0)
    assert (verdict.status, sorted(verdict.witness)) == ("refuted", ["p", "y"])


def test_a_bad_formula_is_refused_at_once_under_its_id():
    with pytest.raises(InputError, match="claim 'lemma-3'"):
        Claim.inequality(id="lemma-3", statement="x <= (1")


@pytest.mark.parametrize(
    ("statement", "expected", "status"),
    [("x^2 >= 0", "proved", "undecided"), ("x^2 >= 0", "tested", "tested"), ("x^2 >= 1", "tested", "refuted")],
)
def test_the_property_has_its_say_where_the_prover_has_none(monkeypatch, statement, expected, status):
    monkeypatch.setattr(formal, "decide", lambda *args, **options: UNDECIDED)
    assert (
        Claim.inequality(id="a", statement=statement, expected=expected).check.run(0, formal.Help())[0].status == status
    )


def test_a_proof_of_a_false_claim_would_be_noticed(monkeypatch):
    monkeypatch.setattr(formal, "decide", lambda *args, **options: Verdict(status="proved", summary=""))
    with pytest.raises(RuntimeError, match="yet the claim fails"):
        Claim.inequality(id="a", statement="x^2 >= 1").check.run(0, formal.Help())
