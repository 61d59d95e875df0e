"""MLPs, dense or as experts."""

from typing import NamedTuple

from flopslib.architecture import Block
from flopslib.blocks.stack import IN, reused
from flopslib.errors import InputError
from flopslib.ops import Component, Linear, Op, Scale


class MlpForm(NamedTuple):
    """The names of an MLP's projections."""

    up: tuple[str, ...]
    down: str
    fused: int = 1
    """How many inner widths each upward projection gives."""


GATED = MlpForm(("gate_proj", "up_proj"), "down_proj")
FUSED = MlpForm(("gate_up_proj",), "down_proj", 2)
UNGATED = MlpForm(("up_proj",), "down_proj")


@reused
def projections(prefix: str, part: Component, form: MlpForm, width: int, inner: int, bias: bool) -> tuple[Op, ...]:
    ups = tuple(prefix + name for name in form.up)
    down = Linear(prefix + form.down, part, ups, inner, width, bias)
    return *(Linear(name, part, IN, width, form.fused * inner, bias) for name in ups), down


@reused
def mlp(width: int, inner: int, *, bias: bool = False, form: MlpForm = GATED, name: str = "mlp") -> Block:
    return Block(name, projections("", Component.MLP, form, width, inner, bias))


@reused
def shared_expert(
    name: str, width: int, inner: int, *, gated: bool = False, bias: bool = False, form: MlpForm = GATED
) -> tuple[Op, ...]:
    """The expert that every token visits. If `gated`, one learned score scales its output."""
    ops = projections(f"{name}.", Component.SHARED_EXPERT, form, width, inner, bias)
    if not inner:
        # Of an expert with no width, only the output's bias is left.
        ops = (Scale(ops[-1].name, Component.SHARED_EXPERT, (), width, width),) if bias else ()
    gate = Linear(f"{name}_gate", Component.SHARED_EXPERT_GATE, IN, width, 1)
    return (*ops, gate) if gated else ops


@reused
def mixture_of_experts(
    width: int,
    inner: int,
    *,
    experts: int,
    top_k: int,
    shared: tuple[Op, ...] = (),
    gated: bool = True,
    bias: bool = False,
    latent: int | None = None,
    latent_bias: bool = False,
    router: str = "gate",
    router_bias: bool = False,
    router_in_all_linear: bool = False,
    name: str = "mlp",
) -> Block:
    """Routed experts, which work at the width `latent` if there is one. Few routers are an `nn.Linear`."""
    if top_k > experts:
        raise InputError(f"num_experts_per_tok ({top_k}) exceeds the number of experts ({experts}).")

    def routed(name: str, source: tuple[str, ...], inputs: int, outputs: int) -> Linear:
        part = Component.ROUTED_EXPERTS
        return Linear(name, part, source, inputs, outputs, bias, copies=experts, visited=top_k, in_all_linear=False)

    source, outer = (("fc1_latent_proj",), latent) if latent else (IN, width)
    up = routed("experts.gate_up_proj" if gated else "experts.up_proj", source, outer, 2 * inner if gated else inner)
    ops = [up, routed("experts.down_proj", (up.name,), inner, outer)]
    if latent:
        ops.insert(0, Linear(source[0], Component.EXPERT_LATENT, IN, width, latent, latent_bias))
        ops.append(
            Linear("fc2_latent_proj", Component.EXPERT_LATENT, (ops[-1].name, router), latent, width, latent_bias)
        )
    scores = Linear(router, Component.ROUTER, IN, width, experts, router_bias, in_all_linear=router_in_all_linear)
    return Block(name, (scores, *ops, *shared))
