"""Names for the array types in signatures."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
"""Numbers: whole while they are plain counts, real once weighted."""
Mask: TypeAlias = NDArray[np.bool_]
Column: TypeAlias = Any
"""A list, array or Series with one value for each row."""
