"""Validation by the `buf.validate` options of a schema."""

from dataclasses import dataclass

from ._core import CompiledRules
from .generated import MessageLike, TypeLike, as_message, type_of


@dataclass(frozen=True)
class Violation:
    """A rule that a message breaks. With `for_key`, it is about the map key that ends the path."""

    path: str
    rule_id: str
    message: str
    for_key: bool = False


class Validator:
    """The rules of a type and of all types that it reaches. Threads may share it."""

    def __init__(self, type: TypeLike, max_cost: int | None = None) -> None:
        self._arguments = (type_of(type), max_cost)
        self._rules = CompiledRules(*self._arguments)

    @classmethod
    def compile(cls, type: TypeLike, *, max_cost: int | None = None) -> "Validator":
        """Raises on a rule that is wrong. `max_cost` bounds the steps of one validation."""
        return cls(type, max_cost)

    @property
    def has_rules(self) -> bool:
        """If false, every message is valid."""
        return self._rules.has_rules()

    @property
    def older_rules(self) -> list[str]:
        """The elements that have only the older `validate.rules`, which are not applied."""
        return self._rules.older_rules()

    def validate(self, message: MessageLike, *, max_violations: int = 1000) -> list[Violation]:
        """Empty if the message is valid. Raises if an expression fails or passes a limit."""
        found = self._rules.validate(as_message(message, self._arguments[0]), max_violations)
        return [Violation(*parts) for parts in found]

    def __reduce__(self) -> tuple[object, ...]:
        return Validator, self._arguments
