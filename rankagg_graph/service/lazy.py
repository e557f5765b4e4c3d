"""Parts of a reply that are built when they are first needed."""

import threading
from functools import cached_property
from typing import Any, Self, TypeVar, overload

T = TypeVar("T")


class built_once(cached_property[T]):  # noqa: N801
    """A map asks for a dozen tiles at once: one thread builds the value, and the others wait for it."""

    @overload
    def __get__(self, instance: None, owner: type[Any] | None = None) -> Self: ...

    @overload
    def __get__(self, instance: object, owner: type[Any] | None = None) -> T: ...

    def __get__(self, instance: object, owner: type[Any] | None = None) -> Self | T:
        if instance is None:
            return self
        with vars(instance).setdefault(f"_building_{self.attrname}", threading.Lock()):
            return super().__get__(instance, owner)
