"""The `tazo` command.

A batch starts its workers by running this file as a script. That loads the native module alone, so
a worker starts fast, and is this very installation whatever its folder or its `PYTHONPATH`.
"""

import os
import signal
import sys

if __package__:
    from . import _native
else:
    sys.path.insert(0, os.path.dirname(__file__))
    import _native  # type: ignore[import-not-found, no-redef]

# The interpreter, its arguments, and the file whose change makes a batch redo its rows.
PROGRAM = (sys.executable, ["-S", os.path.abspath(__file__)], os.path.abspath(_native.__file__))


def main(name: str | None = None) -> int:
    """Run this process's command line, as the program `name` if one is given."""
    # The command has its own ways with Ctrl-C, which start from the system's.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main([name or sys.argv[0], *sys.argv[1:]], PROGRAM)


if __name__ == "__main__":
    sys.exit(main("tazo"))
