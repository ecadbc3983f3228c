"""The theorems that a run can be held against, stated once for `omniverify paper` and `omniverify bounds`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from verify import Claim, Verdict


@dataclass(frozen=True)
class Theorem:
    id: str
    place: str
    title: str
    statement: str
    rests_on: tuple[str, ...] = ()
    given: tuple[str, ...] = ()

    def claim(self, check: Callable[[int], Verdict], part: str = "", title: str = "") -> Claim:
        return Claim(
            id=f"{self.id}/{part}" if part else self.id,
            place=self.place,
            title=title or self.title,
            statement=self.statement,
            check=check,
            expected="tested",
            rests_on=self.rests_on,
            given=self.given,
        )


def steps(*numbers: int) -> tuple[str, ...]:
    return tuple(f"step-s{number}" for number in numbers)


_ERR2 = r"\mathrm{err}_2(p)"
_OPT = r"\mathrm{opt}"
_COMPETES = r"$L_g(f' \circ p) \le \min_{\|w\| \le B} L_g(w) + \varepsilon$"
_INFLATED = rf"{_OPT} \cdot e^{{B \sqrt{{\ln(\lambda/{_OPT})}}}}"
_INTEGRAL = r"Here $I(B) = \int_0^\infty e^{u - u^2/B^2} du$."

THEOREM_2_1 = Theorem(
    "thm-2.1",
    "Theorem 2.1",
    "Squared error from the matching loss",
    rf"If $g'$ is $[\alpha, \beta]$ bi-Lipschitz and {_COMPETES}, then "
    rf"$${_ERR2} \le \frac{{\beta}}{{\alpha}} {_OPT}(\mathrm{{GLM}}) + 2\beta\varepsilon.$$",
    ("thm-2.1/proof", "lemma-2.2", *steps(1, 2, 3)),
)
THEOREM_B_1 = Theorem(
    "thm-b.1",
    "Theorem B.1",
    "The same, for a bi-Lipschitz link",
    r"If $f'$ is $[1/\beta, 1/\alpha]$ bi-Lipschitz and $L_g(f' \circ p) \le L_g(f' \circ h) + \varepsilon$ for all "
    rf"$h \in H$, then $${_ERR2} \le \frac{{\beta}}{{\alpha}} \min_{{h \in H}} \mathrm{{err}}_2(h) "
    r"+ 2\beta\varepsilon.$$ It is run with $H$ the generalised linear models.",
    ("thm-b.1/proof", "lemma-2.2", *steps(1, 2, 3)),
)
LEMMA_3_3 = Theorem(
    "lemma-3.3/repaired",
    "Lemma 3.3",
    "With the link of φ′",
    r"Let $\phi'$ be $[\alpha, \beta]$ bi-Lipschitz with inverse $\psi'$, and let $w^*$ be best for $g'$. If "
    r"$L_\phi(\psi' \circ p) \le \min_{\|w\| \le B} L_\phi(w) + \varepsilon$, then "
    rf"$${_ERR2} \le \frac{{2\beta}}{{\alpha}} \left({_OPT} + E(g'(w^* \cdot x) - \phi'(w^* \cdot x))^2\right) "
    r"+ 2\beta\varepsilon.$$",
    ("lemma-3.3/proof", "thm-2.1", *steps(4)),
)
THEOREM_3_2 = Theorem(
    "thm-3.2/repaired",
    "Theorem 3.2",
    "Omniprediction, with rescaled tests",
    r"For every pair with $g'$ $L$-Lipschitz and $|f'| \le R$ on $[0,1]$, the output of Algorithm 1 has "
    r"$$L_g(f' \circ p) \le \min_{\|w\| \le B} L_g(w) + \varepsilon.$$",
    (
        "thm-3.2/proof",
        "alg-1/proof",
        "def-1.10/repaired",
        "alg-1/potential",
        "alg-1/steps",
        "prop-a.1",
        *steps(8, 9, 15),
    ),
    ("A batch of the printed size estimates the calibration error well enough (Gopalan et al., 2023, Lemma 7.4).",),
)
THEOREM_C_3 = Theorem(
    "thm-c.3/repaired",
    "Theorem C.3",
    "An unbounded link, with clipped output",
    r"Let $R = \max(|f'(\kappa)|, |f'(1 - \kappa)|)$, with $\kappa$ so small that $\kappa (R + B\sqrt{\lambda}) \le "
    r"\varepsilon/2$. Run Algorithm 1 for $\varepsilon/2$ and clip its output to $[\kappa, 1 - \kappa]$. Then "
    f"{_COMPETES}.",
    ("thm-3.2/repaired", *steps(11, 12, 13, 14)),
)
THEOREM_3_1 = Theorem(
    "thm-3.1",
    "Theorem 3.1",
    "Agnostically learning single-index models",
    rf"A predictor with the guarantee of Theorem 3.2 has ${_ERR2} \le O(B\sqrt{{\lambda}}\sqrt{{{_OPT}}}) + "
    rf"\varepsilon$, once $\varepsilon$ is rescaled. With $K = B\sqrt{{\lambda}}$ and $s = \max(\sqrt{{{_OPT}"
    rf"(\mathrm{{SIM}}_B)}}, \varepsilon)$, the proof gives $${_ERR2} \le (1 + s/K)(4Ks + 2\varepsilon).$$",
    ("thm-3.1/proof", "thm-3.2", "lemma-3.3", "prop-c.2", "sharper/thm-3.1-constant", *steps(5, 6, 7)),
)
THEOREM_4_1 = Theorem(
    "thm-4.1",
    "Theorem 4.1",
    "Squared error from the logistic loss",
    rf"For the sigmoid and a $(\lambda,2)$-concentrated marginal with $\lambda = 1$, if {_COMPETES}, then the proof "
    rf"gives $${_ERR2} \le 8 (2 + I(B)) \cdot {_INFLATED} + 2\varepsilon.$$ {_INTEGRAL}",
    ("thm-4.1/proof", "def-1.6", "lemma-4.2/lower", "lemma-4.2/upper", *steps(16, 17, 18)),
)
THEOREM_4_3 = Theorem(
    "thm-4.3/runs",
    "Theorem 4.3",
    "Absolute error from the logistic loss",
    rf"For binary labels and a $(1,1)$-concentrated marginal, if {_COMPETES}, then the proof gives "
    rf"$$\mathrm{{err}}_1(p) \le 2 \ln 4 \cdot {_OPT} + 2B \cdot {_OPT} (1 + 2\ln(1/{_OPT})) + \varepsilon.$$",
    (
        "thm-4.3/proof",
        "def-1.6",
        "lemma-4.4/lower",
        "lemma-4.4/upper",
        "prop-a.2",
        "eq-d.9/repaired",
        *steps(16, 17, 21, 22),
    ),
)
SHARPER_4_1 = Theorem(
    "sharper/thm-4.1",
    "Theorem 4.1",
    "With the sharp constants of Lemma 4.2",
    rf"For any $(\lambda,2)$-concentrated marginal, $${_ERR2} \le \ln 4 \cdot (1 + I(B)) \cdot {_INFLATED} + "
    rf"\varepsilon/2.$$ {_INTEGRAL}",
    ("sharper/lemma-4.2/lower", "sharper/lemma-4.2/score", *steps(16, 18, 20)),
)
SHARPER_4_3 = Theorem(
    "sharper/thm-4.3",
    "Theorem 4.3",
    "For λ > 1, where it says something",
    r"For binary labels and any $(\lambda,1)$-concentrated marginal, "
    rf"$$\mathrm{{err}}_1(p) \le \ln 4 \cdot {_OPT} + B \cdot {_OPT} (1 + \ln(\lambda/{_OPT})) + \varepsilon.$$",
    ("lemma-4.4/lower", "sharper/lemma-4.4/score", *steps(16, 20, 21)),
)
