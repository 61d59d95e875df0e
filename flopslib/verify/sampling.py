"""Small random configs of a model type, drawn from the fields of its family."""

import random
import re
from collections.abc import Iterator
from itertools import count, islice
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import AliasChoices, BaseModel

from flopslib.errors import InputError
from flopslib.families import family_of
from flopslib.loading import load
from flopslib.lora import LoRA
from flopslib.verify.comparison import Comparison, compare
from flopslib.verify.real_model import CannotTrace

SEQ_LEN = 83
MOST_DRAWS, MOST_UNTRACEABLE = 2_000, 12

# The first pattern that a key matches gives its values. Any other whole number is odd and unlike its neighbours.
SIZES = {
    r"^(num_hidden_layers|n_layers?|num_layers|depth)$": (3, 4, 5),
    r"(key_value|kv|_key)_heads|groups$": (1, 2, 3),
    r"heads?$": (6,),
    r"^(hidden_size|n_embd|d_model|embed_dim)$": (72, 120, 168),
    r"(rope|rotary)_(head_)?dim": (4, 8),
    r"head_dim$|kv_channels": (16, 20, 28),
    r"per_tok|top_?k_experts|^(moe_)?top_?k$|moe_k$": (1, 2, 3),
    r"shared_experts?$|dense|shared_layers|window_layers|local_blocks|hash_layers|offset": (0, 1, 2),
    r"experts$": (4, 5, 7),
    r"step$|interval$|pattern$|freq$|period$|kernel|conv|mult$|expand$|rate|merge|patch_size|channels$|blocks$": (2, 3),
    r"window|chunk|block_size|top_?k": (5, 12, 19),
    r"^(max_position_embeddings|n_positions|max_seq_len)$": (257,),
    r"vocab_size": (211,),
}
ODD = tuple(range(9, 64, 2))


def random_configs(model_type: str, seed: int = 0) -> Iterator[dict[str, Any]]:
    """Configs that the family accepts. Each second one has every boolean of the one before it flipped."""
    family, rng = family_of(model_type), random.Random(f"{model_type} {seed}")
    for index in count():
        refusal = None
        for attempt in range(MOST_DRAWS):
            # Some booleans exclude each other, and then other ones are drawn.
            flags = f"{model_type} {seed} {index // 2} {attempt // 50}"
            config = _draw(family, rng, flags, flip=bool(index % 2)) | {"model_type": model_type}
            try:
                load(config)
            except InputError as error:
                refusal = error
            else:
                yield config
                break
        else:
            raise InputError(f"No random config suits {model_type}. The last: {refusal}")


def compare_random(model_type: str, configs: int, seed: int = 0) -> Iterator[tuple[dict[str, Any], str, Comparison]]:
    """Random configs that the real model runs, each with the options used and a comparison, then again with LoRA."""
    failures: list[CannotTrace] = []

    def traced() -> Iterator[tuple[dict[str, Any], Comparison]]:
        for config in random_configs(model_type, seed):
            try:
                yield config, compare(config, SEQ_LEN)
            except CannotTrace as error:
                failures.append(error)
                if len(failures) > MOST_UNTRACEABLE * configs:
                    raise

    for index, (config, comparison) in enumerate(islice(traced(), configs)):
        yield config, f"--seq-len {SEQ_LEN}", comparison
        lora = LoRA(3) if index % 2 else LoRA(3, _one_target(comparison, random.Random(f"{seed} {index}")))
        options = f"--seq-len {SEQ_LEN} --lora-rank {lora.rank} --lora-targets {lora.targets[0]}"
        yield config, options, compare(config, SEQ_LEN, lora=lora)


def _one_target(comparison: Comparison, rng: random.Random) -> str:
    """With one module adapted, the gradient starts inside a block, which tests how its parts connect."""
    real = comparison.trace
    return rng.choice(sorted({path.rpartition(".")[2] for path in real.linear if real.layer_of(path) is not None}))


def _draw(part: type[BaseModel], rng: random.Random, flags: str, flip: bool) -> dict[str, Any]:
    config: dict[str, Any] = {}
    hints = getattr(part, "samples", {})
    for name, field in part.model_fields.items():
        alias = field.validation_alias
        key = name if not isinstance(alias, AliasChoices) or name in alias.choices else str(alias.choices[0])
        types = _alternatives(field.annotation)
        nested = next((kind for kind in types if isinstance(kind, type) and issubclass(kind, BaseModel)), None)
        if name in hints:
            config[key] = rng.choice(hints[name])
        elif nested:
            config[key] = _draw(nested, rng, f"{flags} {name}", flip)
        elif bool in types:
            config[key] = (random.Random(f"{flags} {name}").random() < 0.5) != flip
        elif int in types and not (field.default is None and rng.random() < 0.25):
            config[key] = rng.choice(next((sizes for words, sizes in SIZES.items() if re.search(words, name)), ODD))
        elif get_origin(types[0]) is Literal:
            config[key] = rng.choice(get_args(types[0]))
    return config


def _alternatives(annotation: Any) -> list[Any]:
    if get_origin(annotation) is Annotated:
        return _alternatives(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [kind for member in get_args(annotation) if member is not NoneType for kind in _alternatives(member)]
    return [annotation]
