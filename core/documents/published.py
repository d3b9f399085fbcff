"""The block that `publish` keeps in a Markdown file: finding it, and reading its lines. Hooks can afford this module.

A line is known by its words alone, so a formatter may rewrap it or change its bullet.
"""

import re

BEGIN = "<!-- compound-memory:begin -->"
END = "<!-- compound-memory:end -->"
LINKED_FILE = "AGENTS.reference.md"  # holds what is over the budget, in a block of its own; no agent loads it unasked
FILES = "See"  # opens the line in which a topic names its paths

# A marker in a code fence is an example.
_FENCED = r"(?ms)^[ \t]*+(```|~~~).*?^[ \t]*+\1"
_BLOCK = rf"{_FENCED}|(?P<block>(?:^|(?<=\A\ufeff))[ \t]*+{BEGIN}(?:[^\n]*+\n)+?[ \t]*+{END})"
_CODE_SPAN = r"(?<!`)(?P<ticks>`++).+?(?<!`)(?P=ticks)(?!`)"
_PUNCTUATION = r"[!-/:-@\[-`{-~]"
_BULLET = r"([ \t]*)(?:[-*+]|\d{1,9}[.)])(?:[ \t]+|$)"
_LABEL = r"(\*\*|__)((?:When|Before|In) .*?):\1(?: |$)"
_MARKUP = rf"{_CODE_SPAN}|(?P<mark>`|\\(?={_PUNCTUATION})|(?<!\w)@|<(?=[A-Za-z/?])|&(?=[lg]t;))|<(?=!)|(?<=--)>"
_OPENS_BLOCK = rf"\d{{1,9}}(?=[.)](?: |$))|(?=[#>|\[]|[-*+](?: |$)|[-*_ ]+$|~~~|{_LABEL})"
_ENTITIES = {"<": "&lt;", ">": "&gt;"}


class Part:
    """A stretch of a block, as it is written there.

    `kind` is "heading", "rule", "lead" (a label with rules nested below it), "files", "blank" or "other".
    `place` stands for a rule's scope, where its heading and label do not show all of that.
    """

    __slots__ = ("heading", "is_nested", "kind", "label", "place", "words", "written")

    def __init__(
        self, kind: str, written: str, heading: str = "", label: str = "", words: str = "", place: str = ""
    ) -> None:
        self.kind = kind
        self.written = written
        self.heading = heading
        self.label = label
        self.words = words
        self.place = place
        self.is_nested = False


def block_spans(text: str) -> list[tuple[int, int]]:
    """Where each block starts and ends, with its markers. A file has one, unless someone copied it."""
    return [found.span() for found in re.finditer(_BLOCK, text) if found["block"]] if BEGIN in text else []


def has_marker(text: str) -> bool:
    return bool(re.search(rf"(?m)^[ \t]*+(?:{BEGIN}|{END})", re.sub(_FENCED, "", text)))


def without_block(text: str) -> str:
    """The text as it was before it was given a block."""
    for start, end in reversed(block_spans(text)):
        before, after = text[:start], text[end:]
        if after:
            text = re.sub(r"(?:\A|(?<=\n))\r?\n\Z", "", before) + re.sub(r"\A\r?\n", "", after)
        else:
            text = re.sub(r"(?:\r?\n){1,2}\Z", "", before)
    return text


def block_emptied(text: str) -> str:
    """The text with empty lines for its block, so that the others keep their numbers."""
    for start, end in reversed(block_spans(text)):
        text = text[:start] + "\n" * text.count("\n", start, end) + text[end:]
    return text


def published_keys(text: str) -> set[str]:
    """The `line_key` of each rule in a file's block."""
    bodies = (body_of(text[start:end]) for start, end in block_spans(text))
    return {line_key(part.words) for body in bodies for part in parts_of(body) if part.kind == "rule"}


def line_key(words: str) -> str:
    """What a claim shares with its line, whichever marks of emphasis a formatter prefers."""
    return " ".join(words.split()).replace("*", "_")


def body_of(block: str) -> str:
    """The lines between the markers."""
    return block[block.index("\n") + 1 : block.rindex("\n") + 1]


def parts_of(body: str) -> list[Part]:
    """Their `written` texts, joined, are the body."""
    parts: list[Part] = []
    heading = lead = ""
    margin = len(body)  # of the section's outer list
    for kind, written in _stretches(body):
        words, label, is_nested = " ".join(written.split()), "", False
        if kind == "heading":
            heading, lead, margin = words.strip("# "), "", len(body)
        elif kind == "prose" and re.fullmatch(rf"{FILES}(?: `[^`]+`[,.]?)+", words):
            kind = "files"
        elif kind == "prose":
            kind = "rule" if any(part.written.startswith("###") for part in parts) else "other"
        elif kind == "rule":
            words = words.partition(" ")[2]
        if kind == "rule":
            if words.startswith(("**", "__")) and (found := re.match(_LABEL, words)):
                label, words = found[2], words[found.end() :]
            indent = len(written) - len(written.lstrip())
            if is_nested := indent > margin:
                label = label or lead
            else:
                lead, margin = "" if words else label, indent
            kind = "rule" if words else "lead" if label else "other"
        parts.append(Part(kind, written, heading, label, unescaped(words) if kind == "rule" else ""))
        parts[-1].is_nested = is_nested and kind == "rule"
    return parts


def escaped(words: str) -> str:
    """Words as Markdown that shows them as they are: no comment, tag, `@` import or block of its own."""

    def escape(found: re.Match[str]) -> str:
        return found[0] if found["ticks"] else f"\\{found[0]}" if found["mark"] else _ENTITIES[found[0]]

    text = re.sub(_MARKUP, escape, words)
    opening = re.match(_OPENS_BLOCK, text)
    return f"{opening[0]}\\{text[opening.end() :]}" if opening else text


def unescaped(text: str) -> str:
    if "\\" not in text and "&" not in text:
        return text

    def unescape(found: re.Match[str]) -> str:
        return found[0] if found["ticks"] else found["mark"] or ("<" if found[0] == "&lt;" else ">")

    return re.sub(rf"\\(?P<mark>{_PUNCTUATION})|{_CODE_SPAN}|&[lg]t;", unescape, text)


def _stretches(body: str) -> list[tuple[str, str]]:
    """Each heading, list item, paragraph, blank line, or other Markdown, with the lines that it wraps onto."""
    stretches: list[tuple[str, str]] = []
    closer, bullet = "", re.compile(_BULLET)
    for line in re.findall(r".*\n", body):
        bare, last = line.strip(), stretches[-1][0] if stretches else ""
        if not closer and line.startswith("- ") and line[2].isalnum():  # Most are, and a block may have thousands.
            kind = "rule"
        elif closer:
            kind, closer = "", "" if closer in line else closer
        elif not bare:
            kind = "blank"
        elif bare.startswith("<!--"):
            kind, closer = "other", "" if "-->" in bare else "-->"
        elif bare.startswith(("```", "~~~")) and "`" not in bare.lstrip("`"):
            kind, closer = "other", bare[:3]
        elif not bare.strip("-*_= "):
            kind = "other"
        elif bullet.match(line):
            kind = "rule"
        elif last == "rule" and line[0] in " \t":
            kind = ""
        elif re.match(r"#{1,6} ", bare):
            kind = "heading"
        elif bare.startswith("|"):
            kind = "other"
        else:
            kind = "" if last == "prose" else "prose"
        stretches.append((kind, line) if kind else (last, stretches.pop()[1] + line))
    return stretches
