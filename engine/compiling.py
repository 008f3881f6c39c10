"""How kernels are compiled. Importing this loads numba, which takes longer than a small job."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Serial and without the GIL: callers use ordinary threads, not numba's threading layers.

    Kernels that call each other stay in one file, or numba's cache would miss an edit.
    """
    dispatcher = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder is writable: compile in each process instead
        dispatcher.enable_caching()
    return cast(Function, dispatcher)
