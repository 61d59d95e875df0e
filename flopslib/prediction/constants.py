"""The constants that calibration fits: what each means, its bounds, and what it may depend on."""

from typing import Generic, NamedTuple, TypeVar

import numpy as np

from flopslib.prediction.layout import Floats

T = TypeVar("T")


class Constants(NamedTuple, Generic[T]):
    matmul: T
    """The share of the peak that an endless 16-bit product sustains."""
    expert_matmul: T
    """The rate of a grouped product over that of a plain one."""
    narrow_loss: T
    """The share of the peak's gain from 8 or 4 bits that products lose."""
    operand_trips: T
    """How often a product waits for its operands to cross memory. It makes thin products slow."""
    weight_trips: T
    expert_weight_trips: T
    attention: T
    """The share of the peak that long attention sustains."""
    softmax_flops: T
    """The FLOPs that take as long as one score's softmax. It makes narrow heads slow."""
    attention_trips: T
    """As `operand_trips`, for attention. It makes short sequences slow."""
    packed_share: T
    """The attention left when a fine-tuning run of a table packs documents whose lengths it does not give."""
    unfused_trips: T
    """How often each score crosses memory without a fused kernel."""
    pointwise_trips: T
    """How often the tensors between products cross memory, for norms, activations, rotations and sums."""
    bias_trips: T
    """The same for the result of a grouped product with a bias, which the kernel does not add itself."""
    logit_trips: T
    quantise_trips: T
    scan_trips: T
    dispatch_trips: T
    optimizer_trips: T
    kernel_us: T
    """The host's time for each operation, which a micro batch with little work waits for."""
    router_us: T
    """The same, for each dispatch to experts."""
    dispatch_us: T
    """The time to route and to wait for the other devices, at each dispatch."""
    hop_us: T
    """The same, each time that a micro batch passes to the next stage and its gradient back."""
    full_share: T
    """The time of full recomputation over that of the same FLOPs elsewhere in the step."""
    selective_share: T
    """The share of that which selective recomputation takes."""
    fast_link: T
    """The share of the fabric's bandwidth that collectives reach."""
    slow_link: T
    tp_exposed: T
    """The share of the traffic that no compute hides."""
    cp_exposed: T
    ep_exposed: T
    pp_exposed: T
    dp_exposed: T
    bubble_share: T
    """The idle time of a pipeline over that of the textbook schedule."""
    jitter: T
    """The share of a step lost to stragglers, for each doubling of the devices."""
    busy: T
    """The share of a step that is not lost to anything else: input, logging, a cluster's own faults."""


class Prior(NamedTuple):
    """What is believed before any run. Spreads are standard deviations of the logit between the bounds."""

    usual: float
    low: float
    high: float
    all: float
    chip: float = 0
    device: float = 0
    family: float = 0
    stack: float = 0
    precision: float = 0
    port: float = 0
    """A family of stacks on a chip."""
    fabric: float = 0
    """Whether the fast fabric spans a node, or a rack and more."""
    age: float = 0
    """For each year since the software's release."""


LEVELS = Prior._fields[3:]
PRIORS = Constants(
    matmul=Prior(0.8, 0.2, 1, 0.5, chip=0.4, device=0.2, family=0.2, stack=0.1, port=0.15),
    expert_matmul=Prior(0.8, 0.1, 1, 0.5, chip=0.3, family=0.5, stack=0.7, age=0.2),
    narrow_loss=Prior(0.1, 0, 1, 0.7, chip=0.4, family=0.4, precision=0.4),
    operand_trips=Prior(0.5, 0, 4, 0.7, chip=0.3),
    weight_trips=Prior(1, 0, 8, 0.7, family=0.3),
    expert_weight_trips=Prior(1, 0, 8, 0.7, family=0.3),
    attention=Prior(0.55, 0.05, 1, 0.5, chip=0.25, family=0.3, stack=0.2, port=0.15, age=0.15),
    softmax_flops=Prior(100, 0, 2000, 0.8, chip=0.4),
    attention_trips=Prior(2, 0, 30, 0.7, family=0.3),
    packed_share=Prior(0.7, 0.02, 1, 0.7, family=1, stack=1),
    unfused_trips=Prior(4, 1, 20, 0.7),
    pointwise_trips=Prior(1.5, 0.2, 20, 0.7, chip=0.2, family=0.4, stack=0.3, age=0.1),
    bias_trips=Prior(2, 0, 30, 0.8, family=0.4, age=0.4),
    logit_trips=Prior(2, 0.5, 20, 0.7, family=0.4),
    quantise_trips=Prior(0.7, 0, 10, 0.7, family=0.5, stack=0.3, precision=0.4, age=0.1),
    scan_trips=Prior(4, 1, 40, 0.7, family=0.3),
    dispatch_trips=Prior(2, 0.5, 30, 0.7, family=0.5, stack=1, age=0.2),
    optimizer_trips=Prior(1.5, 1, 20, 0.7, family=0.4),
    kernel_us=Prior(30, 0, 500, 0.8, family=0.6, stack=0.3),
    router_us=Prior(500, 0, 5000, 0.8, family=0.5, stack=0.3, fabric=0.7, age=0.3),
    dispatch_us=Prior(100, 0, 3000, 0.8, family=0.5, stack=0.3, fabric=0.7, age=0.2),
    hop_us=Prior(300, 0, 5000, 0.7),
    full_share=Prior(1.05, 0.6, 1.5, 0.5, family=0.5, stack=0.3),
    selective_share=Prior(0.3, 0, 1, 0.5, family=1, stack=0.4),
    fast_link=Prior(0.7, 0.05, 1, 0.3, chip=0.4),
    slow_link=Prior(0.6, 0.02, 1, 0.4, family=0.3, stack=0.6, age=0.1),
    tp_exposed=Prior(0.5, 0, 1, 0.7, family=0.6, stack=0.4, age=0.3),
    cp_exposed=Prior(0.4, 0, 1, 0.7, family=0.5),
    ep_exposed=Prior(0.6, 0, 1, 0.7, family=0.5, stack=0.4, age=0.3),
    pp_exposed=Prior(0.3, 0, 1, 0.7, age=0.3),
    dp_exposed=Prior(0.2, 0, 1, 0.7, family=0.5, stack=0.5),
    bubble_share=Prior(1, 0.5, 1.5, 0.5),
    jitter=Prior(0.005, 0, 0.05, 0.7, family=0.5, stack=0.4),
    busy=Prior(0.97, 0.05, 1, 0.3, stack=0.5),
)
_USUAL, _LOW, _HIGH = np.array(PRIORS)[:, :3].T[:, :, None]


def logit(share: Floats) -> Floats:
    return np.log(share / (1 - share))


def bounded(offsets: Floats) -> Floats:
    """The constants x cases that these offsets from the usual values give. No offset breaks a bound."""
    logits = logit((_USUAL - _LOW) / (_HIGH - _LOW)) + offsets
    values: Floats = _LOW + (_HIGH - _LOW) * (1 + np.tanh(logits / 2)) / 2
    return values
