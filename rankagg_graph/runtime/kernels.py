"""The one way in which Numba kernels are declared."""

import functools
import hashlib
import inspect
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core import event

from rankagg_graph.runtime.folders import cache_folder

P = ParamSpec("P")
R = TypeVar("R")

log = logging.getLogger(__name__)


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile on first call, release the GIL, and cache in the user's cache folder.

    Steps that kernels of several files share belong in a private module beside them: see `_edition`.
    """
    return _compiled(function)


def lean_kernel(function: Callable[P, R]) -> Callable[P, R]:
    """A kernel that allocates nothing, and so need not count references to arrays in its loops."""
    return _compiled(function, _nrt=False)


def inline(function: Callable[P, R]) -> Callable[P, R]:
    """A step of a kernel, pasted into its callers so that a hot loop pays for no call."""
    return cast("Callable[P, R]", numba.njit(function, inline="always", error_model="numpy"))


def _compiled(function: Callable[P, R], **options: bool) -> Callable[P, R]:
    _announce_compiling()
    chosen, edition = numba.config.CACHE_DIR, _edition(Path(inspect.getfile(function)).parent)
    # Numba reads this setting when it decorates, so other packages' kernels are unaffected.
    numba.config.CACHE_DIR = chosen or str(cache_folder() / "kernels" / edition)
    try:
        compiled = numba.njit(function, cache=True, nogil=True, error_model="numpy", **options)
    finally:
        numba.config.CACHE_DIR = chosen
    return cast("Callable[P, R]", compiled)


@functools.cache
def _edition(package: Path) -> str:
    """Numba looks for changes in a kernel's own file alone, and would run old code after an upgrade."""
    sources = [Path(__file__), *sorted(package.glob("_*.py"))]
    return hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:16]


class _CompileNotice(event.Listener):  # type: ignore[misc]
    said = False

    def on_start(self, compiling: Any) -> None:
        module = compiling.data["dispatcher"].py_func.__module__ or ""
        if module.startswith("rankagg_graph") and not self.said:
            self.said = True
            log.warning("Compiling kernels for this processor. This happens once.")

    def on_end(self, compiling: Any) -> None:
        pass


@functools.cache
def _announce_compiling() -> None:
    event.register("numba:compile", _CompileNotice())
