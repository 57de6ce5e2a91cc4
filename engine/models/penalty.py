"""The penalty on weights, shared by the network and the linear models.

version 0:  Σ_e loss(e) + λ Σ_i penalty(w_i − m)
version 1:  Σ_e ( loss(e) + λ Σ_i penalty(w_i − m) ),  which is version 0 with n·λ
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import DTypeLike

from engine.arrays import Floats
from engine.errors import InputError

Lambda = TypeVar("Lambda", float, Floats)


@dataclass(frozen=True)
class Penalty:
    """r·|w − m| + (1 − r)(w − m)², where r is 0 for "l2", 1 for "l1" and `l1_share` for both."""

    kind: str = "l2"
    m: float = 0.0
    version: int = 0
    l1_share: float = 0.5

    def __post_init__(self) -> None:
        if self.kind not in ("l2", "l1", "elastic"):
            raise InputError(f"The penalty is l2, l1 or elastic, not {self.kind!r}.")
        if self.version not in (0, 1):
            raise InputError(f"The penalty version is 0 or 1, not {self.version!r}.")
        if not 0 <= self.l1_share <= 1:
            raise InputError(f"The L1 share is between 0 and 1, not {self.l1_share!r}.")
        if not np.isfinite(self.m):
            raise InputError(f"The prior mean is a finite number, not {self.m!r}.")

    @property
    def r(self) -> float:
        return {"l2": 0.0, "l1": 1.0, "elastic": self.l1_share}[self.kind]

    def summed(self, lam: Lambda, n: int) -> Lambda:
        """The version 0 lambda that `lam` amounts to on n training rows."""
        return lam * n if self.version else lam

    def cost(self, w: Floats) -> Floats:
        """The penalty on each weight."""
        return self.r * np.abs(w - self.m) + (1 - self.r) * np.square(w - self.m)

    def pull(self, w: Floats, strength: Floats | float) -> None:
        """Move w, in place, to the v that minimises (v − w)²/2 + strength · cost(v).

        Unlike a gradient step, this lands exactly on m under L1 and cannot diverge under L2.
        """
        self.proximal(strength)(w)

    def proximal(
        self, strength: Floats | float, scale: Floats | float = 1.0, dtype: DTypeLike = np.float64
    ) -> Callable[[Floats], Floats]:
        """`pull`, prepared for many calls, on weights that are held multiplied by `scale`.

        The function also returns what it took off w, which may be too little to show in w itself.
        """
        l1, l2, centred = self.r > 0, self.r < 1, self.m == 0
        m = np.asarray(self.m * scale, dtype)
        reach = np.asarray(self.r * strength * scale, dtype)  # how far L1 moves w toward m
        share = np.asarray(1 - 1 / (1 + 2 * (1 - self.r) * strength), dtype)  # L2's, of the rest
        low = -reach

        def pull(w: Floats) -> Floats:
            if not centred:
                w -= m
            taken = np.minimum(np.maximum(w, low), reach) if l1 else share * w
            w -= taken
            if l1 and l2:
                more = share * w
                w -= more
                taken += more
            if not centred:
                w += m
            return taken

        return pull
