"""Opening a file as a stream of UTF-8, however it was compressed or saved."""

import codecs
import io
import json
import re
import zipfile
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import zstandard

from compound_memory.core.evidence.transcripts.transcript import MIB, expansion_limit, too_large, unreadable
from compound_memory.core.store import packing
from compound_memory.core.store.places import ORIGIN_MARK

SQLITE_MAGIC = b"SQLite format 3\0"

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_ZIP_MAGIC = b"PK\x03\x04"
_EXPORT_MEMBER = re.compile(r"(?:^|/)conversations(?:[-_ ]?\d+)?\.json$", re.IGNORECASE)
_BLOCK = MIB // 4
_SNIFFED = 4096
_DAMAGE = (OSError, EOFError, zipfile.BadZipFile, zlib.error, zstandard.ZstdError)


class _Blocks(io.RawIOBase):
    """A file over an iterator of blocks."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = filter(None, blocks)
        self._rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        self._rest = self._rest or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size] = self._rest[:size]
        self._rest = self._rest[size:]
        return size


def _buffered(blocks: Iterator[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_Blocks(blocks), _BLOCK)


def _check_expansion(size: int, limit: int) -> None:
    if size > limit:
        raise too_large("The expanded file", limit, "If you trust it, unpack it and sync the result.")


def _expanded(stream: IO[bytes], limit: int) -> Iterator[bytes]:
    size = 0
    while block := stream.read(_BLOCK):
        size += len(block)
        _check_expansion(size, limit)
        yield block


def _transcoded(stream: IO[bytes], encoding: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(encoding)("replace")
    while block := stream.read(_BLOCK):
        yield decoder.decode(block).encode()


def _as_utf8(stream: io.BufferedReader) -> io.BufferedReader:
    encoding = json.detect_encoding(stream.peek(4)[:4])  # Every format opens with ASCII, as JSON does.
    if not encoding.startswith("utf-8"):
        stream = _buffered(_transcoded(stream, encoding))
    start = stream.peek(_SNIFFED)
    if b"\n" not in start and b"\r" in start.rstrip(b"\r"):
        original = stream
        stream = _buffered(block.replace(b"\r", b"\n") for block in iter(lambda: original.read(_BLOCK), b""))
    return stream


def _export_members(file: IO[bytes], limit: int) -> Iterator[io.BufferedReader]:
    try:
        with zipfile.ZipFile(file) as archive:
            members = [member for member in archive.infolist() if _EXPORT_MEMBER.search(member.filename)]
            _check_expansion(sum(member.file_size for member in members), limit)
            for member in sorted(members, key=lambda member: (len(member.filename), member.filename)):
                # Other methods expand a whole block at once, whatever size the archive declares.
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or member.flag_bits & 1:
                    raise unreadable("the zip is encrypted or compressed in an unusual way")
                with archive.open(member) as stream:
                    yield _as_utf8(_buffered(_expanded(stream, limit)))
    except (ValueError, NotImplementedError, OverflowError) as error:
        raise unreadable("the zip is damaged") from error


def _streams(path: Path) -> Generator[io.BufferedReader, None, None]:
    if not path.is_file():  # Opening a pipe would wait for ever.
        raise unreadable("it is missing or is not a regular file")
    with open(path, "rb", buffering=_BLOCK) as file:
        assert isinstance(file, io.BufferedReader)
        magic = file.peek(4)[:4]
        limit = expansion_limit(path.stat().st_size)
        if magic == _ZIP_MAGIC:
            yield from _export_members(file, limit)
        elif magic == _ZSTD_MAGIC and (path.parent.parent / ORIGIN_MARK).exists() and packing.is_packed(path):
            yield _as_utf8(_buffered(packing.original(path)))  # Our own copy, which may well have shrunk that much.
        elif magic == _ZSTD_MAGIC:
            _check_expansion(zstandard.frame_content_size(file.peek(_SNIFFED)), limit)
            with zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True) as stream:
                yield _as_utf8(_buffered(_expanded(stream, limit)))
        else:
            yield _as_utf8(file)


@contextmanager
def opened(path: Path) -> Iterator[Iterator[io.BufferedReader]]:
    """The file's one stream or, for an export's zip, one for each of its conversation files."""
    streams = _streams(path)
    try:
        yield streams
    except _DAMAGE as error:
        raise unreadable(getattr(error, "strerror", None) or "the compressed data is damaged") from error
    finally:
        streams.close()


def skip(stream: io.BufferedReader, count: int) -> None:
    if stream.seekable():
        stream.seek(count)
        return
    while count > 0 and (block := stream.read(min(count, _BLOCK))):
        count -= len(block)


def is_plain(path: Path) -> bool:
    """Whether the file is uncompressed text whose lines end in the single byte of a newline."""
    with opened(path) as streams:
        return any(stream.seekable() for stream in streams)


def is_database(path: Path) -> bool:
    with path.open("rb") as stream:
        return stream.read(len(SQLITE_MAGIC)) == SQLITE_MAGIC
