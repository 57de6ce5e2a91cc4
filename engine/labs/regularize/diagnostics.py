"""What must be said about terms that the rows cannot pin down."""

from collections.abc import Iterator

import numpy as np

from engine.arrays import Floats, Mask
from engine.data.dataset import Dataset
from engine.errors import listed
from engine.models.linear import Linear
from engine.models.linear.basis import MOST_PRODUCTS, digits_lost
from engine.models.linear.ridge import PrincipalAxes

_MOST_NAMED = 6
_MOST_DIGITS_LOST = 8  # half of those that a number has
_WHOLLY = 1 - 1e-9  # all but rounding


def collinear_terms(Z: Floats) -> tuple[Mask, int]:
    """Of centred (rows, terms): those that are weighted sums of others, and the rank."""
    lengths = np.linalg.norm(Z, axis=0)
    varies, collinear = lengths > 0, np.zeros(len(lengths), bool)
    V = PrincipalAxes.of((Z[:, varies] / lengths[varies])[None], np.zeros((1, len(Z)))).V[0]
    # A term that stands apart from the others lies wholly along the axes that the rows take.
    collinear[varies] = np.square(V).sum(1) < _WHOLLY
    return collinear, int(V.any(0).sum())


def diagnostics(
    model: Linear, data: Dataset, Z: Floats, collinear: Mask, rank: int
) -> Iterator[str]:
    terms = model.terms(data)
    names, varies = np.array(terms.names), Z.any(0)
    if not varies.all():
        yield f"These never vary, so they explain nothing: {_listed(names[~varies])}."
    if rank < varies.sum():
        which = _listed(names[collinear])
        cause = f"Some terms repeat what others say, to the last digit ({which})"
        if rank == len(Z) - 1:
            cause = f"{len(Z)} rows cannot settle {varies.sum():,} weights and a bias"
        yield f"{cause}: at lambda 0 many weights fit equally well, and the smallest are shown."
    if model.products and terms.complete < model.degree:
        reach = f"stop at degree {terms.complete}" if terms.complete > 1 else "are left out"
        yield (
            f"Products of different inputs {reach}: there would be over {MOST_PRODUCTS}. "
            "Name fewer inputs with --features."
        )
    elif model.degree > terms.degree:
        yield f"No input is a number, so a degree above {terms.degree} changes nothing."
    if terms.degree > 1 and (lost := digits_lost(terms, data.design())) > _MOST_DIGITS_LOST:
        yield (
            f"In the file's units, about {lost:.0f} digits cancel between the coefficients, so do "
            "not predict with them. The fit itself uses standardised powers, and is accurate."
        )


def _listed(names: np.ndarray) -> str:
    return listed(names.tolist(), _MOST_NAMED)
