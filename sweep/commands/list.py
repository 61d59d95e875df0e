"""The bundled models, devices, model types and other options."""

import argparse

from rich import box
from rich.table import Table

from flopslib import catalogue
from flopslib.errors import unknown
from sweep.console import out

GROUPS = {"sequences": "sequence", "tasks": "task", "layouts": "parallel", "experiments": "experiment"}
TOPICS = ("models", "hardware", "families", *GROUPS)
SYNONYMS = {"model": "models", "devices": "hardware", **{group: topic for topic, group in GROUPS.items()}}
DEVICE_FIGURES = {"bf16": "bf16_tflops", "fp8": "fp8_tflops", "fp4": "fp4_tflops", "GB": "memory_gb"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topic", nargs="?", default="models", help=f"one of {', '.join(TOPICS)}")


def run(args: argparse.Namespace) -> int:
    topic = SYNONYMS.get(args.topic.lower(), args.topic.lower())
    if topic not in TOPICS:
        raise unknown("topic", args.topic, TOPICS)
    if topic == "families":
        from flopslib.families import known_types

        out.print("\n".join(known_types()))
    elif topic in GROUPS:
        out.print("\n".join(catalogue.names(GROUPS[topic])))
    else:
        out.print(_models() if topic == "models" else _hardware())
    return 0


def _table(texts: list[str], numbers: list[str], caption: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, caption=caption, caption_justify="left")
    for heading in texts:
        # Users copy the first column, so it is never cut.
        table.add_column(heading, no_wrap=not table.columns)
    for heading in numbers:
        table.add_column(heading, justify="right", no_wrap=True)
    return table


def _models() -> Table:
    from flopslib import load

    table = _table(["model", "family"], ["parameters", "active"], "For any other, write model=hf model.path=PATH.")
    for model in map(load, catalogue.names("model")):
        sizes = (f"{(count or 0) / 1e9:,.2f} B" for count in (model.parameters, model.active_parameters))
        table.add_row(model.name, model.family, *sizes)
    return table


def _hardware() -> Table:
    from flopslib.hardware import bundled_devices

    table = _table(["hardware", "name"], list(DEVICE_FIGURES), "Dense TFLOP/s of one device, as frameworks count them.")
    for name, device in bundled_devices().items():
        figures = map(device.per_device, DEVICE_FIGURES.values())
        table.add_row(name, device.name, *(f"{figure:,.0f}" if figure else "-" for figure in figures))
    return table
