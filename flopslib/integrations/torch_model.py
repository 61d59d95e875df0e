"""What a live `transformers` model and its inputs say about the count."""

import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from flopslib.lora import LoRA
from flopslib.recipe import RecipeKeywords

_VISION = re.compile(r"(?:^|\.)(?:visual|vision\w*|multi_modal_projector)\.")
_MERGER = re.compile("merger|projector")
_LAYER = re.compile(r"(?:^|\.)(?:layers|h)\.(\d+)\.")


def recipe_of(model: Any) -> RecipeKeywords:
    """Its LoRA adapters, or else the parts that it freezes as a whole."""
    adapted = {
        name: module
        for name, module in model.named_modules()
        if getattr(module, "r", None) and hasattr(module, "lora_A")
    }
    if adapted:
        rank = max(rank for module in adapted.values() for rank in module.r.values())
        targets = {name.replace(".base_layer", "").rpartition(".")[2] for name in adapted}
        has_tower = any(_VISION.search(name) for name, _ in model.named_parameters())
        bare_tower = has_tower and not any(map(_VISION.search, adapted))
        return {"lora": LoRA(rank, targets), "frozen": ["vision"] * bare_tower}
    trains: dict[str, bool] = defaultdict(bool)
    for name, parameter in model.named_parameters():
        if _VISION.search(name):
            trains["vision_merger" if _MERGER.search(name) else "vision_encoder"] |= parameter.requires_grad
        elif layer := _LAYER.search(name):
            trains[f"layers.{layer[1]}"] |= parameter.requires_grad
    for part, module in (("embedding", model.get_input_embeddings()), ("head", model.get_output_embeddings())):
        trains[part] = module is None or module.weight.requires_grad
    return {"frozen": [part for part, is_trained in trains.items() if not is_trained]}


def lengths_of(inputs: Mapping[str, Any]) -> list[int]:
    """The documents of a padded, packed or flattened batch."""
    mask, positions = inputs.get("attention_mask"), inputs.get("position_ids")
    if (bounds := inputs.get("cu_seq_lens_q")) is not None:
        lengths = bounds.flatten().diff().tolist()
    elif getattr(mask, "ndim", 0) == 2:
        lengths = inputs["attention_mask"].count_nonzero(-1).tolist()
    else:
        tokens = inputs["inputs_embeds"] if inputs.get("input_ids") is None else inputs["input_ids"]
        rows, width = tokens.shape[:2]
        lengths = [width] * rows
        if positions is not None and positions.ndim == 2:
            # A document starts wherever the positions do not count on.
            positions = positions.expand(rows, width)
            starts = (positions.diff(prepend=positions[:, :1]) != 1).flatten().nonzero().flatten().tolist()
            lengths = [end - start for start, end in pairwise([*starts, rows * width])]
    return [length for length in lengths if length > 0]


def images_of(inputs: Mapping[str, Any], side: int | None) -> list[list[int]]:
    """Patch grids: as the processor gives them, or a tile of `side` x `side` for each image of a fixed size."""
    grids = [inputs[key] for key in ("image_grid_thw", "video_grid_thw") if inputs.get(key) is not None]
    if not grids and side and (pixels := inputs.get("pixel_values")) is not None:
        return [[1, side, side]] * pixels.shape[:-3].numel()
    return [grid for batch in grids for grid in batch.tolist()]
