"""The gpugauge command, in a Python that can load bench files."""

import os
import signal
import sys
import threading
from pathlib import Path


def main() -> None:
    """Runs the command line, and exits with its status."""
    # The harness has its own handlers, and expects to find the defaults.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        from gpugauge._harness import run_command
    except ModuleNotFoundError as missing:
        print(
            f"gpugauge: bench files need {missing.name}, which {sys.executable} lacks. Install "
            "it there, or set GPUGAUGE_PYTHON to a Python that has it.",
            file=sys.stderr,
        )
        sys.exit(2)
    status = run_command(sys.argv[1:])
    if threading.active_count() > 1:
        # Python would wait for the threads that a bench file has left running.
        sys.stderr.flush()
        os._exit(status)
    sys.exit(status)


if __name__ == "__main__":
    if not __package__:
        # Started by its path, so that the package need not be installed.
        sys.path[0] = str(Path(__file__).parent.parent)
    main()
