"""Between NumPy's arrays and the library's: a type's name, a shape, and little-endian bytes in row-major order."""

from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

from waferc.errors import ArrayError

Raw = tuple[str, list[int], bytes]

_TYPES: dict[str, np.dtype[Any]] = {
    "bool": np.dtype(np.bool_),
    "bf16": np.dtype(ml_dtypes.bfloat16),
    "complex64": np.dtype("<c8"),
    **{f"{kind}{8 * size}": np.dtype(f"<{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8)},
    **{f"f{8 * size}": np.dtype(f"<f{size}") for size in (2, 4, 8)},
}
# NumPy saves bf16 as two plain bytes, and a Python complex stands for the narrower type as a float does.
_NAMES = {dtype: name for name, dtype in _TYPES.items()} | {np.dtype("V2"): "bf16", np.dtype("<c16"): "complex64"}


def is_narrow(dtype: Any) -> bool:
    """Whether it is fp8, int4 or another of the types of ml_dtypes whose bits a program takes as u8."""
    return isinstance(dtype, np.dtype) and dtype.itemsize == 1 and dtype.kind in "Vf"


def to_raw(name: str, value: object) -> Raw:
    try:
        array = np.asarray(value)
    except ArrayError:
        raise
    except (TypeError, ValueError, RuntimeError) as fault:
        raise ArrayError.of(f"{name} is no array: {fault}", "give a NumPy array") from fault
    if is_narrow(array.dtype):
        array = array.view(np.uint8)
    element = _NAMES.get(array.dtype if array.dtype.kind == "V" else array.dtype.newbyteorder("<"))
    if element is None:
        raise ArrayError.of(f"{name} has elements of type {array.dtype}", f"give one of {', '.join(_TYPES)}")
    plain = array if element == "bf16" else array.astype(_TYPES[element], copy=False)
    return element, list(array.shape), plain.tobytes()


def from_raw(raw: Raw) -> NDArray[Any]:
    element, shape, data = raw
    return np.frombuffer(data, _TYPES[element]).reshape(shape).copy()
