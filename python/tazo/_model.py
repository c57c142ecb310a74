"""Loading timed automata and verifying them."""

from __future__ import annotations

import json
import operator
import os
import warnings
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import closing
from typing import TYPE_CHECKING, Literal, SupportsIndex, overload

from . import _arguments, _native, _task
from ._arguments import Limits, Overflow, Path, QueryOptions
from ._record import from_item, from_json
from .errors import InputWarning
from .records import Answer, CertifyReport, Message, Progress

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Model:
    """A network of timed automata, from `load` or `loads`.

    Asking changes nothing, so no answer depends on an earlier one, and threads may ask at once.
    """

    name: str
    """The name of the model's file, as positions give it."""
    constants: dict[str, int]
    """The constants that were overridden."""
    warnings: list[Message]
    """What was read but may not say what its author meant."""

    def __init__(self, name: str, constants: dict[str, int], loading: _native.Task) -> None:
        loaded = _task.result(loading)
        assert loaded.model is not None
        self.name, self.constants, self._native = name, constants, loaded.model
        self.warnings = [from_json(Message, found) for found in json.loads(loaded.json)]
        for warning in self.warnings:
            warnings.warn(warning.message, InputWarning, stacklevel=3)

    def __repr__(self) -> str:
        constants = "".join(f" {name}={value}" for name, value in self.constants.items())
        return f"<tazo.Model {self.name}{constants}>"

    @overload
    def verify(  # type: ignore[overload-overlap]
        self,
        queries: str,
        *,
        explain_reductions: bool = False,
        progress: Callable[[Progress], object] | None = None,
        **options: Unpack[QueryOptions],
    ) -> Answer: ...

    @overload
    def verify(
        self,
        queries: Iterable[str] | None = None,
        *,
        query_file: Path | None = None,
        explain_reductions: bool = False,
        progress: Callable[[Progress], object] | None = None,
        **options: Unpack[QueryOptions],
    ) -> list[Answer]: ...

    def verify(
        self,
        queries: str | Iterable[str] | None = None,
        *,
        query_file: Path | None = None,
        explain_reductions: bool = False,
        progress: Callable[[Progress], object] | None = None,
        **options: Unpack[QueryOptions],
    ) -> Answer | list[Answer]:
        """Answer one query, or give a list of all that `verify_each` would.

        One query alone raises an `InputError` if it does not compile. `progress` is called about
        ten times a second, on this thread; if it raises, the search ends.
        """
        if isinstance(queries, str) and query_file is None:
            search = _arguments.search(options, QueryOptions)
            task = _native.verify(self._native, queries, search, explain_reductions)
            return self._answer(_task.result(task, _task.shown_as(Progress, progress)))
        return list(
            self.verify_each(
                queries,
                query_file=query_file,
                explain_reductions=explain_reductions,
                progress=progress,
                **options,
            )
        )

    def verify_each(
        self,
        queries: str | Iterable[str] | None = None,
        *,
        query_file: Path | None = None,
        explain_reductions: bool = False,
        progress: Callable[[Progress], object] | None = None,
        **options: Unpack[QueryOptions],
    ) -> Generator[Answer, None, None]:
        """Yield the answers to the queries of `query_file` and then to `queries`, as each is known.

        With neither, the queries are the model's own, or else those of the `.q` file beside it.
        Queries that need the same abstraction share one exploration. One that does not compile gets
        the verdict `error` or `unsupported`. Closing the generator ends the search.
        """
        search, file = _arguments.search(options, QueryOptions), _arguments.path(query_file)
        formulas = [] if queries is None else _arguments.texts(queries)
        if queries is not None and not formulas and file is None:
            return
        task = _native.verify_each(self._native, file, formulas, search, explain_reductions)
        with closing(_task.results(task, _task.shown_as(Progress, progress))) as items:
            yield from map(self._answer, items)

    def certify(
        self, certificate: Path, queries: str | Iterable[str] = (), **limits: Unpack[Limits]
    ) -> CertifyReport:
        """Check a certificate against this model, as `tazo certify` does.

        It must decide each of `queries`; with none, it must prove all of its own claims.
        """
        file, search = os.fspath(certificate), _arguments.search(limits, Limits)
        task = _native.certify(self._native, file, _arguments.texts(queries), search)
        return from_item(CertifyReport, _task.result(task))

    def _answer(self, item: _native.Item) -> Answer:
        return from_item(Answer, item, constants=self.constants)


def load(
    path: Path, *, set: Mapping[str, SupportsIndex] | None = None, overflow: Overflow | None = None
) -> Model:
    """Read a `.xml`, `.xta`, `.ta` or `.tck` file.

    `set` overrides global constants. `overflow` says what becomes of a result past 32 bits; the
    default is `"wrap"`, as in UPPAAL, and for `.tck` it is `"error"`.
    """
    name, constants = os.fspath(path), _constants(set)
    return Model(name, constants, _native.load(name, _arguments.reading(constants, overflow)))


def loads(
    text: str | bytes,
    format: Literal["xml", "xta", "ta", "tck"] | None = None,
    *,
    name: str = "<string>",
    set: Mapping[str, SupportsIndex] | None = None,
    overflow: Overflow | None = None,
) -> Model:
    """Read the contents of a file, as `load` does. Positions refer to the file as `name`.

    Without a `format`, a text that starts with `<` is taken for `"xml"` and any other for `"xta"`.
    """
    # The byte order mark makes the text UTF-8, whatever encoding its XML declaration names.
    contents = text.removeprefix("\ufeff").encode("utf-8-sig") if isinstance(text, str) else text
    is_xml = contents.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<")
    constants = _constants(set)
    reading = _arguments.reading(constants, overflow)
    task = _native.parse(name, format or ("xml" if is_xml else "xta"), contents, reading)
    return Model(name, constants, task)


def _constants(set: Mapping[str, SupportsIndex] | None) -> dict[str, int]:
    return {name: operator.index(value) for name, value in (set or {}).items()}
