"""What tazo raises and warns with."""


class Error(Exception):
    """The base of tazo's errors. Printed, one about a model shows the source line at fault."""

    message: str
    """One sentence, which starts with the position if there is one."""
    file: str | None
    """The file at fault, or `<query>` for a query that was given as text."""
    line: int | None
    """The line at fault, from 1."""
    column: int | None
    """The column at fault, in characters, from 1."""

    def __init__(
        self,
        text: str,
        *,
        message: str | None = None,
        file: str | None = None,
        line: int | None = None,
        column: int | None = None,
    ) -> None:
        super().__init__(text)
        self.message = message or text
        self.file, self.line, self.column = file, line, column


class InputError(Error):
    """A model, a query, a diagram or a table is at fault, as by an unknown name."""


class ParseError(InputError):
    """A text does not follow its grammar."""


class UnsupportedError(InputError):
    """An input may be right, but uses something that tazo does not support."""


class FileError(Error, OSError):
    """A file cannot be read or written, or a program cannot be started."""


class UsageError(Error, ValueError):
    """An argument is invalid, or does not fit the input."""


class LimitError(Error):
    """The time or memory limit was reached before any search began."""


class InputWarning(UserWarning):
    """An input was read, but may not say what its author meant."""
