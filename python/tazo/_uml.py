"""The two checks of UML diagrams."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from . import _arguments, _native, _task
from ._arguments import Limits, Path, Paths, SearchOptions
from ._record import from_item
from .records import CrudReport, Progress, TimedReport

if TYPE_CHECKING:
    from typing_extensions import Unpack


def crud(
    files: Paths,
    *,
    settings: Path | None = None,
    progress: Callable[[Progress], object] | None = None,
    **limits: Unpack[Limits],
) -> CrudReport:
    """Find actions in use cases that break the lifecycle of their data, as `tazo crud` does.

    `files` hold activity, state and class diagrams, in any notation. `settings` is a TOML file
    of more verbs, guard phrases and lane names.
    """
    search = _arguments.search(limits, Limits)
    task = _native.crud(_arguments.paths(files), _arguments.path(settings), search)
    return from_item(CrudReport, _task.result(task, _task.shown_as(Progress, progress)))


def timed(
    files: Paths,
    queries: str | Iterable[str] = (),
    *,
    times: bool = False,
    tokens: int | None = None,
    every_order: bool = False,
    queue: int | None = None,
    progress: Callable[[Progress], object] | None = None,
    **options: Unpack[SearchOptions],
) -> TimedReport:
    """Find stuck tokens, deadlocks and dead branches in timed activities, as `tazo timed` does.

    `queries` are in the diagrams' names. `times` asks when each activity ends. `tokens` is the room
    in a branch that is started again while it runs. `every_order` explores independent steps at one
    instant in every order, however many there are. `queue` gives each signal a queue of that
    length, so that a send never waits.
    """
    paths, formulas = _arguments.paths(files), _arguments.texts(queries)
    search = _arguments.search(options)
    room, length = _arguments.number(tokens), _arguments.number(queue)
    task = _native.timed(paths, formulas, times, room, every_order, length, search)
    return from_item(TimedReport, _task.result(task, _task.shown_as(Progress, progress)))
