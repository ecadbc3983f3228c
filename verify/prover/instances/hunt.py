"""The search for an instance."""

from __future__ import annotations

from verify.kernel.setting import Setting
from verify.kernel.theorem import Evidence


class Hunt:
    def __init__(self, setting: Setting, seed: int) -> None:
        self.setting, self.seed = setting, seed

    def counterexample(self, zeal: int) -> Evidence | None:
        return None

    def instance(self) -> Evidence | None:
        return None
