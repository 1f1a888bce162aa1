"""Between PyTorch's tensors and NumPy's arrays."""

from typing import Any

import ml_dtypes
import numpy as np
import torch

#: PyTorch's types that NumPy lacks, under the names that ml_dtypes has for them too.
_FOREIGN = ("bfloat16", "float8_e4m3fn", "float8_e4m3fnuz", "float8_e5m2", "float8_e5m2fnuz", "float8_e8m0fnu")
_BITS = {1: torch.int8, 2: torch.int16}


def name_of(dtype: torch.dtype) -> str:
    return str(dtype).removeprefix("torch.")


def numpy_type(dtype: torch.dtype) -> np.dtype[Any]:
    return np.dtype(getattr(ml_dtypes, name_of(dtype)) if name_of(dtype) in _FOREIGN else name_of(dtype))


def to_numpy(value: Any) -> Any:
    """Shares the tensor's memory, if that is the host's."""
    if not isinstance(value, torch.Tensor):
        return value
    if name_of(value.dtype) not in _FOREIGN:
        return value.numpy(force=True)
    return value.detach().view(_BITS[value.element_size()]).numpy(force=True).view(numpy_type(value.dtype))


def to_torch(value: Any, dtype: torch.dtype | None = None) -> torch.Tensor:
    """A copy. With `dtype`, the array holds the bits of that type."""
    array = np.array(value, order="C")
    dtype = dtype or getattr(torch, array.dtype.name)
    return torch.from_numpy(array.view(f"i{array.itemsize}") if name_of(dtype) in _FOREIGN else array).view(dtype)
