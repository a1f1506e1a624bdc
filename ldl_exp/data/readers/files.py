"""Opening the files that settings name."""

import io
import lzma
import re
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import webencodings
from isal.igzip_lib import IsalError
from xopen import xopen

from ldl_exp.data.readers.foreign_formats import refuse_foreign_format, refuse_placeholder
from ldl_exp.errors import InputError, listing

ENCODING = "utf-8-sig"  # UTF-8, or whatever a byte-order mark says
MIB = 2**20
EMPTY_CELL_BYTES = 8  # one pointer
R_SUFFIXES = (".rds", ".rda", ".rdata")

_PACKED = (".zip", ".gz", ".xz", ".bz2")
_GROWTH = 100  # how many times its size an archive may unpack to; real tables stay far below
_ALWAYS_ALLOWED, _MOST_UNPACKED, _MOST_UNPACKED_LINES = 32 * MIB, 512 * MIB, 3_000_000
_DAMAGE: tuple[Any, ...] = (EOFError, OSError, BadZipFile, lzma.LZMAError, zlib.error, IsalError)
# zipfile raises RuntimeError for a password or an unknown method, and ValueError for a broken name.
_UNOPENED: tuple[Any, ...] = (*_DAMAGE, RuntimeError, ValueError)


def existing(path: str | Path | None, key: str, or_folder: bool = False) -> Path:
    """The file that the setting `key` names."""
    if path is None:
        raise InputError(f"{key} is not set. Add {key}=path/to/your/file.")
    file = Path(path).expanduser()
    if file.is_dir():
        if or_folder:
            return file
        packages = (
            " For a whole dataset, use dataset=paralex, dataset=cldf or dataset=conllu."
            if key == "dataset.path"
            else ""
        )
        raise InputError(f"{file.absolute()} is a folder. Name a file in {key}.{packages}")
    if not file.is_file():
        raise InputError(f"There is no file {file.absolute()}. Check {key}.")
    return file


def content_suffix(path: Path) -> str:
    """.csv for words.csv and for words.csv.gz."""
    return (Path(path.stem) if path.suffix.lower() in _PACKED else path).suffix.lower()


def too_large(path: Path) -> InputError:
    return InputError(f"{path.name} unpacks to too much to be read as it is. Unpack it, and keep the rows you need.")


def unpacked_limit(path: Path, always_allowed: int = _ALWAYS_ALLOWED) -> int:
    return max(always_allowed, _GROWTH * path.stat().st_size)


def check_archive_size(archive: ZipFile, path: Path) -> None:
    """Refuse a workbook or .npz whose members exceed the limit when decompressed."""
    if sum(member.file_size for member in archive.infolist()) > unpacked_limit(path):
        raise too_large(path)


def check_expanded_size(character_count: float, path: Path) -> None:
    """Refuse a file whose table would hold `character_count` characters, because it repeats values in many rows."""
    if character_count > max(_MOST_UNPACKED // 4, _GROWTH * path.stat().st_size):
        raise InputError(f"{path.name} expands to too large a table. Keep the rows you need, or shorten its values.")


class _Bounded(io.RawIOBase):
    """A stream that fails once it has given `limit` bytes."""

    def __init__(self, stream: Any, limit: int, path: Path) -> None:
        self._stream, self._left, self._path = stream, limit, path

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._stream.readinto(buffer)
        self._left -= count
        if self._left < 0:
            raise too_large(self._path)
        return count


def _only_member(archive: ZipFile, name: str) -> str:
    members = [member for member in archive.namelist() if not re.search(r"/$|(^|/)(__MACOSX/|\.)", member)]
    if len(members) != 1:
        raise InputError(f"{name} holds {len(members)} files ({listing(members, 5)}). Unpack it, and name one.")
    return members[0]


@contextmanager
def unpacked(path: Path, limit: int) -> Iterator[io.BufferedReader]:
    """The bytes of a file, or of the one file in a .zip, .gz, .xz or .bz2. More than `limit` of them are refused."""
    refuse_placeholder(path)
    with ExitStack() as stack:
        damage = _UNOPENED
        try:
            if path.suffix.lower() == ".zip":
                archive = stack.enter_context(ZipFile(path))
                stream: Any = archive.open(_only_member(archive, path.name))
            else:
                stream = xopen(path, "rb", threads=0)
            damage = _DAMAGE
            yield io.BufferedReader(_Bounded(stack.enter_context(stream), limit, path), 4 * MIB)
        except InputError, PermissionError:
            raise
        except damage as error:
            raise InputError(f"{path.name} cannot be read to its end ({error}). Download or save it again.") from None


def read_bytes(path: Path) -> bytes:
    size = path.stat().st_size
    with unpacked(path, max(size, min(unpacked_limit(path), _MOST_UNPACKED))) as stream:
        content = b"".join(iter(lambda: stream.read(4 * MIB), b""))
    if len(content) > size and max(content.count(b"\n"), content.count(b"\r")) > _MOST_UNPACKED_LINES:
        raise too_large(path)
    return content


def _decode_text(content: bytes, encoding: str, errors: str) -> str:
    try:
        text = (
            webencodings.decode(content, "utf-8", errors)[0]
            if encoding == ENCODING
            else content.decode(encoding, errors)
        )
    except LookupError:
        raise InputError(f"dataset.encoding={encoding} is unknown. Try utf-8, utf-16 or cp1252.") from None
    return unicodedata.normalize("NFC", re.sub(r"\r(\r?\n)?", "\n", text) if "\r" in text else text)


def make_binary_file_error(name: str) -> InputError:
    return InputError(
        f"{name} holds zero bytes, so it is a binary file of an unknown format. Export it as CSV or, if it is UTF-16 "
        "text, set dataset.encoding=utf-16."
    )


def read_text(path: Path, encoding: str = ENCODING) -> str:
    """The file's text with composed accents, and LF for every kind of line end."""
    content = read_bytes(path)
    refuse_foreign_format(content, path.name)
    try:
        text = _decode_text(content, encoding, "strict")
    except UnicodeDecodeError as error:
        if b"\0" in content and not error.encoding.startswith("utf-16"):
            raise make_binary_file_error(path.name) from None
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{path.name}, line {line}: this is not {error.encoding} text. Save it as UTF-8 (in Excel: CSV UTF-8), or "
            "for a table set dataset.encoding, to utf-16 or cp1252."
        ) from None
    if "\0" in text:
        raise make_binary_file_error(path.name)
    return text


def read_first_lines(path: Path, encoding: str = ENCODING) -> list[str]:
    """Return the non-empty lines of the first MiB, to identify the format of a file of any size."""
    with unpacked(path, unpacked_limit(path)) as stream:
        return list(filter(str.strip, _decode_text(stream.read(MIB), encoding, "replace").split("\n")))


def read_lines(path: Path, encoding: str = ENCODING) -> list[tuple[int, str]]:
    """The lines that hold anything, each with its number."""
    return [(i, line) for i, line in enumerate(read_text(path, encoding).split("\n"), 1) if line and not line.isspace()]
