"""Prints the worst error of each f64 function, in ULP, against exact values from mpmath.

    WAFERC_DUMP=FOLDER cargo test --release -p waferc-legalize double && python compiler/legalize/fit/measure.py FOLDER

Arguments and results that are zero, infinite or NaN are left to the test itself.
"""

import math
import sys
from collections.abc import Callable
from pathlib import Path

import mpmath as mp  # type: ignore[import-untyped]

mp.mp.prec = 100
SPELLED_OTHERWISE: dict[str, Callable[..., mp.mpf]] = {
    "cbrt": lambda x: mp.sign(x) * mp.cbrt(abs(x)),
    "erf_inv": mp.erfinv,
    "erfc": lambda x: mp.erfc(max(x, -30)),
    "logistic": lambda x: 1 / (1 + mp.exp(-x)),
    "pow": mp.power,
    "rsqrt": lambda x: 1 / mp.sqrt(x),
}


def worst(file: Path) -> tuple[float, list[float]]:
    function = SPELLED_OTHERWISE.get(file.name) or getattr(mp, file.name)
    errors = []
    for line in set(file.read_text().splitlines()):
        *arguments, found = map(float, line.split())
        arguments = arguments[: 2 if file.name in ("pow", "atan2") else 1]
        if all(math.isfinite(value) and value != 0 for value in [*arguments, found]):
            exact = function(*map(mp.mpf, arguments))
            errors.append((float(abs(found - exact) / math.ulp(min(abs(found), float(abs(exact))))), arguments))
    return max(errors)


if __name__ == "__main__":
    for dumped in sorted(Path(sys.argv[1]).iterdir()):
        error, where = worst(dumped)
        print(f"{dumped.name}: {error:.3f} at {where}", flush=True)
