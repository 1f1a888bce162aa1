"""What each ATen op means, family by family. PyTorch's own decompositions spell out the rest in terms of these."""

from waferc._torch.rules import (
    attention,
    composites,
    fourier,
    indexing,
    pointwise,
    products,
    random,
    reductions,
    shapes,
    windows,
)
from waferc._torch.rules.table import DECOMPOSITIONS, INVERSES, RULES, find

__all__ = ["DECOMPOSITIONS", "INVERSES", "RULES", "find"]
_FAMILIES = attention, composites, fourier, indexing, pointwise, products, random, reductions, shapes, windows
