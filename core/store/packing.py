"""Private raw copies, compressed. `zstd -dc < COPY` gives the original bytes.

A packed copy keeps its name. It is an empty zstd frame, and then for each piece of the original a skippable frame with
the two sizes, and the piece's own frame. So it can be extended, and a torn end can be told from the rest.
"""

import hashlib
import os
import struct
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

import zstandard

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.digests import CHUNK, PREFIX, read_chunks
from compound_memory.core.store.files import flush_folders, replace_file

LEVEL = 1
LEAST_BYTES = 4096  # A smaller file takes one block of the disk either way.
SAMPLE_BYTES = 64 << 10
# Each sync of a growing transcript adds a piece, and small pieces compress badly.
SPARE_PIECES = 8

_EMPTY_FRAME = b"\x28\xb5\x2f\xfd\x20\x00\x01\x00\x00"
_TAG = struct.pack("<II4s", 0x184D2A50, 12, b"cmz1")
_SIZES = struct.Struct("<II")
# Readers open these as files, or they are compressed already.
_KEPT_AS_THEY_ARE = (b"SQLite format 3\0", b"PK\x03\x04", zstandard.FRAME_HEADER)


class _Piece(NamedTuple):
    start: int  # of its frame in the file
    end: int
    reaches: int  # how much of the original it completes


def is_packed(path: Path) -> bool:
    with path.open("rb") as stream:
        return _is_packed(stream)


def is_worth_packing(start: bytes) -> bool:
    """Whether a sample of it shrinks enough to pay for unpacking."""
    sample = start[:SAMPLE_BYTES]
    if len(sample) < LEAST_BYTES or sample.startswith(_KEPT_AS_THEY_ARE):
        return False
    return len(zstandard.compress(sample, LEVEL)) < 0.85 * len(sample)


def packed(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """What to store for these bytes, which is themselves where packing gains nothing."""
    whole = _evened(chunks)
    first = next(whole, b"")
    if is_worth_packing(first):
        return chain([_EMPTY_FRAME], _frames(chain([first], whole)))
    return chain([first], whole)


def original(path: Path, length: int | None = None) -> Iterator[bytes]:
    """The bytes that a copy was made from, or the first `length` of them."""
    with path.open("rb") as stream:
        left = 1 << 62 if length is None else length
        for chunk in _unpacked(stream) if _is_packed(stream) else iter(lambda: stream.read(CHUNK), b""):
            yield chunk[:left]
            if (left := left - len(chunk)) <= 0:
                return


def original_length(path: Path) -> int:
    with path.open("rb") as stream:
        return max((0, *(piece.reaches for piece in _pieces(stream)))) if _is_packed(stream) else path.stat().st_size


def original_digest(path: Path, length: int | None = None) -> str | None:
    """The digest of the bytes that a copy was made from; None if the copy is damaged."""
    hasher = hashlib.sha256()
    try:
        for chunk in original(path, length):
            hasher.update(chunk)
    except zstandard.ZstdError:
        return None
    return PREFIX + hasher.hexdigest()


def extend(path: Path, kept: int, source: Path, length: int) -> None:
    """Add the source's bytes from `kept` to `length`. What the copy has past `kept` is left by an interrupted sync."""
    with path.open("r+b") as stream:
        has_pieces = _is_packed(stream)
        end = {piece.reaches: piece.end for piece in _pieces(stream)}.get(kept) if has_pieces else kept
        # Even should the new bytes not compress, the copy stays shorter than its original.
        if end is not None and (not has_pieces or end + 64 * ((length - kept) // CHUNK + 1) < kept):
            more = read_chunks(source, kept, length)
            stream.truncate(end)
            stream.seek(end)
            stream.writelines(_frames(more) if has_pieces else more)
            stream.flush()
            os.fsync(stream.fileno())
            return
    replace_file(path, packed(read_chunks(source, 0, length)))
    flush_folders([path])


def could_shrink(path: Path, length: int) -> bool:
    with path.open("rb") as stream:
        if _is_packed(stream):
            return len(_pieces(stream)) > SPARE_PIECES + 8 * length // CHUNK
        return is_worth_packing(stream.read(min(length, SAMPLE_BYTES)))


def repack(path: Path, length: int, wanted: str) -> bool:
    """Compress a copy in one atomic rename. False, with nothing changed, if it lacks the `wanted` digest."""

    def checked() -> Iterator[bytes]:
        hasher = hashlib.sha256()
        for chunk in original(path, length):
            hasher.update(chunk)
            yield chunk
        if PREFIX + hasher.hexdigest() != wanted:
            raise CompoundMemoryError("WRONG_DIGEST", f"{path.name} is not what was preserved.")

    try:
        replace_file(path, packed(checked()))
    except (CompoundMemoryError, zstandard.ZstdError):
        return False
    flush_folders([path])
    return True


def _is_packed(stream: IO[bytes]) -> bool:
    start = stream.read(len(_EMPTY_FRAME + _TAG))
    stream.seek(0)
    return start == _EMPTY_FRAME + _TAG


def _evened(chunks: Iterable[bytes]) -> Iterator[bytes]:
    waiting = b""
    for chunk in chunks:
        waiting += chunk
        whole = len(waiting) - len(waiting) % CHUNK
        yield from (waiting[start : start + CHUNK] for start in range(0, whole, CHUNK))
        waiting = waiting[whole:]
    if waiting:
        yield waiting


def _frames(chunks: Iterable[bytes]) -> Iterator[bytes]:
    compressor = zstandard.ZstdCompressor(LEVEL, write_checksum=True)
    for chunk in chunks:
        frame = compressor.compress(chunk)
        yield _TAG + _SIZES.pack(len(chunk), len(frame)) + frame


def _pieces(stream: IO[bytes]) -> list[_Piece]:
    """Where each compressed piece lies in the file, less a last one that was cut short."""
    pieces, at, reaches, size = [], len(_EMPTY_FRAME), 0, os.fstat(stream.fileno()).st_size
    while (start := at + len(_TAG) + _SIZES.size) <= size:
        stream.seek(at)
        is_tagged = stream.read(len(_TAG)) == _TAG
        unpacked, stored = _SIZES.unpack(stream.read(_SIZES.size))
        if not is_tagged or (at := start + stored) > size:
            break
        pieces.append(_Piece(start, at, reaches := reaches + unpacked))
    return pieces


def _unpacked(stream: IO[bytes]) -> Iterator[bytes]:
    decompressor = zstandard.ZstdDecompressor()
    for piece in _pieces(stream):
        stream.seek(piece.start)
        if not 0 < zstandard.frame_content_size(frame := stream.read(piece.end - piece.start)) <= CHUNK:
            raise zstandard.ZstdError("a piece has an impossible size")
        yield decompressor.decompress(frame)
