#!/usr/bin/env python3
"""Compiles pretrained models as they are published, each with one call and no options, and prints the manual's table.

It needs the package waferc, torch, transformers and timm. With --check it also runs each, and holds the result against
PyTorch's.
"""

import argparse
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import timm
import torch
import transformers
import waferc


def tokens(count: int) -> Any:
    return torch.randint(1000, 20_000, (1, count))


#: How to load each, and its arguments.
MODELS: dict[str, tuple[Callable[[str], Any], dict[str, Any]]] = {
    "google-bert/bert-base-uncased": (
        transformers.AutoModel.from_pretrained,
        {"input_ids": tokens(128), "attention_mask": torch.ones(1, 128, dtype=torch.int64)},
    ),
    "google/vit-base-patch16-224": (
        transformers.AutoModelForImageClassification.from_pretrained,
        {"pixel_values": torch.randn(1, 3, 224, 224)},
    ),
    "google-t5/t5-small": (
        transformers.AutoModelForSeq2SeqLM.from_pretrained,
        {"input_ids": tokens(128), "decoder_input_ids": tokens(32)},
    ),
    "openai/whisper-tiny": (
        transformers.AutoModelForSpeechSeq2Seq.from_pretrained,
        {"input_features": torch.randn(1, 80, 3000), "decoder_input_ids": tokens(32)},
    ),
    "timm/resnet50.a1_in1k": (
        lambda name: timm.create_model(f"hf-hub:{name}", pretrained=True),
        {"x": torch.randn(1, 3, 224, 224)},
    ),
}


def first(results: Any) -> Any:
    return np.asarray(next(iter(results.values())) if isinstance(results, dict) else results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(MODELS), help="parts of the models' names")
    parser.add_argument("--check", action="store_true")
    options = parser.parse_args()
    print("| Model | Arguments | CPU time to compile | PEs | Cycles, predicted | Share of peak, predicted |")
    for name in (name for name in MODELS if any(part in name for part in options.names)):
        load, inputs = MODELS[name]
        model, start = load(name).eval(), time.process_time()
        compiled = waferc.compile(model, **inputs, cache=False)
        seconds, summary = time.process_time() - start, compiled.summary
        cycles = summary["predicted_cycles"]
        shapes = ", ".join("x".join(map(str, tensor.shape)) for tensor in inputs.values())
        share = summary["flops"] / summary["peak_flops_per_cycle"] / cycles
        print(f"| `{name}` | {shapes} | {seconds:.0f} s | {summary['pes']:,} | {cycles:,} | {share:.1%} |", flush=True)
        if options.check:
            with torch.no_grad():
                expected = first(model(**inputs))
            np.testing.assert_allclose(first(compiled(**inputs)), expected, atol=1e-3 * np.abs(expected).max())


if __name__ == "__main__":
    main()
