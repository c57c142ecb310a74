"""The results of `tazo batch`."""

from dataclasses import dataclass, field
from typing import Literal

from .._record import Record
from .automata import Answer, Stop, Verdict


@dataclass(frozen=True, kw_only=True)
class BatchProgress(Record):
    """How many rows of a batch are done."""

    done: int
    total: int


@dataclass(frozen=True, kw_only=True)
class Reference(Record):
    """What verifyta or tck-reach found for a row, with the figures that it reports."""

    tool: str
    verdict: Verdict
    values: list[str] = field(default_factory=list)
    reason: str | None = None
    stopped: Stop | None = None
    explored: int | None
    stored: int | None
    seconds: float | None
    peak_bytes: int | None


@dataclass(frozen=True, kw_only=True)
class Row(Answer):
    """One query on one model, judged against what was expected."""

    model: str
    """The model's path from the report's `root`."""
    command: Literal["verify", "timed"]
    query_source: str | None
    expected: str | None
    matches: bool | None
    result: Literal["match", "unchecked", "mismatch", "error", "undecided", "skipped"]
    evidence: str | None = None
    peak_bytes: int
    shared: int
    """How many queries the row's process checked."""
    unsaved: str | None = None
    """Why the search could not be saved in its checkpoint."""
    resumed: bool
    """The row comes from the results file of an earlier run."""
    reference: Reference | None = None


@dataclass(frozen=True, kw_only=True)
class BatchReport(Record):
    """The results of a batch."""

    rows: list[Row]
    status: int
    """The exit status of `tazo batch`: 0 if every expectation is met."""
    results: str | None
    """The results file."""
    root: str
    seconds: float
    complete: bool
