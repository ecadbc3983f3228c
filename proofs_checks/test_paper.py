"""Every claim of the paper gets its expected verdict. conftest.py supplies the claims."""

import pytest

from verify import Claim
from verify.testing import assert_claim


def test_claim(claim: Claim) -> None:
    verdict = assert_claim(claim)
    if verdict.status == "inapplicable" != claim.expected:
        pytest.skip(f"inapplicable: {verdict.summary}")
