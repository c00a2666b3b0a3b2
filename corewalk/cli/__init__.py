"""The `corewalk` command. This module imports almost nothing, so that Ctrl-C works from the start."""

import gc
import io
import os
import signal
import sys
import warnings

_INTERRUPTED = 130


def main(arguments: list[str] | None = None) -> None:
    """Run a command and exit. Bad input gives one message and status 2, and Ctrl-C gives status 130."""
    # Within an import, a KeyboardInterrupt can turn into any other error.
    usual = signal.signal(signal.SIGINT, lambda *_: os._exit(_INTERRUPTED))
    sys.stderr = sys.stderr or io.StringIO()
    from corewalk.cli import commands, output
    from corewalk.core.exceptions import CorewalkError, CorewalkWarning

    signal.signal(signal.SIGINT, usual)
    # A corpus is millions of small objects with almost no cycles, so collect garbage less often.
    gc.set_threshold(50_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # The help has characters that a Windows pipe cannot encode.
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
            # For example, Typer could not print its help.
            output.abandon(sys.stdout)
            output.tell(f"corewalk: {error}")
            sys.exit(2)
