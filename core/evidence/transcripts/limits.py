"""How much a transcript may hold. Each limit is well above what the tools write."""

from compound_memory.core.errors import CompoundMemoryError

MIB = 1024 * 1024

HEAD_BYTES = MIB
"""Detection looks no further into a file."""
MAX_LINE_BYTES = 64 * MIB
"""A longer line is counted as bad and skipped without being loaded."""
MAX_DOCUMENT_BYTES = 256 * MIB
"""For one JSON document, one conversation of an export, or one Markdown transcript."""
MAX_NESTING = 200
"""JSON this deep is always read. Where Python's parser gives up, a line is bad and a document is refused."""
MAX_UNREADABLE_RUN = 100_000
"""So many bad or blank lines in a row mean that the file is no log."""
MAX_EXPANSION_RATIO = 200
FREE_EXPANSION_BYTES = 128 * MIB
"""A zip or zstd file may always expand to this, whatever the ratio."""
MAX_EXPANDED_BYTES = 8192 * MIB


def expansion_limit(compressed_bytes: int) -> int:
    return min(max(compressed_bytes * MAX_EXPANSION_RATIO, FREE_EXPANSION_BYTES), MAX_EXPANDED_BYTES)


def too_large(
    what: str, limit: int, advice: str = "Split it into smaller files and sync those."
) -> CompoundMemoryError:
    return CompoundMemoryError("TRANSCRIPT_TOO_LARGE", f"{what} is over the limit of {limit // MIB} MiB. {advice}")


def unreadable(cause: object) -> CompoundMemoryError:
    return CompoundMemoryError(
        "TRANSCRIPT_UNREADABLE",
        f"The transcript cannot be read: {cause}. If it is still being written, sync again later; "
        "otherwise export or copy it afresh.",
    )
