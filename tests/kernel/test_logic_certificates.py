"""Certificates of schema 2: they say what the theorem does, and damage to one gives only the kernel's own errors."""

import copy
import hashlib
import json
import random
import subprocess
import sys
from contextlib import suppress
from fractions import Fraction

import pytest

from verify import CertificateRejected, Inequality, InputError
from verify.kernel import certificate
from verify.kernel import logic as r
from verify.kernel.__main__ import main
from verify.kernel.logic.ends import Approach
from verify.kernel.models import Atom, Model, Spline
from verify.kernel.ranges import Range
from verify.kernel.statement import Family, Named, Statement
from verify.kernel.terms import ONE, ZERO, call, node, num, var
from verify.kernel.theorem import Evidence, check


@pytest.fixture(scope="module")
def theorems(draft):
    lemma = draft("0 <= E[abs(X)]", random="X in R")
    lemma.by(r.Monotone((("1", "E[abs(X)]"),)), lemma.by(r.Pointwise("0 <= abs(X)")))
    citing = draft("0 <= E[abs(S)]", [lemma.theorem()], random="Y in [0,1]", let="S = Y - 1/3")
    citing.by(r.Cite(0, (r.Replacement("X", "S"),)))

    series = draft(on="n in {1,2,...}")
    series.granting(r.Telescope("1/k", "k", "2", None, Approach("0")))
    series.granting(r.Table("geometric", ("1/2",), 1))
    series.by(r.Enclose("sum(1/k, k, 1, 3)", Fraction(1), Fraction(2), 64))

    false = draft(
        "E[g(X)] <= g(E[X]) + sum(u)",
        random="X ~ Bernoulli(p), V in [0,1]^2",
        independent=["X, V", "V"],
        vectors="u in [0,oo)^n",
        functions="g: convex, smooth(2)",
        given="E[X | V[1]] <= s^2 + 1 for all s in R",
    )
    zero, one, half = Fraction(0), Fraction(1), Fraction(1, 2)
    model = Model(
        {"u": (zero,)},
        tuple(Atom(half, {"X": (x,), "V": (zero, one)}) for x in (zero, one)),
        {"g": Spline(((zero, zero),), one, one, integrated=True)},
    )
    refutation = check(Evidence(false.setting.statement, False, {"p": half, "n": one}, model))
    return {"mean": lemma.theorem(), "citing": citing.theorem(), "series": series.theorem(), "model": refutation}


NAMES = ["mean", "citing", "series", "model"]


def written(theorem):
    label = {"claim": theorem.setting.reading, "on": [], "given": []}
    return json.loads(json.dumps(certificate.write(theorem, label, list(map(written, theorem.cited)))))


def sealed(document):
    """With its digests as docs/certificates.md defines them."""
    for lemma in document.get("cited", ()):
        sealed(lemma)
    formal = document["theorem"]
    fields = [document["statement"], formal["terms"], formal["says"]]
    text = json.dumps(fields, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    formal["digest"] = hashlib.sha256(text.encode()).hexdigest()
    return document


@pytest.mark.parametrize("name", NAMES)
def test_a_certificate_reads_back_as_its_evidence(theorems, name):
    theorem = theorems[name]
    document = written(theorem)
    again = check(certificate.read(document))
    assert again.evidence == theorem.evidence._replace(
        lemmas=list(theorem.evidence.lemmas), steps=list(theorem.evidence.steps), cited=list(theorem.evidence.cited)
    )
    assert written(again) == document == sealed(copy.deepcopy(document))


def test_a_changed_label_is_rejected(theorems):
    document = written(theorems["citing"])
    for owner in (document["cited"][0], document):
        owner["statement"]["claim"] = "1 <= 0"
        with pytest.raises(CertificateRejected, match="changed after it was written"):
            certificate.read(document)


def test_the_reading_comes_from_the_terms_whatever_the_label_says(theorems):
    document = written(theorems["mean"])
    document["statement"]["claim"] = "1 <= 0"
    assert check(certificate.read(sealed(document))).setting.reading == theorems["mean"].setting.reading


X = var("x")
MISREAD = {
    "2 < 0": Statement(node("<", (node("mul", (num(-1), num(2))), ZERO))),
    "x*log(exp(1/x)), as 0 at 0": Statement(call("<=", 1, node("xlog", (X, call("exp", 1 / X), ONE)))),
    "a normal variable that is never negative": Statement(
        call("<=", 0, X), random={"x": Family(Range(ZERO), law=Named("Normal", (ZERO, ONE)))}
    ),
}


@pytest.mark.parametrize("statement", MISREAD.values(), ids=MISREAD)
def test_a_statement_that_would_read_as_another_is_refused(statement):
    with pytest.raises(InputError, match=r"not well formed|not both"):
        check(Evidence(statement, True))


@pytest.mark.parametrize(
    ("on", "given", "is_loose"),
    [
        ("n in {x,x+1,...}", (), True),
        ("n in {...,x}", (), True),
        ("n in N", "k >= x for all k in {n/2,...,n}", True),
        ("n in N", "k >= x for all k in {n,n+1,...}", False),
        ("n in {1,...,x}", (), False),
    ],
)
def test_the_reading_says_that_a_run_from_a_real_number_holds_only_integers(on, given, is_loose):
    assert ("only the integers" in Inequality("floor(n) == n", on, given).reading) == is_loose


@pytest.mark.parametrize("name", ["mean", "citing"])
def test_a_proof_does_not_fit_a_stronger_claim_or_the_other_kind(theorems, name):
    document = written(theorems[name])
    with pytest.raises(CertificateRejected):
        check(certificate.read(document | {"kind": "refutation"}))
    document["theorem"]["terms"][document["theorem"]["says"]["claim"]][0] = "<"
    with pytest.raises(CertificateRejected, match="do not prove the statement"):
        check(certificate.read(sealed(document)))


def places(value):
    """Each (container, key) in a JSON value."""
    for key in list(value) if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


ROUNDS = 300
JUNK = [None, True, -1, 0, 1, 2, 3, 5, 10**30, 0.5, "", "0", "-1", "1/0", "x", "X", "g'", [], {}, [[]], [0], {"x": 0}]
KINDS = ["oo", "-oo", "bound", "sum", "mean", "forall", "for_all", "within", "call", "diff", "if", "<", "true", "ipow"]


@pytest.mark.parametrize("name", NAMES)
def test_damage_gives_only_our_own_errors(theorems, name):
    chance, whole = random.Random(name), json.dumps(written(theorems[name]))
    refused = 0
    for _ in range(ROUNDS):
        document = json.loads(whole)
        everywhere = list(places(document))
        owner, key = chance.choice(everywhere)
        other, other_key = chance.choice(everywhere)
        if chance.random() < 0.15:
            del owner[key]
        else:
            owner[key] = copy.deepcopy(chance.choice([chance.choice(JUNK), chance.choice(KINDS), other[other_key]]))
        with suppress(KeyError, TypeError, AttributeError):  # the damage may be to what the digest is made of
            sealed(document)
        try:
            check(certificate.read(document))
        except (CertificateRejected, InputError):
            refused += 1
    assert refused > ROUNDS / 2


def test_the_kernel_replays_a_file_with_nothing_else_loaded(theorems, released, tmp_path):
    documents = {name: written(theorem) for name, theorem in theorems.items()} | {"first": released["pinsker"]}
    for name, document in documents.items():
        (tmp_path / name).write_text(json.dumps(document))
    files = [str(tmp_path / name) for name in documents]
    command = [sys.executable, "-X", "importtime", "-m", "verify.kernel", *files]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert [line.split(": ")[1] for line in done.stdout.splitlines()] == [*["proved"] * 3, "refuted", "proved"]
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "verify.kernel.theorem" in loaded
    assert loaded.isdisjoint(["verify.prover", "verify.syntax", "sympy", "numpy", "mpmath", "scipy"])


def test_the_exit_code_tells_a_rejection_from_bad_input(theorems, tmp_path, capsys):
    (tmp_path / "rejected").write_text(json.dumps(written(theorems["mean"]) | {"steps": []}))
    (tmp_path / "cut").write_text("{")
    assert [main([str(tmp_path / name)]) for name in ("rejected", "cut", "missing")] == [1, 2, 2]
    assert main([]) == 2
    assert capsys.readouterr().out == ""
