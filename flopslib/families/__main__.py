"""`python -m flopslib.families PAGE` rewrites the table of model types that ends a Markdown page."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from flopslib import catalogue, load
from flopslib.architecture import Architecture
from flopslib.errors import InputError
from flopslib.families.model_types import MODEL_TYPES
from flopslib.masks import ChunkedPairs, CompressedPairs
from flopslib.ops import AttentionCore, Component, DeltaRule, Op, StateSpaceScan
from flopslib.workload import CausalPairs

MARK = "<!-- Generated from here on by: python -m flopslib.families docs/families.md -->\n"
PARTS = {
    Component.INDEXER_CORE: "indexer",
    Component.ROUTED_EXPERTS: "experts",
    Component.SHARED_EXPERT: "shared expert",
    Component.EXPERT_LATENT: "latent experts",
    Component.HYPER_CONNECTION: "hyper-connections",
    Component.PER_LAYER_INPUT: "per-layer inputs",
}


def _parts(op: Op) -> Iterator[str]:
    if isinstance(op, AttentionCore):
        yield "latent attention" if op.latent else "attention"
        match op.pairs:
            case CausalPairs(window=int()):
                yield "sliding window"
            case ChunkedPairs():
                yield "chunks"
            case CompressedPairs():
                yield "compressed keys"
    elif isinstance(op, DeltaRule | StateSpaceScan):
        yield "delta rule" if isinstance(op, DeltaRule) else "Mamba-2"
    elif op.component in PARTS:
        yield PARTS[op.component]


def _row(model_type: str, models: dict[str, Architecture | None]) -> str:
    examples = [architecture for architecture in models.values() if architecture]
    with suppress(InputError):  # A few types' defaults describe no model.
        examples += filter(None, [load({"model_type": model_type, "vision_config": {}}).architecture])
    layers = {id(layer): layer for example in examples for layer in example.layers}.values()
    parts = sorted({part for layer in layers for block in layer for op in block.ops for part in _parts(op)})
    parts += ["vision tower"] * any(example.vision for example in examples)
    return f"| `{model_type}` | {', '.join(parts) or 'set by the config'} | {', '.join(models)} |\n"


def with_table(page: str) -> str:
    by_type: dict[str, dict[str, Architecture | None]] = defaultdict(dict)
    for model in map(load, catalogue.names("model")):
        by_type[model.family][model.name] = model.architecture
    rows = "".join(_row(model_type, by_type[model_type]) for model_type in sorted(MODEL_TYPES))
    totals = f"{len(MODEL_TYPES)} model types, and {len(catalogue.names('model'))} models in the catalogue."
    return f"{page.partition(MARK)[0]}{MARK}\n{totals}\n\n| `model_type` | parts | catalogue |\n|---|---|---|\n{rows}"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    path = Path(sys.argv[1])
    path.write_text(with_table(path.read_text(encoding="utf-8")), encoding="utf-8")
