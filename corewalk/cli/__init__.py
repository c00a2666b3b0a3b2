"""The `corewalk` command. This module imports next to nothing, so that Ctrl-C is heard from the start."""

import gc
import io
import os
import signal
import sys
import warnings

_INTERRUPTED = 130


def main(arguments: list[str] | None = None) -> None:
    """Run a command and exit: with 2 and one message where the input is bad, and with 130 after Ctrl-C."""
    # Within an import, a KeyboardInterrupt can turn into any other error.
    usual = signal.signal(signal.SIGINT, lambda *_: os._exit(_INTERRUPTED))
    sys.stderr = sys.stderr or io.StringIO()
    from corewalk.cli import commands, output
    from corewalk.core.exceptions import CorewalkError, CorewalkWarning

    signal.signal(signal.SIGINT, usual)
    # A corpus is millions of small objects and next to no cycles, so look for those less often.
    gc.set_threshold(50_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The help has letters that a Windows pipe lacks.
        sys.stdout.reconfigure(errors="replace")
    with warnings.catch_warnings():
        warnings.simplefilter("always", CorewalkWarning)
        warnings.showwarning = lambda message, *_, **__: output.warn(str(message))
        try:
            commands.app(arguments, prog_name="corewalk")
        except CorewalkError as error:
            output.tell(str(error))
            sys.exit(2)
        except OSError as error:
            # Typer could not print its help, say.
            output.abandon(sys.stdout)
            output.tell(f"corewalk: {error}")
            sys.exit(2)
