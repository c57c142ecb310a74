"""`python -m tazo` is the `tazo` command."""

import sys

from ._command import main

if __name__ == "__main__":
    sys.exit(main("tazo"))
