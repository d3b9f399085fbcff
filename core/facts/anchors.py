"""What a fact names in the code, and whether the code still has it. Standard library only.

An anchor is {"kind", "name": as the fact wrote it, "path": where it was when approved}. The kind is "path" or "symbol",
or that of a declaration ("flag", "task" or "constant"), which also has the "value" that the fact agreed with.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.declarations import Named, agrees, declared_values, named_in, telling_word
from compound_memory.core.facts.project_files import NOT_CODE, ProjectFiles
from compound_memory.core.store.paths import inside

Anchor = Mapping[str, str]

MAX_CODE_BYTES = 1 << 20
FEW_SYMBOLS = 20
PROSE = (".md", ".markdown", ".txt", ".rst", ".adoc", ".log", ".jsonl", ".lock", ".svg", ".csv")

_TOKEN = r"`[^`\s]+`|[\w.@/\\-]+(?:\(\))?"
_WORD = rb"[A-Za-z_][A-Za-z0-9_]{2,}"
_DEFINITION = rb"\b(?:class|def|enum|fn|func|function|interface|struct|trait|type)\s+"


class Code:
    """The project's files, as far as anchors need them."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files = ProjectFiles(root)

    def anchors_of(self, texts: Sequence[str]) -> list[list[dict[str, str]]]:
        """For each text, the paths and symbols that it names and that exist now."""
        named = [mentions(text) for text in texts]
        symbols = self._find_symbols({name: plain for _, names in named for name, plain in names.items()})
        return [
            [{"kind": "path", "name": name, "path": found} for name in paths if (found := self.find_path(name))]
            + [{"kind": "symbol", "name": name, "path": symbols[name]} for name in names if name in symbols]
            for paths, names in named
        ]

    def declarations_of(self, texts: Sequence[str]) -> list[list[dict[str, str]] | None]:
        """For each text, the declarations that it agrees with now; None if it could name none."""
        names = [named_in(text) for text in texts]
        files = self._declaring({one for named in names for one in named})
        return [
            [anchor for one in named for anchor in declaration_anchors(text, [one], files[one])] if named else None
            for text, named in zip(texts, names, strict=True)
        ]

    def values_now(self, anchors: Iterable[Anchor]) -> Iterator[tuple[Anchor, list[str]]]:
        """The values of each declaration: in its own file, or failing that wherever it has moved."""
        moved = []
        for anchor in anchors:
            code = self._read(anchor["path"]).decode(errors="replace")
            if values := declared_values(anchor["kind"], anchor["name"], anchor["path"], code):
                yield anchor, values
            else:
                moved.append(anchor)
        files = self._declaring({(anchor["kind"], anchor["name"]) for anchor in moved})
        for anchor in moved:
            named = (anchor["kind"], anchor["name"])
            yield anchor, [value for file in files[named] for value in declared_values(*named, *file)]

    def stands(self, anchor: Anchor) -> bool:
        """Whether it is as it was, where it was. It asks git nothing; if not, only `missing` can tell why."""
        if anchor["kind"] == "path":
            return self.files.is_here(anchor["path"])
        code = self._read(anchor["path"])
        if "value" not in anchor:
            return _mentions_word(code, anchor["name"])
        declared = declared_values(anchor["kind"], anchor["name"], anchor["path"], code.decode(errors="replace"))
        return anchor["value"] in declared

    def missing(self, anchors: Iterable[Anchor]) -> list[Anchor]:
        """The anchors that are gone from the whole project, and not merely moved, or whose value has changed."""
        anchors, changed = [anchor for anchor in anchors if self._can_judge(anchor)], []
        by_name = [anchor for anchor in anchors if "value" not in anchor]
        for anchor, values in self.values_now(anchor for anchor in anchors if "value" in anchor):
            if anchor["kind"] == "constant" and not values:
                by_name.append(anchor)  # It is no literal any more, and may be worked out to the same value.
            elif anchor["value"] not in values and (values or not self._may_be_left_out(anchor["name"])):
                changed.append(anchor)
        moved = [anchor for anchor in by_name if not self._in_place(anchor)]
        found = self._find_symbols({anchor["name"]: False for anchor in moved if anchor["kind"] != "path"})
        return changed + [anchor for anchor in moved if not self._is_elsewhere(anchor, found)]

    def _can_judge(self, anchor: Anchor) -> bool:
        """Whether an anchor can be checked: its file is not left out of this checkout, nor too large to read."""
        file = self.root / anchor["path"]
        if self.files.is_here(anchor["path"]):
            return not file.is_file() or file.stat().st_size <= MAX_CODE_BYTES
        return not self.files.is_left_out(anchor["path"])

    def _is_elsewhere(self, anchor: Anchor, symbols: Collection[str]) -> bool:
        if anchor["kind"] == "path":
            return self.find_path(anchor["name"]) is not None
        return anchor["name"] in symbols or self._may_be_left_out(anchor["name"])

    def _may_be_left_out(self, name: str) -> bool:
        return any(map(is_code, self.files.left_out_holding(name)))

    def _in_place(self, anchor: Anchor) -> bool:
        if anchor["kind"] != "path":
            return _mentions_word(self._read(anchor["path"]), anchor["name"])
        return self.files.exists(anchor["path"])

    @cached_property
    def _by_last_part(self) -> dict[str, list[str]]:
        folders = {name[:at] for name in self.files.names for at, letter in enumerate(name) if letter == "/"}
        table: dict[str, list[str]] = {}
        for name in sorted([*self.files.names, *folders], key=lambda name: (len(name), name)):
            table.setdefault(name.rpartition("/")[2], []).append(name)
        return table

    def paths_ending_in(self, last_part: str) -> list[str]:
        return self._by_last_part.get(last_part, [])

    def absent_symbols(self, names: set[str]) -> set[str]:
        """Those that no code mentions and no file is named after."""
        absent = names - self._find_symbols(dict.fromkeys(names, False)).keys()
        stems = {part.partition(".")[0] for part in self._by_last_part} if absent else set()
        return {name for name in absent - stems - NOT_CODE if not self._may_be_left_out(name)}

    def find_path(self, name: str) -> str | None:
        """The file that a name means: with a folder in it, that place; if bare, any file of that name."""
        matches = self.paths_ending_in(name.rpartition("/")[2])
        return next((path for path in matches if f"/{path}".endswith(f"/{name}") and self.files.exists(path)), None)

    def _find_symbols(self, wanted: dict[str, bool]) -> dict[str, str]:
        """Where each symbol occurs. One that could be a plain word (True) counts only where it is defined."""
        found: dict[str, str] = {}
        if not wanted:
            return found
        for path, code in self._code_with(wanted):
            for name in wanted.keys() & set(map(bytes.decode, re.findall(_WORD, code))) - found.keys():
                if not wanted[name] or defines(code, name):
                    found[name] = path
            if len(found) == len(wanted):
                break
        return found

    def _declaring(self, wanted: set[Named]) -> dict[Named, list[tuple[str, str]]]:
        """The path and text of each file that declares each name."""
        found: dict[Named, list[tuple[str, str]]] = {named: [] for named in wanted}
        by_word: dict[bytes, list[Named]] = {}
        for named in wanted:
            by_word.setdefault(telling_word(named[1]).encode(), []).append(named)
        # Only a flag may be spelt otherwise where it is declared.
        sought = {telling_word(name) if kind == "flag" else name for kind, name in wanted}
        for path, data in self._code_with(sought) if wanted else ():
            code = data.decode(errors="replace")
            for word in by_word.keys() & set(re.findall(rb"[A-Za-z0-9]+", data)):
                for named in by_word[word]:
                    if declared_values(*named, path, code):
                        found[named].append((path, code))
        return found

    def _code_with(self, texts: Collection[str]) -> Iterator[tuple[str, bytes]]:
        """The files of code that hold one of the texts, and perhaps others."""
        files = self.files.holding(texts) if len(texts) <= FEW_SYMBOLS else None
        for path in filter(is_code, self.files.names if files is None else files):
            yield path, self._read(path)

    def _read(self, locator: str) -> bytes:
        try:
            path = inside(self.root, locator)
            code = path.read_bytes() if path.is_file() and path.stat().st_size <= MAX_CODE_BYTES else b""
        except (CompoundMemoryError, OSError):
            return b""
        return b"" if b"\0" in code else code


def declaration_anchors(text: str, names: Iterable[Named], files: Sequence[tuple[str, str]]) -> list[dict[str, str]]:
    """For each name, its values that the text agrees with, in the first of these files to have any."""
    anchors = []
    for kind, name in names:
        for path, code in files:
            declared = declared_values(kind, name, path, code)
            if values := [value for value in declared if agrees(text, kind, name, value)]:
                anchors += [{"kind": kind, "name": name, "path": path, "value": value} for value in values]
                break
    return anchors


def missing_anchors(root: Path, anchors: Iterable[Anchor]) -> list[Anchor]:
    return Code(root).missing(anchors)


def once_each(anchors: Sequence[Anchor]) -> list[Anchor]:
    """Drop each constant that is also there as a symbol, so that a dismissal of the symbol still holds."""
    symbols = {anchor["name"] for anchor in anchors if anchor["kind"] == "symbol"}
    return [anchor for anchor in anchors if anchor["kind"] != "constant" or anchor["name"] not in symbols]


def is_code(path: str) -> bool:
    return not path.lower().endswith(PROSE) and NOT_CODE.isdisjoint(path.split("/"))


def mentions(text: str) -> tuple[list[str], dict[str, bool]]:
    """What looks like a path, and what looks like a symbol, with whether that could be a plain word."""
    paths: list[str] = []
    symbols: dict[str, bool] = {}
    for token in re.findall(_TOKEN, text):
        marked = token.startswith("`") or token.endswith("()")
        word = re.sub(r"(:\d+(-\d+)?|\(.*\))$", "", token.strip("`").rstrip(".")).replace("\\", "/").removeprefix("./")
        if "/" in word or re.search(r"\.[A-Za-z]\w{0,7}$", word) or token.startswith("`"):
            paths.append(word.strip("/"))
        name = re.split(r"\.|::", word)[-1]
        if "/" in word or not re.fullmatch(_WORD.decode(), name):
            continue
        if "_" in name.strip("_") or re.match(r"[a-z]{2,}[A-Z][a-z]", name):
            symbols[name] = False
        elif re.search(r"[a-z][A-Z]", name):
            symbols[name] = not marked
        elif marked:
            symbols[name] = True
    return list(dict.fromkeys(filter(None, paths))), symbols


def defines(code: bytes, name: str) -> bool:
    return re.search(_DEFINITION + name.encode() + rb"\b", code) is not None


def _mentions_word(code: bytes, name: str) -> bool:
    return re.search(rb"\b" + re.escape(name.encode()) + rb"\b", code) is not None
