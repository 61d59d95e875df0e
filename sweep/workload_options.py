"""The command-line options that say what one step runs."""

import argparse
import re

from flopslib.errors import InputError
from flopslib.lora import ALL_LINEAR, LoRA
from flopslib.validation import Settings, Size


class _Images(Settings):
    image: list[tuple[Size, Size, Size]]


def add_shared(parser: argparse.ArgumentParser) -> None:
    """The model, its images and LoRA."""
    parser.add_argument("model", help="a catalogue name, a config.json, its folder, a model's YAML or a Hub id")
    parser.add_argument("--image", action="append", default=[], metavar="T,H,W", help="a patch grid; repeat for more")
    parser.add_argument("--lora-rank", metavar="R", help="train LoRA adapters of this rank")
    parser.add_argument("--lora-targets", metavar="NAME,...", help=f"their modules (default: {ALL_LINEAR})")


def images(args: argparse.Namespace) -> list[tuple[int, int, int]]:
    grids = [re.split(r"[x, ]+", grid.strip("()[] ").lower()) for grid in args.image]
    if any(len(grid) != 3 for grid in grids):
        raise InputError("--image takes three numbers, such as 1,32,32: frames, and height and width in patches.")
    return _Images.read({"image": grids}).image


def lora(args: argparse.Namespace) -> LoRA | None:
    if args.lora_targets and not args.lora_rank:
        raise InputError("--lora-targets needs --lora-rank.")
    return LoRA(args.lora_rank, args.lora_targets or ALL_LINEAR) if args.lora_rank else None
