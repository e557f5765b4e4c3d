"""Opening users' files, and writing files whole or not at all."""

import logging
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rankagg_graph.errors import InputError
from rankagg_graph.runtime.memory import require_memory

log = logging.getLogger(__name__)

_BYTES_FOR_A_BYTE = 10  # The least that parsing takes: the bytes, their text, and a Python object a cell.


def read_text(path: Path | zipfile.Path) -> str:
    """The text of a file in UTF-8, in UTF-16 with a byte-order mark, or in Windows-1252."""
    from bs4.dammit import UnicodeDammit

    try:
        size = path.stat().st_size if isinstance(path, Path) else path.root.getinfo(path.at).file_size
        require_memory(_BYTES_FOR_A_BYTE * size, f"Reading {path}")
        decoded = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"])
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from error
    text = decoded.unicode_markup or ""
    if "\0" in text:
        raise InputError(f"{path} is not a text file. Save it as UTF-8, or correct its extension.")
    if text and decoded.original_encoding != "utf-8":
        log.info("Read %s as %s.", path, decoded.original_encoding)
    return text


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same name, and move it over `path` if the block succeeds."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".rankagg-") as folder:
            scratch = Path(folder, path.name)
            yield scratch
            scratch.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Choose another path.") from error
