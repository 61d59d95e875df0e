"""A count's terms, written for people to read."""

import math
import re
from collections.abc import Sequence
from dataclasses import fields
from itertools import groupby

from flopslib.count import FLOPS_PER_MAC, Charge
from flopslib.ops import AttentionCore, DeltaRule, DepthwiseConv, IndexerCore, Linear, Op, StateSpaceScan
from flopslib.workload import Statistic

_PREFIXES = " kMGTPEZY"


def formula(charge: Charge) -> str:
    """Forward FLOPs in the operation's own dimensions, such as `2·4096·1024·tokens`."""
    macs, factors = charge.flops // FLOPS_PER_MAC, _dimensions(charge.site.op, charge.product)
    shown = [factor for factor in factors if factor != 1] if math.prod(factors) == macs else [macs]
    return "·".join([*map(str, [FLOPS_PER_MAC, *shown]), symbol(charge.per)])


def _dimensions(op: Op, product: int) -> tuple[int, ...]:
    match op:
        case Linear():
            return op.visited, op.inputs, op.outputs
        case AttentionCore():
            return op.heads, op.v_dim if product else op.qk_dim
        case DepthwiseConv():
            return op.channels, op.kernel
        case DeltaRule():
            return 3, op.heads, op.key_dim, op.value_dim
        case StateSpaceScan():
            return 2, op.heads, op.head_dim, op.state
        case IndexerCore():
            return op.heads, op.dim + op.weighted
    return ()


def term(charge: Charge) -> str:
    site = charge.site
    part = ("scores", "values")[bool(charge.product)] if isinstance(site.op, AttentionCore) else ""
    return f"{site.block.path(site.op)} {part}".strip()


def symbol(statistic: Statistic) -> str:
    """`CausalPairs(window=128)` is `causal_pairs(128)`."""
    name = re.sub(r"(?<=.)(?=[A-Z])", "_", type(statistic).__name__).lower()
    return f"{name}({','.join(map(str, given.values()))})" if (given := sizes(statistic)) else name


def sizes(statistic: Statistic) -> dict[str, object]:
    """The fields that are not at their default."""
    values = {field: getattr(statistic, field.name) for field in fields(statistic)}
    return {field.name: value for field, value in values.items() if value != field.default}


def short(number: float) -> str:
    """Four digits and a prefix: `45.83 G`."""
    rounded = float(f"{number:.4g}")
    power = min(int(math.log10(abs(rounded))) // 3, len(_PREFIXES) - 1) if rounded else 0
    return f"{rounded / 1000**power:#.4g} {_PREFIXES[power]}" if power else f"{number:.0f}"


def layer_ranges(layers: Sequence[int], separator: str = ", ") -> str:
    """`0-2, 4-6, 8`."""
    runs = [[layer for _, layer in run] for _, run in groupby(enumerate(layers), lambda pair: pair[1] - pair[0])]
    return separator.join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
