"""Compiles JAX, PyTorch and ONNX programs for a wafer-scale mesh or for GPUs, and runs them on NumPy arrays."""

from waferc._compile import compile
from waferc._compiled import Compiled, Run
from waferc._native import __version__
from waferc._report import Report
from waferc._session import Progress, Resident, Session
from waferc.errors import (
    ArrayError,
    BudgetError,
    CheckError,
    CompileError,
    Diagnostic,
    Error,
    FileError,
    OptionError,
    RunError,
)

__all__ = [
    "ArrayError",
    "BudgetError",
    "CheckError",
    "CompileError",
    "Compiled",
    "Diagnostic",
    "Error",
    "FileError",
    "OptionError",
    "Progress",
    "Report",
    "Resident",
    "Run",
    "RunError",
    "Session",
    "__version__",
    "compile",
]
