"""SciPy's LAPACK routines for a lower triangle, called so that other threads can run meanwhile.

`scipy.linalg.lapack` holds the interpreter's lock, which would leave a cross-validation with one core.
"""

import ctypes
from functools import cache
from typing import Any, Literal

import numpy as np
from scipy.linalg import cython_lapack

from foldbook.core.arrays import Floats


@cache
def _routine(name: str, arguments: int) -> Any:
    capsule = vars(cython_lapack)["__pyx_capi__"][name]
    label = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", ctypes.pythonapi))(capsule)
    address = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    pointer = address(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, label)
    return ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * arguments)(pointer)


def in_place(name: Literal["dpotrf", "dpotri", "dtrtri"], matrix: Floats) -> bool:
    """Whether it worked. `matrix` is square and in Fortran order; the part above its diagonal is left as it is."""
    assert matrix.flags.f_contiguous and matrix.flags.writeable and matrix.dtype == np.float64
    size, failed = ctypes.byref(ctypes.c_int(len(matrix))), ctypes.c_int()
    arguments = [b"L", *[b"N"] * (name == "dtrtri"), size, matrix.ctypes.data, size, ctypes.byref(failed)]
    _routine(name, len(arguments))(*arguments)
    return not failed.value
