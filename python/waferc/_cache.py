"""Artifacts on disk, under a digest of the program, the options, the files that those name, and waferc itself."""

import contextlib
import functools
import hashlib
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from waferc import _native
from waferc._arrays import Raw
from waferc._source import Source

#: Beyond this, those that were used longest ago are removed.
MOST_BYTES = 2 << 30


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@functools.cache
def _compiler() -> str:
    return _digest(Path(_native.__file__))


def _key(source: Source, examples: Sequence[tuple[str, Raw]], options: Mapping[str, Any]) -> str | None:
    """There is none if an input is a pipe, which can be read only once."""
    named = [options["target"], options["plan"], *options["defects"]]
    files = [path for path in map(Path, filter(None, named)) if path.exists()] + [source.file] * (source.text is None)
    if not all(path.is_file() for path in files):
        return None
    files += _native.data_files(source.file) if source.text is None else []
    shapes = [(name, element, shape) for name, (element, shape, _) in examples]
    # A file's name is in the artifact, and its contents stand for its folder.
    plain = {name: value for name, value in options.items() if name != "defects"}
    parts = (
        _compiler(),
        source.file.name,
        source.text,
        shapes,
        plain,
        len(options["defects"]),
        list(map(_digest, files)),
    )
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _trim(folder: Path) -> None:
    total = 0
    for status, path in sorted(
        ((path.stat(), path) for path in folder.glob("*.cached")), key=lambda it: -it[0].st_mtime
    ):
        total += status.st_size
        if total > MOST_BYTES:
            path.unlink()


@contextlib.contextmanager
def entry(source: Source, examples: Sequence[tuple[str, Raw]], options: Mapping[str, Any]) -> Iterator[Path | None]:
    """Where a compile may find its artifact, or leave it. Faults in the inputs are the compile's to report."""
    path = None
    with contextlib.suppress(OSError, RuntimeError, TypeError):
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "waferc", "artifacts")
        folder.mkdir(parents=True, exist_ok=True)
        key = _key(source, examples, options)
        path = folder / f"{key}.cached" if key else None
    yield path
    with contextlib.suppress(OSError):
        if path:
            os.utime(path)
            _trim(path.parent)
