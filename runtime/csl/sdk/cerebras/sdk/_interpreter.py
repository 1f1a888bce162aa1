"""Talks to the program `waferc-csl`, a line of JSON at a time."""

import json
import subprocess
from typing import Any


class Interpreter:
    """A layout that has been compiled, and its PEs."""

    def __init__(self, build: dict[str, Any]) -> None:
        try:
            self._process = subprocess.Popen(["waferc-csl"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        except FileNotFoundError:
            raise RuntimeError(
                "waferc-csl is not on the PATH; build it with `cargo install --path runtime/csl`"
            ) from None
        layout = self.ask(build)
        self.size: list[int] = layout["size"]
        self.names: list[str] = layout["names"]

    def ask(self, request: dict[str, Any]) -> Any:
        assert self._process.stdin and self._process.stdout
        print(json.dumps(request), file=self._process.stdin, flush=True)
        answer = json.loads(self._process.stdout.readline() or '{"Err": "waferc-csl has ended"}')
        if "Err" in answer:
            raise RuntimeError(answer["Err"])
        return answer["Ok"]

    def close(self) -> None:
        self._process.communicate()
