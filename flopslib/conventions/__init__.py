"""Other trainers' counts, as named switches over the exact one."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from flopslib.conventions import sparse, switches
from flopslib.conventions.pairs import MeanRowWindow, Rectangles
from flopslib.conventions.switches import Rule, Subject, free
from flopslib.count import Charge, charges, tabulate, total_of
from flopslib.ops import Component
from flopslib.recipe import Recipe
from flopslib.walk import MTP_SECTIONS, Site
from flopslib.workload import Batch

if TYPE_CHECKING:
    from flopslib.model import Model


class Switch(NamedTuple):
    name: str
    reason: str
    rule: Rule


class Convention(NamedTuple):
    version: str
    """The trainer's code that the switches follow."""
    switches: tuple[Switch, ...]


class Difference(NamedTuple):
    """What one switch adds to a step's training FLOPs."""

    name: str
    reason: str
    flops: int


_SHARED = (
    Switch("adapters", "LoRA's adapters are left out", free(Component.LORA)),
    Switch("backward", "every product gets both gradients, needed or not", switches.full_backward),
    Switch("image pairs", "an image's tokens are causal, like text", switches.causal_images),
)
_DIAGONAL = Switch("diagonal", "causal pairs are n²/2, not n(n+1)/2", switches.half_squares)
_NO_EXPERT_GATE = Switch("expert gate", "the shared expert's gate is left out", free(Component.SHARED_EXPERT_GATE))

_VERL = (
    Switch("MTP", "multi-token prediction is left out", free(*MTP_SECTIONS)),
    *_SHARED,
    Switch("embedding", "the embedding lookup is billed as a product", switches.lookup_as_product),
    _DIAGONAL,
    Switch("window", "a window of w has nw/2 pairs", switches.windows_as(Rectangles)),
    Switch(
        "recurrence",
        "the delta rule is 5·dk·dv for each head, not 6",
        switches.delta_rule_as(lambda op: 5 * op.key_dim * op.value_dim),
    ),
    Switch("mergers", "mergers run for each patch, not each merged token", switches.mergers_per_patch),
)
_MAXTEXT = (
    Switch("MTP", "one full-attention layer, with no merge and no head", switches.mtp_as_full_attention),
    Switch("vision", "a tower for images of any size is left out", switches.without_free_size_tower),
    *_SHARED,
    Switch("frozen tower", "only its last projection has a backward", switches.frozen_tower_forward),
    _DIAGONAL,
    Switch("gate", "the attention's output gate is left out", switches.without_output_gate),
    _NO_EXPERT_GATE,
    Switch(
        "recurrence",
        "the delta rule is 8·dk·dv for each head, not 6",
        switches.delta_rule_as(lambda op: 8 * op.key_dim * op.value_dim),
    ),
    Switch("indexer", "it has n²/2 pairs, and is free up to top-k tokens", sparse.indexer_beyond_top_k),
    Switch("compressed", "compressed keys have n²/2 pairs over their rate", sparse.compressed_half_squares),
    Switch("streams", "reads and writes of the streams count, their join not", switches.streams_by_element),
    Switch("rows", "every row counts as one document of its full length", switches.full_rows),
)
_MEGATRON = (
    Switch("MTP", "the merge has three norms (Mamba hybrids: no merge)", switches.mtp_with_norms),
    Switch("patches", "the patch embedding is left out", free(Component.VISION_EMBEDDING)),
    *_SHARED,
    Switch("sparse", "the core runs in latent space, and the indexer learns", sparse.absorbed_and_distilled),
    Switch("blocks", "attention over picked blocks is dense, with no indexer", sparse.blocks_as_dense),
    Switch("compressed", "whole windows, and top-k on rows of full length", sparse.compressed_on_rows),
    _DIAGONAL,
    Switch("window", "windows are counted on rows of the mean length", switches.windows_as(MeanRowWindow)),
    Switch("router", "routers are left out", free(Component.ROUTER)),
    _NO_EXPERT_GATE,
    Switch(
        "recurrence",
        "the delta rule is 8·dv² for each head, not 6·dk·dv",
        switches.delta_rule_as(lambda op: 8 * op.value_dim**2),
    ),
    Switch("scan", "Mamba-2 is 7·P·N a head, not 4, with no convolution", switches.scan_at_seven),
    Switch("streams", "hyper-connections are left out", free(Component.HYPER_CONNECTION)),
    Switch("latent norms", "the norms of latent attention are billed as weights", switches.latent_norms),
)
BY_NAME = {
    "exact": Convention("flopslib", ()),
    "verl": Convention("verl 1dda039 (2026-08-22)", _VERL),
    "maxtext": Convention("MaxText e591f30 (2026-08-22)", _MAXTEXT),
    "megatron": Convention("Megatron-Bridge 067f987 (2026-08-22)", _MEGATRON),
}


def stages(sites: list[Site], subject: Subject) -> Iterator[list[Charge]]:
    """The exact charges, and then the charges after each of the convention's switches."""
    yield (current := list(charges(sites)))
    for switch in BY_NAME[subject.recipe.convention].switches:
        changes = ((charge, switch.rule(charge, subject)) for charge in current)
        yield (current := [new for old, changed in changes for new in ([old] if changed is None else changed)])


def steps(model: "Model", batch: Batch, recipe: Recipe) -> list[Difference]:
    """The way from the exact training FLOPs to those of `recipe.convention`. A model's own count has no steps."""
    if model.own_count or not model.architecture:
        return []
    charged = stages(model.sites(batch, recipe), Subject(model.architecture, recipe))
    counts = [total_of(tabulate((), stage).train_terms, batch) for stage in charged]
    changes = zip(BY_NAME[recipe.convention].switches, counts, counts[1:], strict=False)
    return [Difference(name, reason, after - before) for (name, reason, _), before, after in changes if after != before]
