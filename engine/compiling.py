"""How kernels are compiled. Importing this loads numba, which takes longer than a small job."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Serial and without the GIL: callers use ordinary threads, not numba's threading layers.

    numba's cache watches only a kernel's own file: touch that after an edit to what it imports.
    """
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder is writable: compile in each process instead
        dispatcher.enable_caching()
    return cast(Function, dispatcher)


def step(function: Function) -> Function:
    """A part of a kernel. It allocates nothing, so it need not count references to its arrays."""
    compiled: Callable[..., Any] = register_jitable(
        _nrt=False, forceinline=True, error_model="numpy"
    )
    return cast(Function, compiled(function))
