"""Load the numerical libraries where memory may be short. Left to themselves, they then abort or wait for ever."""

from __future__ import annotations

import mmap
import os
import sys
from importlib import import_module

LIBRARIES_MB = 450
"""The address space that NumPy, SciPy and Arrow need to start on one thread."""
# Otherwise each thread of OpenBLAS, and Arrow's own allocator, reserve far more than they use.
_FRUGAL = {"OPENBLAS_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system"}


def load_numerical_libraries() -> None:
    """Under a limit such as `ulimit -v`, start them before a table has taken the room. Raises MemoryError."""
    if sys.platform == "win32":
        return
    import resource

    if all(
        resource.getrlimit(kind)[0] == resource.RLIM_INFINITY for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)
    ):
        return
    try:
        mmap.mmap(-1, LIBRARIES_MB << 20, flags=mmap.MAP_PRIVATE).close()
    except OSError:
        raise MemoryError from None
    added = _FRUGAL.keys() - os.environ.keys()
    os.environ.update({name: _FRUGAL[name] for name in added})
    try:
        square = import_module("numpy").eye(300)
        # OpenBLAS takes its buffer at the first product. NumPy and SciPy each have their own copy of it.
        import_module("scipy.linalg.blas").dgemm(1, square @ square, square)
        import_module("scipy.optimize")
        import_module("pyarrow.compute")
        import_module("pyarrow.csv").read_csv(import_module("pyarrow").py_buffer(b"a\n1\n"))
    finally:
        for name in added:
            del os.environ[name]
