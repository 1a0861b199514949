"""The `elmtutor` command. Each of its commands is a module with `add_arguments` and `run`.

A command imports the numerical libraries inside `run`, so that --help is quick.
"""

import io
import sys
from collections.abc import Sequence

from elmtutor import __version__
from elmtutor.lab.cli import compare, export, forecast, predict, sweep, train
from elmtutor.lab.cli.arguments import Parser
from elmtutor.notes import Note

COMMANDS = {
    "train": train,
    "predict": predict,
    "sweep": sweep,
    "compare": compare,
    "forecast": forecast,
    "export": export,
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. `python -X dev -m elmtutor` shows tracebacks."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a console may have no Chinese
            stream.reconfigure(errors="backslashreplace")
    parser = build_parser()
    args = parser.parse_args(argv)
    if args.command is None:
        parser.print_help()
        return 2
    try:
        COMMANDS[args.command].run(args)
    except KeyboardInterrupt:
        print("\nStopped. No partial file is left.", file=sys.stderr)
        return 130
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        print(f"Error: {_explain(error)}", file=sys.stderr)
        return 1
    return 0


def build_parser() -> Parser:
    """Return the parser of `elmtutor` and its commands."""
    parser = Parser(prog="elmtutor", description="Train and use Extreme Learning Machines.")
    parser.add_argument("--version", action="version", version=f"elmtutor {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, command in COMMANDS.items():
        purpose, usage = command.PURPOSE, f"%(prog)s {command.USAGE} [options]"
        command.add_arguments(
            commands.add_parser(name, help=purpose, description=purpose, usage=usage)
        )
    return parser


def _explain(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "There is not enough memory. Use fewer rows, columns or neurons."
    if isinstance(error, OSError) and error.strerror:
        cause = f"{error.strerror}: {error.filename}." if error.filename else f"{error.strerror}."
        locked = isinstance(error, PermissionError)
        return f"{cause} If it is open in Excel, close it." if locked else cause
    if isinstance(error, ValueError | OSError):
        return Note(error).for_shell()
    return f"{type(error).__name__}: {error}. This may be a bug in elmtutor."
