"""Compare a model's parameters and FLOPs, layer by layer, with a trace of the real transformers model.

Exits with 1 if they differ.
"""

import argparse
import json
import re
from collections import Counter
from itertools import groupby
from typing import TYPE_CHECKING

from rich import box
from rich.table import Column, Table

from flopslib.errors import InputError
from flopslib.validation import Count, Settings, Size
from sweep import workload_options
from sweep.console import out
from sweep.formulas import layer_ranges

if TYPE_CHECKING:
    from flopslib.verify import Case, Comparison


class _Options(Settings):
    seq_len: Size | None
    random: Size | None
    seed: Count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seq-len", help="tokens, those of images included (default: past the model's windows)")
    workload_options.add_shared(parser)
    parser.add_argument("--modules", action="store_true", help="also list the real modules, to locate a difference")
    parser.add_argument("--random", metavar="N", help="take MODEL as a model type, and verify N small random configs")
    parser.add_argument("--seed", default=0, help="for --random")


def run(args: argparse.Namespace) -> int:
    options = _Options.read({"seq_len": args.seq_len, "random": args.random, "seed": args.seed})
    images, lora = workload_options.images(args), workload_options.lora(args)
    if options.random and (lora or images or options.seq_len):
        raise InputError("--random chooses the length, LoRA and images itself.")

    from flopslib import verify

    if not options.random:
        comparison = verify.compare(args.model, options.seq_len, images=images, lora=lora)
        _show(comparison, f"{comparison.seq_len:,} tokens", args.modules)
        return int(bool(comparison.differences))
    for case, comparison in verify.compare_random(args.model, options.random, options.seed):
        if comparison.differences:
            out.print(json.dumps(case.config), soft_wrap=True)
            _show(comparison, _as_options(case), args.modules)
            return 1
    out.print(f"{args.model}: {options.random} random configs agree with their traces.")
    return 0


def _as_options(case: "Case") -> str:
    words = [f"--seq-len {case.seq_len}", *(f"--image {t},{h},{w}" for t, h, w in case.images)]
    if case.lora:
        words.append(f"--lora-rank {case.lora.rank} --lora-targets {','.join(case.lora.targets)}")
    return " ".join(words)


def _show(comparison: "Comparison", workload: str, modules: bool) -> None:
    if modules:
        out.print(_module_table(comparison), "")
    for layers, lines in groupby(comparison.lines, lambda line: line.layers):
        out.print(f"Per layer: {layer_ranges(layers)}" if layers else "Outside the layers", style="bold")
        table = _table("", "flopslib", "traced", "")
        for line in lines:
            cells = line.quantity, f"{line.ours:,}", f"{line.traced:,}", "=" if line.holds else "DIFFERS"
            table.add_row(*cells, style=None if line.holds else "bold red")
        out.print(table, "")
    wrong, total = len(comparison.differences), len(comparison.lines)
    verdict = f"{wrong} of {total} figures differ" if wrong else f"all {total} figures agree"
    out.print(f"{comparison.trace.class_name}, {workload}: {verdict}.", soft_wrap=True)


def _module_table(comparison: "Comparison") -> Table:
    """The real modules of the first of each group of layers, and those outside."""
    real = comparison.trace
    shown = {None, *(line.layers[0] for line in comparison.lines if line.layers)}
    parameters, forward, train = Counter[str](), Counter[str](), Counter[str]()
    for path, size in real.parameters.items():
        parameters[re.sub(r"\.(weight|bias)$", "", path)] += size
    for work in real.works:
        path = re.sub(r"\.(base_layer|lora_[AB]\..*)$", "", work.module)
        forward[path] += work.forward_flops
        train[path] += work.train_flops
    table = _table("real module", "parameters", "forward", "train")
    for path in parameters | forward:
        if real.layer_of(path) in shown:
            table.add_row(path, *(f"{column[path]:,}" for column in (parameters, forward, train)))
    return table


def _table(words: str, *figures: str) -> Table:
    columns = (Column(title, justify="right", no_wrap=True) for title in figures)
    return Table(Column(words, overflow="fold"), *columns, box=box.SIMPLE_HEAD, show_edge=False, collapse_padding=True)
