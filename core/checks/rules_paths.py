"""Notes about paths that the project's own rules files name and that do not exist."""

import difflib
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from compound_memory.core.checks.finding import Finding
from compound_memory.core.documents.generated_blocks import generated_blocks
from compound_memory.core.documents.published import block_spans
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.rules_search import is_own_rules_file
from compound_memory.core.facts.missing_names import Checkout, WrittenPath, checkout_of, written_paths
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import decode

_FENCED = re.compile(r"^[ \t]*+(```|~~~).*?(?:^[ \t]*+\1|\Z)", re.MULTILINE | re.DOTALL)


def missing_paths(snapshot: Snapshot) -> Iterator[Finding]:
    checkout = checkout_of(snapshot)
    lines: dict[tuple[str, str], int] = {}
    for file in filter(is_own_rules_file, checkout.code.files.names):
        with suppress(CompoundMemoryError):  # A link's target is read under its own name.
            text = decode(snapshot.read(file) or b"")
            for path in _meant_paths(checkout, text):
                lines.setdefault((file, path.name), text.count("\n", 0, path.start) + 1)
    beside = {(file, name): posixpath.join(posixpath.dirname(file), name) for file, name in lines}
    absent = checkout.absent({*beside.values(), *(name for _, name in lines)})
    missing = [(file, name) for (file, name), near in beside.items() if name in absent and near in absent]
    renamed = checkout.renamed({name for _, name in missing})
    for file, name in missing:
        detail = f"It names {name}, which does not exist."
        if nearest := renamed.get(name) or _nearest(checkout, name):
            detail += f" The nearest that does is {nearest}."
        yield Finding("missing-path", "note", (file,), detail, inputs=name, line=lines[file, name], paths=(name,))


def _meant_paths(checkout: Checkout, text: str) -> Iterator[WrittenPath]:
    """The paths that are surely this project's, and no example, branch or file that a program makes elsewhere."""
    generated = [*block_spans(text), *((block.start, block.end) for block in generated_blocks(text))]
    fenced = [block.span() for block in _FENCED.finditer(text)]
    for path in written_paths(text):
        folder, top = posixpath.dirname(path.name), path.name.partition("/")[0]
        if not folder or "path/to" in path.name or any(start <= path.start < end for start, end in generated):
            continue
        is_file = checkout.has_kind_of(path.name)
        if any(start <= path.start < end for start, end in fenced):
            is_meant = is_file and checkout.code.files.is_here(top)
        else:
            is_meant = is_file or (path.is_marked and checkout.code.find_path(folder) is not None)
        if is_meant:
            yield path


def _nearest(checkout: Checkout, name: str) -> str | None:
    """The most alike of the paths with the same last part, else of its folder's files, else a folder above it."""
    code, (folder, last) = checkout.code, posixpath.split(name)
    if same := difflib.get_close_matches(name, code.paths_ending_in(last), 1, 0):
        return same[0]
    while folder and not code.find_path(folder):
        folder = posixpath.dirname(folder)
    top = f"{code.find_path(folder)}/" if folder else ""
    beside = {path.removeprefix(top).partition("/")[0] for path in code.files.names if path.startswith(top)}
    alike = difflib.get_close_matches(last, beside, 1, 0.7)
    return top + alike[0] if alike else top or None
