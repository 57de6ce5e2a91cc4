"""A training step is a list of numpy calls, bound once to buffers that are made once."""

import math
from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

from engine.arrays import Floats
from engine.threads import blas

Call = Callable[[], object]
Calls = Iterator[Call]

# An array, because numpy takes as long to convert a Python number as to make a small call.
ONE = np.ones((), np.float32)

# With AVX-512, OpenBLAS multiplies small matrices where they lie, without first packing them,
# which is up to twice as fast. These are its limits for "small".
_SMALL_PRODUCT = 1_000_000  # multiplications
_SMALL_RESULT = 1200  # entries of the result, when the right-hand matrix is transposed
_TINY_PRODUCT = 20_000  # below this, the cost of the call itself is what counts


def buffer(*shape: int, fill: float = 0) -> Floats:
    """A float32 array that starts on a cache line."""
    size = math.prod(shape)
    spare = np.full(size + 16, fill, np.float32)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + size].reshape(shape)


def product(a: Floats, b: Floats, out: Floats) -> Calls:
    """out = a @ b over the last two axes, by the quickest route for these shapes."""
    (m, k), n = a.shape[-2:], b.shape[-1]
    strip = _strip(k, n, transposed=b.strides[-1] > b.strides[-2])
    if out.size == m * n and m * k * n < _TINY_PRODUCT and out.flags.c_contiguous:
        yield partial(a.reshape(m, k).dot, b.reshape(k, n), out.reshape(m, n))
    elif k == 1:  # matmul does not hand these to BLAS
        yield partial(np.multiply, a, b, out)
    elif not 0 < strip < m:
        yield partial(np.matmul, a, b, out)
    else:
        whole = m - m % strip
        yield partial(np.matmul, _cut(a, whole, strip), b[..., None, :, :], _cut(out, whole, strip))
        if whole < m:
            yield partial(np.matmul, a[..., whole:, :], b, out[..., whole:, :])


def _strip(k: int, n: int, transposed: bool) -> int:
    """How many rows of a product make a small one; 0 where cutting it up gains nothing."""
    if not favours_small_products():
        return 0
    rows = _SMALL_PRODUCT // max(k * n, 1)
    if transposed:
        return min(rows, _SMALL_RESULT // n) // 4 * 4
    return rows // 4 * 4 if rows >= 8 else 0


def _cut(matrix: Floats, whole: int, strip: int) -> Floats:
    """A view of the first `whole` rows, as (..., strips, strip, columns)."""
    return matrix[..., :whole, :].reshape(*matrix.shape[:-2], -1, strip, matrix.shape[-1])


@cache
def favours_small_products() -> bool:
    kernels = {library.get("architecture") for library in blas().info()}
    return bool(kernels & {"SkylakeX", "Cooperlake", "SapphireRapids"})
