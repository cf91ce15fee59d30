"""The gpugauge command, in a Python that can load bench files."""

import signal
import sys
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
    sys.exit(run_command(sys.argv[1:]))


if __name__ == "__main__":
    if not __package__:
        # Started by its path, so that the package need not be installed.
        sys.path[0] = str(Path(__file__).parent.parent)
    main()
