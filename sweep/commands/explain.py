"""A model's layer table with each term's formula, and the steps from that count to each trainer's."""

import argparse
from collections import Counter
from dataclasses import replace
from itertools import groupby

from rich import box
from rich.table import Column, Table

from flopslib import Batch, Recipe, Step, conventions, load
from flopslib.count import charges, total_of
from flopslib.recipe import CONVENTIONS, RECOMPUTE
from flopslib.validation import Settings, Size
from flopslib.walk import Section, Site
from flopslib.workload import Statistic
from sweep import workload_options
from sweep.console import out
from sweep.formulas import formula, layer_ranges, short, sizes, symbol, term

WIDTH = 100
TITLES = {
    Section.VISION: "vision tower",
    Section.MTP_MERGE: "multi-token prediction: merge",
    Section.MTP_LAYER: "multi-token prediction: layer",
    Section.MTP_HEAD: "multi-token prediction: head",
}


class _Lengths(Settings):
    seq_len: list[Size]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--seq-len", nargs="+", default=[4096], metavar="N", help="tokens of each document (default: 4096)")
    add("--rows", metavar="N", help="pack the documents into this many sequences")
    add("--pad-to", metavar="N", help="pad each sequence to this length")
    workload_options.add_shared(parser)
    add("--frozen", default="", metavar="NAME,...", help="parts or modules that are not trained, such as vision")
    add("--forward-only", action="store_true", help="count no backward pass")
    add("--recompute", default="none", metavar="|".join(RECOMPUTE), help="what backward runs again")
    add("--mtp-layers", default=0, metavar="N", help="layers of multi-token prediction")
    add("--convention", metavar="|".join(CONVENTIONS), help="show the steps to this trainer only")


def run(args: argparse.Namespace) -> int:
    lengths = _Lengths.read({"seq_len": args.seq_len}).seq_len
    batch = Batch(lengths, workload_options.images(args), args.rows, args.pad_to)
    recipe = Recipe(workload_options.lora(args), args.frozen, args.forward_only, args.recompute, args.mtp_layers)
    names = [args.convention.lower()] if args.convention else CONVENTIONS
    trainers = [replace(recipe, convention=name) for name in names if name != "exact"]
    step = Step(load(args.model), batch, recipe)

    # A narrower terminal may wrap the lines, where rich would cut digits off.
    out.width = max(out.width, WIDTH)
    _introduce(step)
    if step.model.own_count:
        out.print(f"This is the model's own count ({step.flops_source}), which has no layers and no conventions.")
        return 0
    _show_terms(step)
    out.print(_components(step))
    for trainer in trainers:
        out.print(f"From the exact count to {conventions.BY_NAME[trainer.convention].version}", style="bold")
        out.print(_steps(step, trainer))
    return 0


def _introduce(step: Step) -> None:
    model, documents = step.model, len(step.batch.lengths)
    counts = {"parameters": model.parameters, "active": model.active_parameters, "trained": step.trainable_parameters}
    sizes = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count is not None)
    out.print(f"{model.name} ({model.family})", style="bold")
    if sizes:
        out.print(sizes)
    out.print(
        f"{step.tokens:,} tokens in {documents:,} document{'s' * (documents > 1)}: {step.train_flops:,} FLOPs, "
        f"{short(step.train_flops / step.tokens)} for each token\n"
    )


def _table(words: dict[str, int], figures: dict[str, int]) -> Table:
    """Headings with their widths, which are fixed so that one table lines up with the next."""
    left = [Column(heading, width=width, overflow="fold") for heading, width in words.items()]
    right = [Column(heading, min_width=width, justify="right", no_wrap=True) for heading, width in figures.items()]
    return Table(*left, *right, box=box.SIMPLE_HEAD, padding=0, show_edge=False)


def _show_terms(step: Step) -> None:
    sites = step.model.sites(step.batch, step.recipe)
    totals = {charge.per: charge.per.total(step.batch) for charge in charges(sites) if charge.flops}
    idle = None if step.batch.images else Section.VISION
    for _, run in groupby(sites, lambda site: site.section if site.section is idle else site[:3]):
        group = list(run)
        if any(charge.flops for charge in charges(group)):
            out.print(_title(group[0]), style="bold")
            out.print(_terms(group, totals, step.train_flops), "")
        else:
            weights = sum(site.repeats * site.op.parameters for site in group)
            out.print(f"{TITLES.get(group[0].section) or _title(group[0])}: {short(weights)} weights, no FLOPs\n")
    out.print("Formulas and weights are for one layer. FLOPs are formula x passes x layers, where")
    for statistic, total in totals.items():
        meaning = ", ".join(f"{name} {size}" for name, size in sizes(statistic).items())
        out.print(f"  {symbol(statistic)} = {total:,}" + (f"  ({meaning})" if meaning else ""))
    out.print("A product passes once forward, and once more for each operand that needs a gradient.\n")


def _terms(group: list[Site], totals: dict[Statistic, float], whole: int) -> Table:
    width = max(33, *(len(formula(charge)) for charge in charges(group)))
    table = _table(
        {"term": max(67 - width, 20), "forward formula": width}, {"passes": 6, "weights": 8, "FLOPs": 8, "share": 6}
    )
    unlisted = sum(site.op.parameters for site in group)
    for charge in charges(group):
        if charge.flops:
            flops = charge.site.repeats * charge.flops * charge.passes * totals[charge.per]
            weights = 0 if charge.product else charge.site.op.parameters
            unlisted -= weights
            figures = str(charge.passes), short(weights) if weights else "", short(flops), f"{flops / whole:.1%}"
            table.add_row(term(charge), formula(charge), *figures)
    if unlisted:
        table.add_row("norms and other weights", "0", "", short(unlisted))
    return table


def _title(site: Site) -> str:
    if site.layers:
        return f"{site.repeats} layer{'s' * (site.repeats > 1)}: {layer_ranges(site.layers)}"
    return TITLES.get(site.section, site.section) + (f", {site.repeats} times" if site.repeats > 1 else "")


def _components(step: Step) -> Table:
    parameters, model, hardware = Counter[str](), Counter[str](), Counter[str]()
    for row in step.model.cost_table(step.batch, step.recipe).rows:
        parameters[row.component] += row.count * row.parameters
        model[row.component] += row.count * total_of(row.train_flops, step.batch)
        hardware[row.component] += row.count * total_of(row.hardware_flops, step.batch)
    table = _table({"component": 34}, {"weights": 8, "model FLOPs (MFU)": 20, "share": 7, "hardware FLOPs (HFU)": 23})
    lines = [(name, parameters[name], model[name], hardware[name]) for name in parameters]
    for name, weights, needed, run in [*lines, ("all", parameters.total(), model.total(), hardware.total())]:
        cells = short(weights), short(needed), f"{needed / step.train_flops:.1%}", short(run)
        table.add_row(name, *cells, style="bold" if name == "all" else None)
    table.add_row()
    return table


def _steps(exact: Step, recipe: Recipe) -> Table:
    theirs = Step(exact.model, exact.batch, recipe).train_flops
    digits = len(f"{max(theirs, exact.train_flops):+,}")
    table = _table({"step": 13, "why": min(54, 74 - digits)}, {"FLOPs": max(21, digits), "of ours": 9})
    table.add_row("exact", "", f"{exact.train_flops:,}")
    for name, reason, flops in conventions.steps(exact.model, exact.batch, recipe):
        table.add_row(name, reason, f"{flops:+,}", f"{flops / exact.train_flops:+.2%}")
    table.add_row(recipe.convention, "", f"{theirs:,}", f"{theirs / exact.train_flops - 1:+.2%}", style="bold")
    table.add_row()
    return table
