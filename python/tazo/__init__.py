"""A fast, parallel model checker for networks of timed automata.

`load` or `loads` gives a `Model`, which answers queries. `batch` checks many models, and `crud` and
`timed` check UML diagrams. The results are `records`. Every call releases the interpreter lock, and
Ctrl-C ends it with `KeyboardInterrupt`.
"""

from . import records
from ._arguments import Limits, SearchOptions, VerifyOptions
from ._batch import batch
from ._model import Model, load, loads
from ._native import VERSION
from ._uml import crud, timed
from .errors import (
    Error,
    FileError,
    InputError,
    InputWarning,
    LimitError,
    ParseError,
    UnsupportedError,
    UsageError,
)

__version__ = VERSION

__all__ = [
    "Error",
    "FileError",
    "InputError",
    "InputWarning",
    "LimitError",
    "Limits",
    "Model",
    "ParseError",
    "SearchOptions",
    "UnsupportedError",
    "UsageError",
    "VerifyOptions",
    "batch",
    "crud",
    "load",
    "loads",
    "records",
    "timed",
]
