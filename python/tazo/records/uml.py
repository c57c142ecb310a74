"""The results of `tazo crud` and `tazo timed`."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal, TypeAlias

from .._record import Record
from .automata import Answer, Message

Conclusion: TypeAlias = Literal["pass", "fail", "unknown", "error", "nothing-to-check"]


@dataclass(frozen=True, kw_only=True)
class Node(Record):
    """A node of an activity, and where it is written."""

    file: str
    page: str | None = None
    """The page or diagram that shows the node, in the file of a graphical editor."""
    line: int
    """On a page, this is the node's number there."""
    id: str | None = None
    """The node's id in XMI, or in the file of a graphical editor."""
    activity: str
    node: str


@dataclass(frozen=True, kw_only=True)
class Visit(Node):
    """A token enters a node, or something happens to it there."""

    time: Fraction | None = None
    edge: str = ""
    """The text on the edge that the token came by."""
    event: str = ""
    values: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Run(Record):
    """A run of activities."""

    steps: list[Visit]
    loop_start: int | None = None
    """The index of the first step that repeats for ever."""


@dataclass(frozen=True, kw_only=True)
class Finding(Node):
    """A defect at one node, with a run that shows it unless the node is unreachable."""

    kind: str
    warning: bool
    message: str
    trace: Run | None


@dataclass(frozen=True, kw_only=True)
class _Report(Record):
    """What both checks report."""

    verdict: Conclusion
    findings: list[Finding]
    doubts: list[Message]
    """What was not understood or decided."""
    warnings: list[Message]
    peak_bytes: int
    seconds: float
    threads: int
    kernel: str


@dataclass(frozen=True, kw_only=True)
class Effect(Record):
    """An event on an object."""

    reading: str
    object: str


@dataclass(frozen=True, kw_only=True)
class _Explained(Node):
    """Words at a node, with the reasons for their reading."""

    rule: str = ""
    guess: bool = False
    """Whether the words could well mean something else."""
    setting: str | None = None
    """A line of a settings file that would change the reading."""


@dataclass(frozen=True, kw_only=True)
class Action(_Explained):
    """An action, read as an event on an object, or as `call`, `dialogue` or `unrecognised`."""

    reading: str
    object: str | None = None
    further: list[Effect] = field(default_factory=list)
    """The events after the first."""


@dataclass(frozen=True, kw_only=True)
class Guard(_Explained):
    """A decision's question or a branch's label."""

    text: str
    condition: str | None = None
    """What it demands of objects, unless it can go either way."""


@dataclass(frozen=True, kw_only=True)
class Usage(Record):
    """A class's row of the CRUD matrix: for each use case, letters such as `RU`."""

    class_: str
    events: list[str]
    never_created: bool


@dataclass(frozen=True, kw_only=True)
class CrudReport(_Report):
    """The results of the data-lifecycle check."""

    use_cases: list[str]
    recognised: int
    """How many actions create, read, update or delete an object."""
    never_started: int = 0
    """How many use cases never start, and so are not checked."""
    actions: list[Action]
    guards: list[Guard] = field(default_factory=list)
    matrix: list[Usage]


@dataclass(frozen=True, kw_only=True)
class TimedAnswer(Answer):
    """An answer, with its trace told a second time as a run of the activities."""

    run: Run | None = None


@dataclass(frozen=True, kw_only=True)
class Times(Record):
    """When an activity ends. Each time is a bound such as `<=5`, `never` or `unknown`."""

    activity: str
    earliest: str
    latest: str
    reason: str | None = None


@dataclass(frozen=True, kw_only=True)
class OpenSignal(Record):
    """A signal that has no counterpart among the activities."""

    name: str
    accepted: bool
    sent: bool
    messages: list[str] = field(default_factory=list)
    """The messages that it is taken to bring, if it has values."""
    likely: str | None = None
    """The open signal that is likely its counterpart, misspelt."""


@dataclass(frozen=True, kw_only=True)
class Fault(Message):
    """An invalid evaluation, with a run that leads to it."""

    trace: Run


@dataclass(frozen=True, kw_only=True)
class TimedReport(_Report):
    """The results of checking timed activities."""

    fault: Fault | None = None
    queries: list[TimedAnswer]
    times: list[Times] = field(default_factory=list)
    open_signals: list[OpenSignal]
    incomplete: list[str]
    """The names of the activities that are not understood in full."""
    activities: int
