#!/usr/bin/env python3
"""SmolLM2-135M-Instruct answers a prompt on a simulated wafer with dead cores, with PyTorch's greedy tokens.

It needs the package waferc, torch and transformers. The model is as published. One program reads the prompt, and
another decodes: its weights and its cache stay on the wafer, and each call sends only a token and its mask.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import torch
import waferc
from transformers import AutoModelForCausalLM, AutoTokenizer

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
WSE3, DEAD = (804, 1204), 0.003
# The compiler would choose more PEs, which take fewer cycles and longer to simulate.
REGION = 192, 192


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompt", nargs="?", default="What is the capital of France?")
    parser.add_argument("--tokens", type=int, default=12)
    options = parser.parse_args()
    model, tokenizer = (
        AutoModelForCausalLM.from_pretrained(NAME, dtype=torch.float32),
        AutoTokenizer.from_pretrained(NAME),
    )
    chat = [{"role": "user", "content": options.prompt}]
    prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_tensors="pt", return_dict=True)
    greedy = {"do_sample": False, "max_new_tokens": options.tokens, "cache_implementation": "static"}
    expected = model.generate(**prompt, **greedy)

    programs: list[tuple[waferc.Compiled, waferc.Session]] = []
    with tempfile.TemporaryDirectory() as folder:
        defects = Path(folder, "dead.csv")
        np.savetxt(
            defects, np.argwhere(np.random.default_rng(1).random(WSE3) < DEAD), "%d", ",", header="x,y", comments=""
        )
        mapping = {"defects": defects, "region": REGION, "on_compile": lambda *program: programs.append(program)}
        model.forward = torch.compile(model.forward, backend="waferc", options=mapping)
        tokens = model.generate(**prompt, **greedy)

    for compiled, session in programs:
        facts = "{predicted_cycles:,} cycles predicted on {pes:,} PEs, with {spare_links:,} links on spare wires"
        print(f"{facts.format(**compiled.summary)}; its last call sent {session.sent_bytes:,} bytes")
    for name, own in ("wafer", tokens), ("PyTorch", expected):
        print(f"{name:8} {tokenizer.decode(own[0, prompt['input_ids'].shape[1] :])!r}")
    if not torch.equal(tokens, expected):
        raise SystemExit("the tokens differ")


if __name__ == "__main__":
    main()
