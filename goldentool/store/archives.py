"""The files in a zip archive, within the limits on input."""

import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, cast

from goldentool.core.errors import BadFile
from goldentool.core.limits import FILE_BYTES, ZIP_EXPANSION
from goldentool.store.lines import first_bytes

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

_STORED, _DEFLATE, _ZSTANDARD = 0, 8, 93
# zipfile unpacks all that it takes in at once, whatever size the entry declares.
_STEP = 4096


def is_archive(path: str) -> bool:
    return first_bytes(path).startswith((b"PK\x03\x04", b"PK\x05\x06"))


@contextmanager
def opened_archive(path: str) -> Iterator["ZipFile"]:
    if sys.version_info >= (3, 14):
        import zipfile

        from compression.zstd import ZstdError
    else:
        from backports.zstd import ZstdError, zipfile

    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
            if size > max(FILE_BYTES, ZIP_EXPANSION * os.path.getsize(path)):
                raise BadFile(path, f"it unzips to more than {ZIP_EXPANSION} times its size")
            yield cast("ZipFile", archive)
    except (zipfile.BadZipFile, ZstdError, zlib.error, EOFError, OSError, NotImplementedError) as error:
        raise BadFile(path, f"cannot be unzipped: {error}") from None
    except UnicodeError:
        raise BadFile(path, "it holds a file or a name that is not UTF-8") from None


def text_of_entry(archive: "ZipFile", entry: "ZipInfo", path: str) -> str:
    if entry.file_size > FILE_BYTES:
        raise BadFile(path, f"{entry.filename} is over {FILE_BYTES >> 20} MiB when unzipped")
    if entry.compress_type not in (_STORED, _DEFLATE, _ZSTANDARD) or entry.flag_bits & 1:
        raise BadFile(path, f"{entry.filename} is encrypted, or zipped with neither Deflate nor Zstandard")
    with archive.open(entry) as stream:
        return b"".join(iter(lambda: stream.read(_STEP), b"")).decode("utf-8-sig")
