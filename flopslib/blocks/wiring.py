"""Blocks made out of other blocks."""

from dataclasses import replace

from flopslib.architecture import Block, Layer
from flopslib.blocks.stack import IN, reused
from flopslib.ops import INPUT, Component, Linear, Op


@reused
def side_by_side(*branches: Block | Layer) -> Block:
    """Blocks, or runs of them, that read the same input, so that none sends a gradient through another."""
    ops: list[Op] = []
    for branch in branches:
        source = INPUT
        for block in (branch,) if isinstance(branch, Block) else branch:
            paths = {op.name: block.path(op) for op in block.ops} | {INPUT: source}
            ops += (replace(op, name=paths[op.name], reads=tuple(map(paths.__getitem__, op.reads))) for op in block.ops)
            source = ops[-1].name
    return Block("", tuple(ops))


@reused
def feeding(block: Block, reader: str, *ops: Op) -> Block:
    """`block` with `ops` before the operation `reader`, which also reads the last of them."""
    at = [op.name for op in block.ops].index(reader)
    wider = replace(block.ops[at], reads=(*block.ops[at].reads, ops[-1].name))
    return block._replace(ops=(*block.ops[:at], *ops, wider, *block.ops[at + 1 :]))


@reused
def output_gated(attention: Block, name: str, *, per_head: int | None = None) -> Block:
    """Attention whose result a projection of its own gates: element by element, or once for each of `per_head`."""
    out = attention.ops[-1]
    assert isinstance(out, Linear)
    gates = per_head or out.inputs
    return feeding(attention, out.name, Linear(name, Component.ATTENTION_PROJ, IN, out.outputs, gates, gate=gates))


@reused
def renamed(block: Block, **names: str) -> Block:
    """`block` with other names for some of its operations."""

    def name(old: str) -> str:
        return names.get(old, old)

    ops = (replace(op, name=name(op.name), reads=tuple(map(name, op.reads))) for op in block.ops)
    return block._replace(ops=tuple(ops))
