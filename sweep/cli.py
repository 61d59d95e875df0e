"""The `sweep` command: a subcommand, or else a Hydra grid."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

from flopslib.errors import InputError

COMMANDS = {
    "list": "the models, devices and other options",
    "explain": "a model's layer table, and why trainers count differently",
    "verify": "compare a model with a trace of the real one",
    "predict": "step time and memory for a table of set-ups",
    "calibrate": "fit the predictor to measured runs",
    "measure": "the MFU of a training log",
    "report": "one report from stored runs",
    "check": "test a run, and compare it with a baseline",
}
REFUSED, INTERRUPTED = 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    try:
        if arguments and arguments[0] in COMMANDS:
            return _run_command(arguments[0], arguments[1:])
        from sweep import hydra_app

        return hydra_app.run(arguments, COMMANDS)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would complain again as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (InputError, OSError) as error:
        print(f"sweep: {error}", file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        return INTERRUPTED


def _run_command(name: str, arguments: list[str]) -> int:
    module = importlib.import_module(f"sweep.commands.{name}")
    parser = argparse.ArgumentParser(prog=f"sweep {name}", description=module.__doc__)
    module.add_arguments(parser)
    status: int = module.run(parser.parse_intermixed_args(arguments))
    return status
