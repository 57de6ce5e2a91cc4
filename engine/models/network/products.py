"""Buffers and matrix products, by the routes that are quickest in numpy and OpenBLAS."""

import math
from collections.abc import Callable
from functools import cache, partial

import numpy as np
from threadpoolctl import threadpool_info

from engine.arrays import Floats

Call = Callable[[], object]


def buffer(*shape: int, fill: float = 0) -> Floats:
    """A float32 array that starts on a 64-byte cache line, which suits vector instructions."""
    size = math.prod(shape)
    spare = np.full(size + 16, fill, np.float32)
    start = -spare.ctypes.data % 64 // 4
    return spare[start : start + size].reshape(shape)


_TINY_PRODUCT = 20_000  # multiplications: below this, the cost of the call itself is what counts

# With AVX-512, OpenBLAS multiplies small matrices where they lie, without first packing them, which
# is up to twice as fast. These are its limits for "small".
_SMALL_PRODUCT = 1_000_000  # multiplications
_SMALL_RESULT = 1200  # entries of the result, when the right-hand matrix is transposed
_KERNEL_ROWS, _THINNEST = 4, 8  # the rows that a kernel takes together, and the fewest that pay


def product(a: Floats, b: Floats, out: Floats) -> Call:
    """A call that sets out = a @ b over the last two axes, by the quickest route for its shape."""
    (m, k), n = a.shape[-2:], b.shape[-1]
    if out.size == m * n and m * k * n < _TINY_PRODUCT and out.flags.c_contiguous:
        return partial(a.reshape(m, k).dot, b.reshape(k, n), out.reshape(m, n))
    if k == 1:  # matmul does not hand these to BLAS
        return partial(np.multiply, a, b, out)
    strip = _SMALL_PRODUCT // max(k * n, 1)
    if b.strides[-1] > b.strides[-2]:
        strip = min(strip, _SMALL_RESULT // n)
    elif strip < _THINNEST:
        strip = 0
    strip -= strip % _KERNEL_ROWS
    if not 0 < strip < m or not has_small_kernels():
        return partial(np.matmul, a, b, out)

    # Cut a into strips of rows, each of which makes a small product.
    whole = m - m % strip
    a_strips, out_strips = (
        each[..., :whole, :].reshape(*each.shape[:-2], -1, strip, each.shape[-1])
        for each in (a, out)
    )
    strips = partial(np.matmul, a_strips, b[..., None, :, :], out_strips)
    rest = partial(np.matmul, a[..., whole:, :], b, out[..., whole:, :])
    return strips if whole == m else lambda: (strips(), rest())


@cache
def has_small_kernels() -> bool:
    """Strips take an eighth off the time where OpenBLAS has these, and elsewhere add as much."""
    kernels = {library.get("architecture") for library in threadpool_info()}
    return bool(kernels & {"SkylakeX", "Cooperlake", "SapphireRapids"})
