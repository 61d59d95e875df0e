"""The primitive operations. Each states its weights and its forward products, and nothing about backward."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple

from flopslib.workload import TOKENS, PaddedTokens, Statistic

INPUT = "<input>"
"""The tensor that enters a block."""
WEIGHT = "<weight>"
"""An operation's own parameters."""


class Component(StrEnum):
    """What a row of the layer table is about."""

    EMBEDDING = auto()
    NORM = auto()
    ATTENTION_PROJ = auto()
    ATTENTION_CORE = auto()
    INDEXER_PROJ = auto()
    INDEXER_CORE = auto()
    RECURRENCE_PROJ = auto()
    CONVOLUTION = auto()
    RECURRENCE = auto()
    RECURRENCE_INTRA_CHUNK = auto()
    RECURRENCE_INTER_CHUNK = auto()
    MLP = auto()
    ROUTER = auto()
    ROUTED_EXPERTS = auto()
    EXPERT_LATENT = auto()
    SHARED_EXPERT = auto()
    SHARED_EXPERT_GATE = auto()
    HYPER_CONNECTION = auto()
    PER_LAYER_INPUT = auto()
    HEAD = auto()
    MTP_MERGE = auto()
    MTP_LAYER = auto()
    MTP_HEAD = auto()
    LORA = auto()
    VISION_EMBEDDING = auto()
    VISION_NORM = auto()
    VISION_ATTENTION_PROJ = auto()
    VISION_ATTENTION_CORE = auto()
    VISION_MLP = auto()
    VISION_MERGER = auto()
    AUDIO = auto()
    OWN_COUNT = auto()


class Product(NamedTuple):
    """A forward product: `macs` multiply-adds for each unit of `per`."""

    macs: int
    per: Statistic
    operands: tuple[tuple[str, ...], ...]
    """For each operand, the tensors that it is computed from."""
    moved: int = 0
    """Activation elements read and written, for each unit of `moved_per` (by default, of `per`)."""
    moved_per: Statistic | None = None
    needed: bool = True
    """The model needs it, so it counts in MFU."""
    executed: bool = True
    """The usual kernel runs it, so it counts in HFU."""
    component: Component | None = None
    """Its row, if not the operation's."""


@dataclass(frozen=True)
class Op:
    """An operation, named like its `transformers` module. Its output is the tensor of the same name."""

    name: str
    component: Component
    reads: tuple[str, ...]
    detached: bool = field(default=False, kw_only=True)
    """No gradient reaches it, as in an indexer whose scores only pick keys."""
    carried: str | None = field(default=None, kw_only=True)
    """A name under which later layers read its output, as they do shared keys and values."""

    @property
    def parameters(self) -> int:
        return 0

    @property
    def active_parameters(self) -> int:
        return self.parameters

    @property
    def weights_read(self) -> int:
        """Weight elements that one pass brings in from memory."""
        return self.parameters

    def products(self) -> tuple[Product, ...]:
        return ()


@dataclass(frozen=True)
class Scale(Op):
    """Weights that act element by element, such as a norm's: memory traffic and no FLOPs."""

    size: int
    width: int
    per: Statistic = TOKENS

    @property
    def parameters(self) -> int:
        return self.size

    def products(self) -> tuple[Product, ...]:
        return (Product(0, self.per, (self.reads, (WEIGHT,)), 2 * self.width),)


@dataclass(frozen=True)
class Embedding(Op):
    """A table lookup, which multiplies nothing."""

    entries: int
    width: int
    per: Statistic = TOKENS

    @property
    def parameters(self) -> int:
        return self.entries * self.width

    @property
    def weights_read(self) -> int:
        return 0

    def products(self) -> tuple[Product, ...]:
        return (Product(0, self.per, ((WEIGHT,),), 2 * self.width),)


@dataclass(frozen=True)
class Linear(Op):
    """A linear map, or `copies` of one, of which each token visits `visited`."""

    inputs: int
    outputs: int
    bias: bool = False
    copies: int = 1
    visited: int = 1
    tied: bool = False
    """Its weight is another operation's, such as the embedding's, and is counted there."""
    in_all_linear: bool = True
    """It is an `nn.Linear` that LoRA's "all-linear" adapts."""
    per: Statistic = TOKENS
    gate: int = 0
    """How many of its outputs gate the attention's result."""

    @property
    def weights_read(self) -> int:
        return self.copies * (self.inputs + self.bias) * self.outputs

    @property
    def parameters(self) -> int:
        return 0 if self.tied else self.weights_read

    @property
    def active_parameters(self) -> int:
        return self.parameters // self.copies * self.visited

    def products(self) -> tuple[Product, ...]:
        macs, moved = self.inputs * self.outputs, self.inputs + self.outputs
        return (Product(self.visited * macs, self.per, (self.reads, (WEIGHT,)), self.visited * moved),)


@dataclass(frozen=True)
class DepthwiseConv(Op):
    channels: int
    kernel: int
    bias: bool = False

    @property
    def parameters(self) -> int:
        return self.channels * (self.kernel + self.bias)

    def products(self) -> tuple[Product, ...]:
        return (Product(self.channels * self.kernel, TOKENS, (self.reads, (WEIGHT,)), 2 * self.channels),)


class Latent(NamedTuple):
    """The widths that latent attention compresses to. A `q_rank` of 0 leaves the queries uncompressed."""

    q_rank: int
    kv_rank: int
    rope_dim: int


@dataclass(frozen=True)
class AttentionCore(Op):
    """Scores and their weighted sum of values. It reads the queries, keys and values, then any score biases."""

    heads: int
    kv_heads: int
    qk_dim: int
    v_dim: int
    pairs: Statistic
    per: Statistic = TOKENS
    latent: Latent | None = None

    def products(self) -> tuple[Product, ...]:
        query, key, value, *biases = self.reads
        # A fused kernel keeps the scores on the chip, so traffic grows with tokens and not with pairs.
        rows = self.heads + self.kv_heads
        return (
            Product(self.heads * self.qk_dim, self.pairs, ((query,), (key,)), rows * self.qk_dim, self.per),
            Product(
                self.heads * self.v_dim, self.pairs, ((query, key, *biases), (value,)), rows * self.v_dim, self.per
            ),
        )


@dataclass(frozen=True)
class IndexerCore(Op):
    """The scores by which sparse attention picks its keys. If `weighted`, a product sums them over the heads."""

    heads: int
    dim: int
    pairs: Statistic
    weighted: bool = True

    def products(self) -> tuple[Product, ...]:
        macs, moved = self.heads * (self.dim + self.weighted), (self.heads + 1) * self.dim
        return (Product(macs, self.pairs, (self.reads, self.reads), moved, TOKENS),)


@dataclass(frozen=True)
class StreamMix(Op):
    """A hyper-connection's mix of the residual streams. It reads the mixing matrix and the streams, in that order."""

    streams: int
    width: int

    def products(self) -> tuple[Product, ...]:
        matrix, streams = self.reads
        size = self.streams * self.width
        return (Product(self.streams * size, TOKENS, ((matrix,), (streams,)), 2 * size),)


@dataclass(frozen=True)
class DeltaRule(Op):
    """The recurrence of Gated DeltaNet, with a `key_dim` x `value_dim` state for each head."""

    heads: int
    key_dim: int
    value_dim: int
    chunk: int = 64

    def products(self) -> tuple[Product, ...]:
        # Read the state at the key, write the correction, read the state at the query.
        state = 3 * self.heads * self.key_dim * self.value_dim
        # Inside a chunk: K K^T, Q K^T, scores times values, and a triangular solve for keys and values.
        square = self.heads * self.chunk * (2 * self.key_dim + self.value_dim)
        solve = self.heads * self.chunk * (self.key_dim + self.value_dim) // 2
        moved = 2 * self.heads * (self.key_dim + self.value_dim)
        return recurrence_products(self.reads, state, square + solve, moved, self.chunk)


@dataclass(frozen=True)
class StateSpaceScan(Op):
    """The recurrence of Mamba-2, with a `head_dim` x `state` state for each head. A group of heads shares B and C."""

    heads: int
    head_dim: int
    state: int
    groups: int
    chunk: int

    def products(self) -> tuple[Product, ...]:
        # Write the input to the state, and read the state.
        state = 2 * self.heads * self.head_dim * self.state
        # Inside a chunk: C B^T, and scores times inputs.
        row = self.groups * self.state + self.heads * self.head_dim
        return recurrence_products(self.reads, state, self.chunk * row, 2 * row, self.chunk)


def recurrence_products(reads: tuple[str, ...], state: int, within: int, moved: int, chunk: int) -> tuple[Product, ...]:
    """The model needs the `state` multiply-adds for each token. A chunked kernel adds those `within` a chunk."""
    # The state mixes all inputs, so a gradient for any of them runs the whole backward.
    operands, padded = (reads, reads), PaddedTokens(chunk)
    return (
        Product(state, TOKENS, operands, executed=False),
        Product(within, padded, operands, moved, needed=False, component=Component.RECURRENCE_INTRA_CHUNK),
        Product(state, padded, operands, moved, needed=False, component=Component.RECURRENCE_INTER_CHUNK),
    )
