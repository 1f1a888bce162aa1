"""Helpers for the 32-bit slots in which the host copies narrower elements."""

import numpy as np
from numpy.typing import DTypeLike, NDArray


def memcpy_view(slots: NDArray[np.generic], dtype: DTypeLike) -> NDArray[np.generic]:
    """A view of the low bits of each slot, as an element of a type."""
    return slots.view(dtype)[..., :: slots.itemsize // np.dtype(dtype).itemsize]
