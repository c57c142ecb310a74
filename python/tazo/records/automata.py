"""The results of `tazo verify`."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, TypeAlias

from .._record import Record

Verdict: TypeAlias = Literal["satisfied", "not-satisfied", "unknown", "unsupported", "error"]
Evidence: TypeAlias = Literal["states", "trace"]
Stop: TypeAlias = Literal["time-limit", "memory-limit", "interrupted", "aborted"]


@dataclass(frozen=True, kw_only=True)
class Position(Record):
    """A place in a file. Lines and columns count from 1."""

    file: str
    line: int
    column: int


@dataclass(frozen=True, kw_only=True)
class Message(Record):
    """An error or a warning, with its position if it has one."""

    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None


@dataclass(frozen=True, kw_only=True)
class Progress(Record):
    """How far the current search has come, in states, and the memory of the whole process."""

    explored: int
    stored: int
    waiting: int
    states_per_second: int
    resident_bytes: int


@dataclass(frozen=True, kw_only=True)
class Reduction(Record):
    """How a reduction was used, or why it was not."""

    name: str
    used: bool
    detail: str


@dataclass(frozen=True, kw_only=True)
class Backing(Record):
    """What a certificate has for one verdict."""

    evidence: Evidence | None = None
    states: int | None = None
    switched_off: list[str] = field(default_factory=list)
    """The reductions that were allowed, but that a certificate cannot justify."""
    certified: bool | None = None
    """In a batch, whether the proof was checked and accepted."""
    reason: str | None = None
    """Why there is no proof, or why it is not certified."""
    stopped: Stop | None = None
    """What ended the check of the proof early, if anything did."""


@dataclass(frozen=True, kw_only=True)
class State(Record):
    """The location of each process, and the value of each variable and clock."""

    locations: dict[str, str]
    variables: dict[str, int]
    clocks: dict[str, Fraction]


@dataclass(frozen=True, kw_only=True)
class Edge(Record):
    """An edge of a process, with its labels as they are written."""

    process: str
    from_: str
    to: str
    select: dict[str, int] = field(default_factory=dict)
    guard: str | None = None
    sync: str | None = None
    update: str | None = None
    file: str
    line: int
    column: int
    index: int
    """The edge's position among those of its process, from 0."""


@dataclass(frozen=True, kw_only=True)
class DisabledEdge(Edge):
    """An edge that cannot be taken in a deadlock."""

    reason: str


@dataclass(frozen=True, kw_only=True)
class Step(Record):
    """A delay, then edges taken together, the sender's first, and the resulting state."""

    delay: Fraction
    edges: list[Edge]
    state: State


@dataclass(frozen=True, kw_only=True)
class Trace(Record):
    """A run of automata, and what follows its last step."""

    initial: State
    steps: list[Step]
    ending: Literal["reached", "waits-forever", "loop", "deadlock", "error"]
    loop_start: int | None = None
    """In a loop, the index of the first step that repeats."""
    zeno: bool = False
    """In a loop, whether all its rounds fit in a bounded time."""
    time_locked: bool = False
    """In a deadlock, whether time cannot pass for ever either."""
    disabled: list[DisabledEdge] = field(default_factory=list)
    failing: list[Edge] = field(default_factory=list)
    """At an error, the edges being tried."""


@dataclass(frozen=True, kw_only=True)
class Answer(Record):
    """The answer to one query."""

    formula: str
    verdict: Verdict
    reason: str | None = None
    """Why the verdict is unknown, unsupported or an error."""
    stopped: Stop | None = None
    expression: str | None = None
    """At an error, the text at fault."""
    position: Position | None = None
    values: list[str] = field(default_factory=list)
    """The results of `sup`, `inf` or `bounds`, such as `7` or `<=5`."""
    explored: int
    stored: int
    waiting: int = 0
    """The states that were yet to be explored, if a limit ended the search."""
    walks: int = 0
    """The random walks that found no witness, if the verdict is unknown."""
    seconds: float
    reductions: list[Reduction] = field(default_factory=list)
    constants: dict[str, int] = field(default_factory=dict)
    """The constants that were overridden."""
    certificate: Backing | None = None
    warning: Message | None = None
    trace: Trace | None = None
    trace_omitted: bool = False
    """The verdict has a trace, which did not fit within the limits."""
