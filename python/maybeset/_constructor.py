"""`classmethod` for those that make a filter."""

import functools
from typing import TYPE_CHECKING

__all__ = ["constructor"]

if TYPE_CHECKING:
    from builtins import classmethod as constructor
else:

    class constructor(classmethod):
        """Refuses a call on an instance: `f.load(path)` reads as if it filled `f`."""

        def __get__(self, instance: object, owner: type | None = None) -> object:
            method = super().__get__(instance, owner)
            if instance is None:
                return method

            @functools.wraps(method)
            def refuse(*arguments: object, **options: object) -> None:
                raise TypeError(
                    f"{method.__name__} makes a new filter and would leave this one as it is. "
                    f"Write f = {type(instance).__name__}.{method.__name__}(...)"
                )

            return refuse
