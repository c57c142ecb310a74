"""Arguments, in the spellings of the command line. The native module says which are invalid."""

import operator
import os
from collections.abc import Iterable, Mapping
from typing import Literal, SupportsIndex, TypeAlias, TypedDict

from .errors import UsageError

Path: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = Path | Iterable[Path]
Overflow: TypeAlias = Literal["wrap", "error"]
Values: TypeAlias = SupportsIndex | str | Iterable[SupportsIndex]


class Limits(TypedDict, total=False):
    """What a check may take. An option that is `None` has its default."""

    threads: int | None
    """Workers for one search. The default is every core."""
    time_limit: float | None
    """Seconds for the whole call, after which open queries are `unknown`."""
    memory_limit: int | str | None
    """The resident memory of the whole process, in bytes or such as `"4G"`."""


class SearchOptions(Limits, total=False):
    """The options of a search, as `tazo verify` has them."""

    trace: Literal["some", "shortest", "fastest"] | None
    order: Literal["auto", "bfs", "dfs", "random"] | None
    reduce: str | Iterable[str] | None
    """`"auto"`, `"none"`, or some of `"symmetry"`, `"local-time"`, `"walks"`, `"partial-order"`
    and `"sweep-line"`."""
    seed: int | None


class VerifyOptions(SearchOptions, total=False):
    """The options of a search in automata."""

    checkpoint: Path | None
    """A folder in which the search is saved, and from which the same call goes on."""


class QueryOptions(VerifyOptions, total=False):
    """The options of the queries on one model."""

    query_time_limit: float | None
    """Seconds for each query, not counting the time that it waits for others."""
    certificate: Path | None
    """A file for the proofs of the verdicts, which `Model.certify` checks."""


def search(options: Mapping[str, object], allowed: type = SearchOptions) -> dict[str, str]:
    """The options that are given, each as text."""
    for name in options:
        if name not in allowed.__annotations__:
            raise TypeError(f"unexpected keyword argument {name!r}")
    return {name: _spelt(value) for name, value in options.items() if value is not None}


def reading(set: Mapping[str, Values] | None, overflow: str | None) -> tuple[list[str], str | None]:
    """Settings such as `N=5`, and the rule for overflow."""
    return [f"{name}={_values(values)}" for name, values in (set or {}).items()], overflow


def paths(given: Paths) -> list[str]:
    """One path or several, but not none."""
    several = [given] if isinstance(given, str | os.PathLike) else list(given)
    if not several:
        raise UsageError("give at least one path")
    return [os.fspath(path) for path in several]


def path(given: Path | None) -> str | None:
    """A path that may be left out."""
    return None if given is None else os.fspath(given)


def number(given: int | None) -> str | None:
    """A number that may be left out."""
    return None if given is None else str(given)


def texts(given: str | Iterable[str]) -> list[str]:
    """One text or several."""
    return [given] if isinstance(given, str) else list(given)


def _spelt(value: object) -> str:
    if isinstance(value, os.PathLike):
        return str(os.fspath(value))
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(str, value)) or "none"
    return str(value)


def _values(values: Values) -> str:
    if isinstance(values, str):
        return values
    if isinstance(values, range) and values.step == 1:
        return f"{values.start}..{values.stop - 1}"
    several = values if isinstance(values, Iterable) else [values]
    return ",".join(str(operator.index(value)) for value in several)
