"""Small random configs of a model type, drawn from the fields of its family."""

import random
import re
from collections.abc import Iterator
from itertools import count
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin

from pydantic import BaseModel

from flopslib.errors import InputError
from flopslib.families import family_of
from flopslib.loading import load
from flopslib.lora import ALL_LINEAR, LoRA
from flopslib.verify.comparison import Comparison, compare
from flopslib.verify.real_model import CannotTrace, text_settings
from flopslib.workload import Grid

Hints = dict[str, tuple[Any, ...]]
"""A family's `samples`: values for keys that the patterns below do not suit. `part.key` reaches into a part."""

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
            config = _draw(family, rng, flags, bool(index % 2), {}) | {"model_type": model_type}
            try:
                load(config)
            except InputError as error:
                refusal = error
            else:
                yield config
                break
        else:
            raise InputError(f"No random config suits {model_type}. The last: {refusal}")


class Case(NamedTuple):
    """The arguments of one `compare`."""

    config: dict[str, Any]
    seq_len: int = SEQ_LEN
    images: tuple[Grid, ...] = ()
    lora: LoRA | None = None

    def compare(self) -> Comparison:
        return compare(self.config, self.seq_len, images=self.images, lora=self.lora)


def compare_random(model_type: str, configs: int, seed: int = 0) -> Iterator[tuple[Case, Comparison]]:
    """Random configs that the real model can run, each in full training and with LoRA, with images if it takes any."""
    rng, done, untraceable = random.Random(f"{model_type} {seed}"), 0, 0
    for config in random_configs(model_type, seed):
        try:
            case = Case(_with_shuffled_layers(config, rng) if done % 2 else config, images=_images(config, rng))
            comparison = case.compare()
        except CannotTrace:
            if (untraceable := untraceable + 1) > MOST_UNTRACEABLE * configs:
                raise
            continue
        yield case, comparison
        # With one module adapted, the gradient starts inside a block, which tests how its parts connect.
        names = sorted({path.rpartition(".")[2] for path in comparison.trace.linear if _in_layers(comparison, path)})
        case = case._replace(lora=LoRA(3, ALL_LINEAR if done % 2 else rng.choice(names)))
        yield case, case.compare()
        if (done := done + 1) == configs:
            return


def _with_shuffled_layers(config: dict[str, Any], rng: random.Random) -> dict[str, Any]:
    """With the lists that `transformers` derives for the layers spelt out in another order, if the family takes it."""
    filled, text = text_settings(config), dict(config.get("text_config", config))
    depth = filled.get("num_hidden_layers")
    for key, value in filled.items():
        if isinstance(value, list) and len(value) == depth and re.search("layer|block", key):
            text[key] = rng.sample(value, len(value))
    shuffled = config | {"text_config": text} if "text_config" in config else text
    try:
        load(shuffled)
    except InputError:
        return config
    return shuffled


def _in_layers(comparison: Comparison, path: str) -> bool:
    return comparison.trace.layer_of(path) is not None


def _images(config: dict[str, Any], rng: random.Random) -> tuple[Grid, ...]:
    architecture = load(config).architecture
    if not (tower := architecture and architecture.vision) or getattr(tower, "flaw", None):
        return ()
    height, width = (getattr(tower, "side", None) or tower.merge * size for size in rng.sample((2, 3, 5), 2))
    return (1, height, width), (2, height, width)


def _draw(part: type[BaseModel], rng: random.Random, flags: str, flip: bool, outer: Hints) -> dict[str, Any]:
    hints = {key: values for base in reversed(part.__mro__) for key, values in vars(base).get("samples", {}).items()}
    hints |= outer
    config = {key: rng.choice(values) for key, values in hints.items() if "." not in key}
    for name, field in part.model_fields.items():
        types = _alternatives(field.annotation)
        nested = next((kind for kind in types if isinstance(kind, type) and issubclass(kind, BaseModel)), None)
        left_out = field.default is None and rng.random() < 0.2
        if name in config or (left_out and bool not in types):
            continue
        if nested:
            inner = {
                key.removeprefix(f"{name}."): values for key, values in hints.items() if key.startswith(f"{name}.")
            }
            config[name] = _draw(nested, rng, f"{flags} {name}", flip, inner)
        elif bool in types:
            config[name] = (random.Random(f"{flags} {name}").random() < 0.5) != flip
        elif int in types:
            config[name] = rng.choice(next((sizes for words, sizes in SIZES.items() if re.search(words, name)), ODD))
        elif get_origin(types[0]) is Literal:
            config[name] = rng.choice(get_args(types[0]))
    return config


def _alternatives(annotation: Any) -> list[Any]:
    if get_origin(annotation) is Annotated:
        return _alternatives(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [kind for member in get_args(annotation) if member is not NoneType for kind in _alternatives(member)]
    return [annotation]
