"""What must be said about terms that the rows cannot pin down."""

from collections.abc import Iterator

import numpy as np

from engine.arrays import Floats
from engine.data.dataset import Dataset
from engine.models.linear import Linear
from engine.models.linear.basis import digits_lost
from engine.models.linear.ridge import Axes

_MOST_NAMED = 6


def diagnostics(model: Linear, data: Dataset, Z: Floats) -> Iterator[str]:
    """For the centred (rows, terms) of the data."""
    terms = model.terms(data)
    names, lengths = np.array(terms.names), np.linalg.norm(Z, axis=0)
    varies = lengths > 0
    if not varies.all():
        yield f"These never vary, so they explain nothing: {_listed(names[~varies])}."
    V = Axes.of((Z[:, varies] / lengths[varies])[None], np.zeros((1, len(Z)))).V[0]
    if (rank := V.any(0).sum()) < len(V):
        tangled = names[varies][np.square(V).sum(1) < 1 - 1e-9]
        cause = f"Some terms repeat what others say, to the last digit ({_listed(tangled)})"
        if rank == len(Z) - 1:
            cause = f"{len(Z)} rows cannot settle {len(V):,} weights and a bias"
        yield f"{cause}: at lambda 0 many weights fit equally well, and the smallest are shown."
    if model.degree > terms.degree:
        yield "No input is a number, so the degree changes nothing."
    if (lost := digits_lost(terms, data.design())) > 8:
        yield (
            f"In the file's units, about {lost:.0f} digits cancel between the coefficients, so do "
            "not predict with them. The fit itself uses standardised powers, and is accurate."
        )


def _listed(names: np.ndarray) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
