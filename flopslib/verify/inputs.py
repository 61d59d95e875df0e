"""The arguments of the real model's forward call. Towers take their pixels in several ways."""

import inspect
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.utils._pytree import tree_leaves

from flopslib.verify.tracer import Tracer
from flopslib.verify.values import CPU, META, Source
from flopslib.workload import Grid

TEXT_TOKEN = 1


def model_inputs(model: Any, seq_len: int, images: Sequence[Grid], tracer: Tracer) -> dict[str, Any]:
    ids = torch.full((1, seq_len), TEXT_TOKEN, device=META)
    if not images:
        return {"input_ids": ids}
    accepted = inspect.signature(model.forward).parameters
    pixels = _pixel_inputs(model.config.vision_config, images, accepted)
    tracer.values.set(pixels["pixel_values"], Source.ACTIVATION)

    # The tower itself says how many tokens it makes.
    owner = model if hasattr(model, "get_image_features") else model.model
    with torch.no_grad():
        features = owner.get_image_features(**pixels, return_dict=True)
    tracer.works.clear()
    made = features.pooler_output if features.pooler_output is not None else features.last_hidden_state
    tokens = sum(part.shape[:-1].numel() for part in tree_leaves(made))

    # Where frames come one by one, text parts them, since a mask may open each run of image tokens.
    runs = 1 if "image_grid_thw" in pixels else len(pixels["pixel_values"])
    if tokens + runs - 1 > seq_len:
        raise ValueError(f"these images and the text between them need {tokens + runs - 1} tokens")
    place = torch.arange(seq_len, device=META)[None]
    is_image = (place < tokens + runs - 1) & ((place + 1) % (tokens // runs + 1) != 0 if runs > 1 else True)
    kinds = {name: is_image.long() for name in ("token_type_ids", "mm_token_type_ids") if name in accepted}
    ids = ids.masked_fill(is_image, model.config.image_token_id)
    return {"input_ids": ids, "position_ids": place, **kinds, **pixels}


def _pixel_inputs(vision: Any, images: Sequence[Grid], accepted: Any) -> dict[str, Tensor]:
    patch, channels = vision.patch_size, getattr(vision, "in_channels", getattr(vision, "num_channels", 3))
    patches = sum(t * h * w for t, h, w in images)
    if vision.model_type == "inkling2_vision":
        merge = vision.spatial_merge_size
        merged = torch.empty(patches // merge**2, merge * patch, merge * patch, channels, device=META)
        grids = [(t, h // merge, w // merge) for t, h, w in images]
        return {"pixel_values": merged, "image_grid_thw": torch.tensor(grids)}
    if hasattr(vision, "patch_temporal"):
        flat = torch.empty(patches, vision.patch_temporal * channels * patch**2, device=META)
        return {"pixel_values": flat, "image_grid_thw": torch.tensor(images)}
    if "image_grid_thw" in accepted:
        shape = patches, channels * getattr(vision, "temporal_patch_size", 1), patch, patch
        return {"pixel_values": torch.empty(shape, device=META), "image_grid_thw": torch.tensor(images)}
    if len({grid[1:] for grid in images}) > 1:
        raise ValueError("this tower pads images to one size, so trace one size at a time")
    frames, (_, height, width) = sum(grid[0] for grid in images), images[0]
    if hasattr(vision, "model_patch_size"):
        # Its processor has merged the patches already.
        merge = vision.pooling_kernel_size
        patch, height, width = patch * merge, height // merge, width // merge
    if "image_position_ids" in accepted:
        places = torch.cartesian_prod(torch.arange(height, device=CPU), torch.arange(width, device=CPU)).flip(1)
        flat = torch.empty(frames, height * width, channels * patch**2, device=META)
        return {"pixel_values": flat, "image_position_ids": places.expand(frames, -1, -1).to(META)}
    size = height * patch, width * patch
    whole = {"pixel_values": torch.empty(frames, channels, *size, device=META)}
    return whole | ({"image_sizes": torch.tensor([size] * frames)} if "image_sizes" in accepted else {})
