import pytest

from verify import Claim, Finding, InputError, Suite


def claim(id, **fields):
    return Claim(**{"id": id, "statement": "", "check": print} | fields)


STEPS = Suite(title="", claims=[claim(id) for id in ("step-s1", "step-s17", "lemma-2/lower", "lemma-2/upper")])


@pytest.mark.parametrize(
    ("only", "ids"),
    [
        ([], ["step-s1", "step-s17", "lemma-2/lower", "lemma-2/upper"]),
        (["step-s1"], ["step-s1"]),
        (["step"], ["step-s1", "step-s17"]),
        (["lemma-2/"], ["lemma-2/lower", "lemma-2/upper"]),
        (["lemma-2/up", "step-s17", "step-s17"], ["step-s17", "lemma-2/upper"]),
    ],
)
def test_only_takes_an_id_or_a_prefix(only, ids):
    assert [each.id for each in STEPS.select(only)] == ids


def test_only_refuses_an_id_that_matches_nothing():
    with pytest.raises(InputError, match="did you mean 'lemma-2/lower'"):
        STEPS.select(["step", "lema-2/lower"])


@pytest.mark.parametrize(
    ("claims", "words"),
    [
        ([], "no claims"),
        ([claim("a"), claim("a")], "2 claims have the id 'a'"),
        ([claim("a", rests_on="lemma1"), claim("lemma-1")], "rests on 'lemma1'.*did you mean 'lemma-1'"),
        ([claim("a", finding=Finding(kind="gap", repaired_by="b"))], "repaired by 'b', which names no claim"),
        (["x <= 1"], "only claims"),
    ],
)
def test_a_suite_must_hang_together(claims, words):
    with pytest.raises(InputError, match=words):
        Suite(title="", claims=claims)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"id": "two\nlines"}, "one line"),
        ({"expected": "proven"}, "did you mean 'proved'"),
        ({"seconds": 0}, "positive"),
        ({"seconds": float("nan")}, "positive"),
        ({"check": None}, "function"),
        ({"title": 3}, "expected text"),
        ({"finding": "typo"}, "verify.Finding"),
    ],
)
def test_a_claim_refuses_a_bad_field(fields, words):
    with pytest.raises(InputError, match=words):
        claim(**{"id": "a"} | fields)
