"""The results of `tazo certify`."""

from dataclasses import dataclass, field

from .._record import Record
from .automata import Evidence, Verdict


@dataclass(frozen=True, kw_only=True)
class Claim(Record):
    """A verdict, and whether a certificate proves it."""

    formula: str
    constants: dict[str, int] = field(default_factory=dict)
    verdict: Verdict
    accepted: bool
    evidence: Evidence | None = None
    reason: str | None = None
    """Why the verdict is not proved."""


@dataclass(frozen=True, kw_only=True)
class CertifyReport(Record):
    """What a certificate proves. It is true only if it is accepted."""

    accepted: bool
    """There are claims, and all are proved."""
    claims: list[Claim]

    def __bool__(self) -> bool:
        return self.accepted
