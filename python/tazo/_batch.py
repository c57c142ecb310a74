"""Batches."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

from . import _arguments, _native, _task
from ._arguments import Overflow, Path, Paths, Values, VerifyOptions
from ._command import PROGRAM
from ._record import from_item
from .errors import UsageError
from .records import BatchProgress, BatchReport

if TYPE_CHECKING:
    from typing_extensions import Unpack


def batch(
    inputs: Paths,
    queries: str | Iterable[str] = (),
    *,
    query_file: Path | None = None,
    set: Mapping[str, Values] | None = None,
    overflow: Overflow | None = None,
    exceptions: Path | None = None,
    jobs: int | None = None,
    separate: bool = False,
    certify: bool = False,
    results: Path | None = None,
    fresh: bool = False,
    reference: Path | None = None,
    reference_args: str | Iterable[str] = (),
    reference_log: Path | None = None,
    slurm: bool = False,
    slurm_args: str | Iterable[str] = (),
    progress: Callable[[BatchProgress], object] | None = None,
    **options: Unpack[VerifyOptions],
) -> BatchReport:
    """Check folders, models and manifests, each job in a process of its own, as `tazo batch` does.

    Each argument is that command's option, and `exceptions` is its `--except`. A constant in `set`
    may have several values, such as `range(2, 13)`. The limits hold for each row. Rows are written
    to `results` as they finish, so after Ctrl-C the same call goes on from there.
    """
    reference_args, slurm_args = _arguments.texts(reference_args), _arguments.texts(slurm_args)
    if reference is not None and reference_log is not None:
        raise UsageError("give a reference or a reference_log, not both")
    if reference_args and reference is None:
        raise UsageError("reference_args need a reference")
    if slurm_args and not slurm:
        raise UsageError("slurm_args need slurm=True")
    arguments = {
        "inputs": _arguments.paths(inputs),
        "formulas": _arguments.texts(queries),
        "query_file": query_file,
        "reading": _arguments.reading(set, overflow),
        "exceptions": exceptions,
        "jobs": _arguments.number(jobs),
        "separate": separate,
        "certify": certify,
        "results": results,
        "fresh": fresh,
        "reference": reference,
        "reference_arguments": reference_args,
        "reference_log": reference_log,
        "slurm": slurm_args if slurm else None,
        "search": _arguments.search(options, VerifyOptions),
        "program": PROGRAM,
    }
    show = _task.shown_as(BatchProgress, progress)
    return from_item(BatchReport, _task.result(_native.batch(arguments), show))
