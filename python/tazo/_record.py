"""The base of the records, and how they are made from JSON."""

import json
import keyword
from collections.abc import Callable
from dataclasses import fields
from fractions import Fraction
from functools import cache
from types import NoneType
from typing import Any, TypeVar, cast, get_args, get_origin, get_type_hints

from ._native import Item


class Record:
    """A frozen dataclass with the fields of an object in the command's JSON.

    A field that the JSON leaves out is `None`, `False` or empty. One whose name is a keyword, such
    as `from`, ends in an underscore. `record["from"]` takes the JSON's own name.
    """

    # Indexing would otherwise make a record look like a sequence.
    __iter__ = None

    def __getitem__(self, name: str) -> Any:
        if _attribute(name) not in vars(self):
            raise KeyError(name)
        return getattr(self, _attribute(name))

    def __str__(self) -> str:
        """An answer or a report as the command prints it, and any other record as its `repr`."""
        return str(vars(self).get("_text") or repr(self))


R = TypeVar("R", bound=Record)


def from_item(kind: type[R], item: Item, **more: object) -> R:
    """The record of an item's fields, and of some `more`."""
    record = from_json(kind, json.loads(item.json) | more)
    vars(record)["_text"] = item.text.rstrip("\n")
    return record


def from_json(kind: type[R], found: dict[str, Any]) -> R:
    """The record of a JSON object."""
    converters = _converters(cast(type, kind))
    named = ((_attribute(name), value) for name, value in found.items())
    return kind(**{name: converters[name](value) for name, value in named})


def _attribute(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


@cache
def _converters(kind: Any) -> dict[str, Callable[[Any], Any]]:
    hints = get_type_hints(kind)
    return {field.name: _converter(hints[field.name]) for field in fields(kind)}


def _converter(hint: Any) -> Callable[[Any], Any]:
    """The function that turns a JSON value into one of this type."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is list:
        convert = _converter(arguments[0])
        return lambda values: [convert(value) for value in values]
    if origin is dict:
        convert = _converter(arguments[1])
        return lambda values: {name: convert(value) for name, value in values.items()}
    if NoneType in arguments:
        convert = _converter(arguments[0])
        return lambda value: None if value is None else convert(value)
    if isinstance(hint, type) and issubclass(hint, Record):
        return lambda value: from_json(hint, value)
    return Fraction if hint is Fraction else lambda value: value
