"""Waiting for the native module's work."""

import logging
import warnings
from collections.abc import Callable, Generator
from json import loads
from typing import TypeAlias

from . import errors
from ._native import Item, Task
from ._record import R, from_item

Show: TypeAlias = Callable[[Item], object] | None


def shown_as(kind: type[R], progress: Callable[[R], object] | None) -> Show:
    """Calls the user's function for progress, if there is one, with a record of this kind."""
    return None if progress is None else lambda item: progress(from_item(kind, item))


def results(task: Task, show: Show = None) -> Generator[Item, None, None]:
    """Each result of a task. However this ends, as by Ctrl-C, the work has then ended too."""
    try:
        for item in task:
            if item.kind == "result":
                yield item
            elif item.kind == "progress":
                if show:
                    show(item)
            elif item.kind == "warning":
                # Past this generator, `result` and the public function lies the user's call.
                warnings.warn(item.text, errors.InputWarning, stacklevel=4)
            elif item.kind == "note":
                logging.getLogger("tazo").info("%s", item.text)
            else:
                raise getattr(errors, item.kind)(item.text, **loads(item.json))
    finally:
        task.cancel()
        for _ in task:
            pass


def result(task: Task, show: Show = None) -> Item:
    """The only result of a task."""
    (only,) = results(task, show)
    return only
