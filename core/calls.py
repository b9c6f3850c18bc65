"""Typed requests between the parts of the product, and their form as JSON."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, Generic, TypeVar, get_args

if TYPE_CHECKING:
    from pydantic import TypeAdapter

Answer = TypeVar("Answer")
# The function that answers each kind of call.
Handlers = Mapping[type, Callable[[Any], Awaitable[Any]]]
_kinds: dict[str, type] = {}


@cache
def adapter(kind: Any) -> TypeAdapter[Any]:
    """A type's converter to and from JSON. It is made on first use, so that commands start sooner."""
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


@dataclass(frozen=True)
class Call(Generic[Answer]):
    """A request. A subclass has its arguments as fields, and gives the type of its answer to its base."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        _kinds[cls.__name__] = cls

    def arguments(self) -> dict[str, Any]:
        return adapter(type(self)).dump_python(self, mode="json")

    def encoded(self) -> dict[str, Any]:
        return {"call": type(self).__name__, "arguments": self.arguments()}

    def _answers(self) -> TypeAdapter[Answer]:
        return adapter(get_args(vars(type(self))["__orig_bases__"][0])[0])

    def encode_answer(self, answer: Answer) -> Any:
        return self._answers().dump_python(answer, mode="json")

    def decode_answer(self, value: object) -> Answer:
        return self._answers().validate_python(value)


def decoded(message: Mapping[str, Any], families: tuple[type, ...]) -> Call[Any]:
    """The call that a message holds. Raises `ValueError` unless it is well-formed, and of one of the families."""
    if not issubclass(kind := _kinds.get(message["call"], object), families):
        raise ValueError(f"`{message['call']}` cannot be asked here")
    return adapter(kind).validate_python(message["arguments"])
