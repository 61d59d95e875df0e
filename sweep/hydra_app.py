"""Hydra's command line for the grid. Unlike `@hydra.main`, it takes flags anywhere and runs on Python 3.14."""

import argparse
from collections.abc import Mapping, Sequence
from importlib.metadata import version

from flopslib.errors import unknown

USAGE = """\
sweep [KEY=VALUE ...]    count and predict a grid of training set-ups
       sweep COMMAND ...        see below"""
GRID_HELP = """\
examples:
  sweep experiment=families
  sweep model='glob(qwen3-*)' sequence.length=4k,32k batch.size=256,512 hardware=h100-sxm,b200
  sweep model=hf model.path=./config.json task=lora convention=exact,verl parallel.devices=64 parallel.tp=1,2,4

Any key takes a list (a,b), a range(1k,9k,1k), or for a group a glob(*):
  model      NAME, or hf with model.path; model.KEY edits the config
  sequence   full, packed, padded, file, image, video; sequence.length
  batch      batch.size, the global batch in sequences
  task       pretrain, lora, forward; task.rank, task.targets, task.frozen, task.mtp_layers
  hardware   NAME; hardware.KEY edits a figure
  parallel   auto, fsdp, megatron; parallel.devices, .tp, .pp, .cp, .ep, .vp, .micro_batch, .sharding, .recompute
  precision, convention, stack, search, calibration, budget.tokens, budget.price_per_device_hour
  hydra.sweep.dir=DIR sets the run's folder

commands (each has --help):
"""


def _parser(commands: Mapping[str, str]) -> argparse.ArgumentParser:
    epilog = GRID_HELP + "\n".join(f"  {name:<10} {purpose}" for name, purpose in commands.items())
    parser = argparse.ArgumentParser("sweep", USAGE, epilog=epilog, formatter_class=argparse.RawTextHelpFormatter)
    add = parser.add_argument
    add("overrides", nargs="*", help=argparse.SUPPRESS)
    add("--version", action="version", version=f"flopslib {version('flopslib')}")
    add("-m", "--multirun", action="store_true", help="always on")
    add("-cd", "--config-dir", action="append", default=[], metavar="DIR", help="your own options, ahead of ours")
    add("-cn", "--config-name", metavar="NAME", help="another primary config")
    add("-c", "--cfg", choices=["job", "hydra", "all"], help="print the first point's config, and stop")
    add("--resolve", action="store_true", help="with --cfg: resolve interpolations")
    add("-p", "--package", metavar="KEY", help="with --cfg: only this part")
    infos = ["all", "config", "defaults", "defaults-tree", "plugins", "searchpath"]
    add("-i", "--info", nargs="?", const="all", choices=infos, metavar="TOPIC", help="Hydra's diagnostics")
    return parser


def run(arguments: Sequence[str], commands: Mapping[str, str]) -> int:
    args = _parser(commands).parse_intermixed_args(arguments)
    for word in (word for word in args.overrides if "=" not in word and not word.startswith("~")):
        raise unknown("command", word, commands, "A command comes first, and a setting is written key=value.")

    from sweep.grid.composer import PRIMARY_CONFIG, Composer, explained
    from sweep.grid.request import Request
    from sweep.grid.run import run_grid

    composer = Composer(args.config_dir, args.config_name or PRIMARY_CONFIG)
    request = Request(composer, args.overrides)
    if not (args.cfg or args.info):
        flags = [f"--config-dir={folder}" for folder in args.config_dir]
        return run_grid(request, flags + [f"--config-name={args.config_name}"] * bool(args.config_name))
    with explained():
        if args.cfg:
            composer.hydra.show_cfg(composer.config_name, request.overrides, args.cfg, args.package, args.resolve)
            request.plan()
        else:
            composer.hydra.show_info(args.info, composer.config_name, request.overrides)
    return 0
