"""The results: frozen dataclasses with the fields of the command's JSON, and times as fractions.

`pandas.DataFrame` takes a list of them as it is.
"""

from .._record import Record
from .automata import (
    Answer,
    DisabledEdge,
    Edge,
    Message,
    Position,
    Progress,
    Reduction,
    State,
    Step,
    Stop,
    Trace,
    Verdict,
)
from .batches import BatchProgress, BatchReport, Reference, Row
from .uml import (
    Action,
    Conclusion,
    CrudReport,
    Effect,
    Fault,
    Finding,
    Guard,
    Node,
    OpenSignal,
    Run,
    TimedAnswer,
    TimedReport,
    Times,
    Usage,
    Visit,
)

__all__ = [
    "Action",
    "Answer",
    "BatchProgress",
    "BatchReport",
    "Conclusion",
    "CrudReport",
    "DisabledEdge",
    "Edge",
    "Effect",
    "Fault",
    "Finding",
    "Guard",
    "Message",
    "Node",
    "OpenSignal",
    "Position",
    "Progress",
    "Record",
    "Reduction",
    "Reference",
    "Row",
    "Run",
    "State",
    "Step",
    "Stop",
    "TimedAnswer",
    "TimedReport",
    "Times",
    "Trace",
    "Usage",
    "Verdict",
    "Visit",
]
