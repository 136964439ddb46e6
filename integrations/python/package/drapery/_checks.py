"""Checks of arguments. Each error names its argument."""

import math
import numbers
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float32]
Indices: TypeAlias = NDArray[np.int64]
FilePath: TypeAlias = str | os.PathLike[str]
Progress: TypeAlias = Callable[[int, int], object]
# A name stands for any length.
Shape: TypeAlias = tuple[int | str, ...]

BUILTIN = "builtin:"
MAX_FRAMES = 10_000_000
MAX_MAGNITUDE = 1e7
# As 32-bit numbers, they fill the largest file that a scene reads.
MAX_NUMBERS = 1 << 28


class InputWarning(UserWarning):
    """Something in a scene or a mesh that runs, but may not be what was meant."""


def warn(messages: Iterable[str]) -> None:
    """Blames the first caller outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    for message in messages:
        warnings.warn(message, InputWarning, stacklevel=level)


def wrong_type(name: str, value: object, wanted: str) -> TypeError:
    return TypeError(f"`{name}` must be {wanted}, but is of type {type(value).__name__}")


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise wrong_type(name, value, "text")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise ValueError(f"`{name}` is {value!r}, which is not valid Unicode") from None
    return str(value)


def optional_text(name: str, value: object) -> str | None:
    return None if value is None else text(name, value)


def items(name: str, value: object, wanted: str) -> list[Any]:
    if not isinstance(value, Iterable) or isinstance(value, str | bytes | Mapping) or getattr(value, "ndim", 1) == 0:
        raise wrong_type(name, value, f"a list of {wanted}")
    return list(value)


def texts(name: str, value: object) -> list[str]:
    """None, one or several."""
    if value is None or isinstance(value, str):
        return [] if value is None else [text(name, value)]
    return [text(f"{name}[{place}]", own) for place, own in enumerate(items(name, value, "names"))]


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise wrong_type(name, value, "True or False")
    return bool(value)


def count(name: str, value: object, most: int = MAX_FRAMES) -> int:
    if not isinstance(value, numbers.Integral) or isinstance(value, bool):
        raise wrong_type(name, value, "a whole number")
    if not 0 <= int(value) <= most:
        raise ValueError(f"`{name}` must be from 0 to {most}")
    return int(value)


def number(name: str, value: object, low: float = -MAX_MAGNITUDE, high: float = MAX_MAGNITUDE) -> float:
    if not isinstance(value, numbers.Real) or isinstance(value, bool):
        raise wrong_type(name, value, "a number")
    if value < low or not value <= high:
        raise ValueError(f"`{name}` must be from {low:g} to {high:g}")
    return float(value)


def callback(name: str, value: Progress | None) -> Progress | None:
    if value is not None and not callable(value):
        raise wrong_type(name, value, "a function of two numbers")
    return value


def path(name: str, value: object) -> str:
    """A full one, so that it outlives a change of directory."""
    own = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not isinstance(own, str):
        raise wrong_type(name, value, "a path")
    if not own or "\0" in own:
        raise ValueError(f"`{name}` is {own!r}, which names no file")
    # Unlike `abspath`, this leaves `..` alone, which may come after a link.
    return own if own.startswith(BUILTIN) else os.path.join(os.getcwd(), own)


def array(name: str, value: object, kinds: str, *shapes: Shape) -> NDArray[Any]:
    """`kinds` are NumPy's letters for the types that it may have. With no `shapes`, it may have any."""
    wanted = "an array of " + ("numbers" if "f" in kinds else "whole numbers")
    if np.ma.is_masked(value):
        raise ValueError(f"`{name}` has masked values; fill them")
    try:
        given = np.asarray(value)
    except ValueError:
        raise ValueError(f"`{name}` must be {wanted}, but its rows differ in length") from None
    except (TypeError, RuntimeError) as error:
        raise TypeError(f"`{name}` must be {wanted}, but NumPy cannot read it: {error}") from error
    if given.dtype.kind not in kinds and (given.size or given.dtype.kind != "f"):
        if given.ndim == 0:
            raise wrong_type(name, value, wanted)
        raise TypeError(f"`{name}` must be {wanted}, but holds {given.dtype.name}")
    if shapes and not any(_fits(given.shape, shape) for shape in shapes):
        choices = " or ".join(f"[{', '.join(map(str, shape))}]" for shape in shapes)
        raise ValueError(f"`{name}` has the shape {list(given.shape)}, but must have {choices}")
    if given.size > MAX_NUMBERS:
        raise ValueError(f"`{name}` has {given.size} numbers, but the limit is {MAX_NUMBERS}")
    return given


def _fits(given: tuple[int, ...], shape: Shape) -> bool:
    return len(given) == len(shape) and all(isinstance(b, str) or a == b for a, b in zip(given, shape, strict=True))


def _refuse_first(name: str, given: NDArray[Any], is_right: NDArray[np.bool_], wanted: str) -> None:
    if not is_right.all():
        place = np.unravel_index(np.argmin(is_right), given.shape)
        raise ValueError(f"`{name}[{', '.join(map(str, place))}]` is {given[place]}, but must be {wanted}")


def floats(name: str, value: object, *shapes: Shape, low: float = -MAX_MAGNITUDE) -> Floats:
    """A copy that cannot be written to."""
    given = array(name, value, "fiu", *shapes)
    with np.errstate(over="ignore"):
        own = np.array(given, np.float32, order="C")
    _refuse_first(name, given, (own >= low) & (own <= MAX_MAGNITUDE), f"from {low:g} to {MAX_MAGNITUDE:g}")
    own.flags.writeable = False
    return own


def indices(name: str, value: object, length: float, *shapes: Shape, low: int = 0) -> Indices:
    """A copy that cannot be written to, of places among `length` things."""
    given = array(name, value, "iu", *shapes)
    wanted = f"{low} or more" if math.isinf(length) else f"from {low} to {length - 1}"
    _refuse_first(name, given, (given >= low) & (given < length), wanted)
    own = np.array(given, np.int64, order="C")
    own.flags.writeable = False
    return own


def selection(name: str, value: object, length: float) -> Indices:
    """Places among `length` things, given as such or as a mask."""
    given = array(name, sorted(value) if isinstance(value, set | frozenset) else value, "iub")
    if given.dtype.kind == "b":
        return np.flatnonzero(array(name, given, "b", ("count" if math.isinf(length) else int(length),)))
    if given.size == length > 2 and np.isin(given, (0, 1)).all():
        raise TypeError(f"`{name}` looks like a mask, but holds {given.dtype.name}; make it bool")
    return indices(name, np.atleast_1d(given), length, ("count",))
