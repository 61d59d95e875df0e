"""The hooks by which a Megatron-Bridge model provider counts its own FLOPs."""

from typing import Any, Unpack

from flopslib.loading import load
from flopslib.own_count import METHOD
from flopslib.recipe import Recipe, RecipeKeywords


class FlopsFunction:
    """To set as `_get_num_floating_point_operations`: the training FLOPs of a global batch of full sequences."""

    def __init__(self, model: object, seq_len: int, **recipe: Unpack[RecipeKeywords]) -> None:
        self._count = load(model).counter(Recipe.read(recipe))
        self._one_sequence = self._count([seq_len])

    def __call__(self, batch_size: int = 1) -> int:
        return batch_size * self._one_sequence

    def with_runtime_stats(
        self, *, batch_size: int, seqlen_sum: int | None, seqlen_squared_sum: int | None, **_: object
    ) -> int:
        """The FLOPs of a packed batch, from its two sums. Exact, unless the model has windows or sparse attention."""
        if not seqlen_sum:
            return self(batch_size)
        if not seqlen_squared_sum:
            seqlen_squared_sum = seqlen_sum**2 // batch_size
        # The cost of a token is linear in its document's length, so the mean of that length over all tokens serves.
        length, rest = divmod(max(seqlen_squared_sum, seqlen_sum), seqlen_sum)
        below, above = (self._count([n]) for n in (length, length + 1))
        return ((seqlen_sum - rest) * below * (length + 1) + rest * above * length) // (length * (length + 1))


def attach(provider: Any, model: object, **recipe: Unpack[RecipeKeywords]) -> None:
    """Set both hooks on `cfg.model`, whose sequence length and multi-token prediction must be set by now."""
    recipe.setdefault("mtp_layers", getattr(provider, "mtp_num_layers", None) or 0)
    function = FlopsFunction(model, provider.seq_length, **recipe)
    setattr(provider, METHOD, function)
    setattr(provider, f"{METHOD}_with_runtime_stats", function.with_runtime_stats)
