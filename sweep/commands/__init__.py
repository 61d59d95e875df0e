"""One module for each subcommand: its docstring, `add_arguments(parser)` and `run(args)`."""
