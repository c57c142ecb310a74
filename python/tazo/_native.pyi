from collections.abc import Mapping, Sequence
from typing import TypeAlias, final

_Search: TypeAlias = dict[str, str]
_Reading: TypeAlias = tuple[list[str], str | None]
_Program: TypeAlias = tuple[str, list[str], str]

__all__ = [
    "VERSION",
    "Item",
    "Model",
    "Task",
    "batch",
    "certify",
    "crud",
    "load",
    "main",
    "parse",
    "timed",
    "verify",
    "verify_each",
]

VERSION: str

@final
class Model: ...

@final
class Item:
    @property
    def kind(self) -> str: ...
    @property
    def json(self) -> str: ...
    @property
    def text(self) -> str: ...
    @property
    def model(self) -> Model | None: ...

@final
class Task:
    def __iter__(self) -> Task: ...
    def __next__(self) -> Item: ...
    def cancel(self) -> None: ...

def load(path: str, reading: _Reading) -> Task: ...
def parse(name: str, format: str, contents: bytes, reading: _Reading) -> Task: ...
def verify(model: Model, formula: str, search: _Search, explain: bool) -> Task: ...
def verify_each(
    model: Model, file: str | None, formulas: Sequence[str], search: _Search, explain: bool
) -> Task: ...
def certify(model: Model, file: str, formulas: Sequence[str], search: _Search) -> Task: ...
def crud(files: Sequence[str], settings: str | None, search: _Search) -> Task: ...
def timed(
    files: Sequence[str],
    formulas: Sequence[str],
    times: bool,
    tokens: str | None,
    every_order: bool,
    queue: str | None,
    search: _Search,
) -> Task: ...
def batch(arguments: Mapping[str, object]) -> Task: ...
def main(arguments: Sequence[str], program: _Program) -> int: ...
