"""AsciiDoc, rewritten as Markdown line by line, so that lines keep their numbers.

Python's AsciiDoc libraries are copyleft, or refuse or garble ordinary files. What is not known here stays as text.
"""

import re

from compound_memory.core.text.decoding import decode

MAX_ATTRIBUTE_CHARACTERS = 500

_ATTRIBUTE = re.compile(r":(!?[\w-]+!?):(?: +(.*))?")
_CONDITION = re.compile(r"(ifdef|ifndef|ifeval|endif)::([^\[]*+)\[(.*)\]")
_BLOCK_STYLE = re.compile(r"\[(?![ x*]\] )(.*)\]")
_BLOCK_TITLE = re.compile(r"\.([^\s.].*)")
_ADMONITION = re.compile("NOTE|TIP|IMPORTANT|CAUTION|WARNING")
_BLOCK_MACRO = re.compile(r"\w+::\S[^\[]*+\[.*\]|toc::\[\]")
_VERBATIM = re.compile(r"-{4,}|\.{4,}|```")
_HIDDEN = re.compile(r"/{4,}|\+{4,}")
_LAYOUT = re.compile(r"={4,}|\*{4,}|_{4,}|--|\+|'''|<<<")
_UNDERLINES = "=-~^"
_CELL_START = re.compile(r"(?:(?:^|(?<=\s))[\d.+*<>^]{0,8}[adehlms]?)?(?<!\\)\|")
_LINE_FORMS = (
    (re.compile(r"^(={1,6}) +(.*?)(?: +=+)?$"), lambda found: f"{'#' * len(found[1])} {found[2]}"),
    (re.compile(r"^ *(\*{1,5}) +"), lambda found: f"{'   ' * (len(found[1]) - 1)}- "),
    (re.compile(r"^ *(\.{1,5}) +"), lambda found: f"{'   ' * (len(found[1]) - 1)}1. "),
    (re.compile(r"^([^\s#-].{0,200}?):{2,4}(?= |$)"), lambda found: f"- **{found[1]}:**"),
)
_INLINE = re.compile(
    r"""`[^`]*+`
    |(?:(?:link|xref):|(?=https?://))(?P<target>[^\s\[]{1,500}+)\[(?P<label>[^\]]{0,500}+)\]
    |<<(?P<anchor>[\w#./:-]{1,200}+)(?:,\ *(?P<words>[^>]{1,500}+))?>>
    |(?P<unseen>\[\[[\w:.-]{1,200}+\]\]|image:[^\s\[]{1,500}+\[[^\]]{0,500}+\]|\ \+$)""",
    re.VERBOSE,
)


def convert(content: bytes) -> str:
    return "\n".join(_Page([line.rstrip() for line in decode(content).split("\n")]).rewritten())


class _Page:
    def __init__(self, lines: list[str]) -> None:
        self._lines = lines
        self._out = [""] * len(lines)
        self._attributes = {"nbsp": " ", "sp": " ", "empty": "", "plus": "+"}
        self._conditions: list[bool] = []
        self._style = ""  # Of the block that comes next.
        self._title = ""  # Likewise.
        self._open: list[tuple[str, bool]] = []  # Each delimiter, and whether it became a box.

    def rewritten(self) -> list[str]:
        at = 0
        while at < len(self._lines):
            at = self._read(at) + 1
        return self._out

    def _read(self, at: int) -> int:
        """Rewrites what starts at this line, and returns its last line."""
        line = self._lines[at]
        if condition := _CONDITION.fullmatch(line):
            line = self._decide(*condition.groups())
        if not line or not all(self._conditions) or (line.startswith("//") and not _HIDDEN.fullmatch(line)):
            return at
        if style := _BLOCK_STYLE.fullmatch(line):
            self._style += style[1]
            return at
        if attribute := _ATTRIBUTE.fullmatch(line):
            self._set(at, attribute[1].lower(), attribute[2] or "")
            return at
        if title := _BLOCK_TITLE.fullmatch(line):
            self._title = self._inline(title[1])
            self._out[at] = f"**{self._title}**"
            return at
        block_style, block_title, self._style, self._title = self._style, self._title, "", ""
        if _HIDDEN.fullmatch(line) or block_style == "comment":
            is_delimited = _HIDDEN.fullmatch(line) or _LAYOUT.fullmatch(line) or _VERBATIM.fullmatch(line)
            return self._next(line if is_delimited else "", at)
        if opener := _VERBATIM.fullmatch(line) or re.match("```", line):
            end = self._next(opener[0], at)
            code = ["" if _BLOCK_MACRO.fullmatch(one) else one for one in self._lines[at + 1 : end]]
            self._out[at : end + 1] = ["````", *code, "````"]
            return end
        if line.startswith("|==="):
            return self._table(at, self._next(line, at))
        if not (_LAYOUT.fullmatch(line) or _BLOCK_MACRO.fullmatch(line)):
            if rank := self._underlined(at):
                self._out[at] = f"{'#' * rank} {self._inline(line)}"
                return at + 1
            form = next(((pattern, new) for pattern, new in _LINE_FORMS if pattern.match(line)), None)
            self._out[at] = self._inline(form[0].sub(form[1], line, count=1) if form else line)
            if _ADMONITION.fullmatch(block_style):
                self._out[at] = f"{block_style}: {self._out[at]}"
        elif _LAYOUT.fullmatch(line) and line[0] in "=*_-":
            self._out[at] = self._delimit(line, block_style, block_title)
        return at

    def _delimit(self, line: str, style: str, title: str) -> str:
        """The line that opens or closes a block. An admonition, or a block with a title, becomes a box."""
        if self._open and self._open[-1][0] == line:
            return ":::" if self._open.pop()[1] else ""
        kind = _ADMONITION.match(style)
        self._open.append((line, bool(kind or title)))
        return f":::{kind[0] if kind else 'admonition'} {title}".strip() if kind or title else ""

    def _decide(self, word: str, names: str, text: str) -> str:
        """Judge a condition by the file's own attributes. Returns the text of a one-line condition that holds."""
        defined = (all if "+" in names else any)(name in self._attributes for name in re.split("[,+]", names.lower()))
        holds = word != "ifeval" and defined == (word == "ifdef")
        if word == "endif":
            del self._conditions[-1:]
        elif word == "ifeval" or not text:
            self._conditions.append(holds)
        return text if holds and word != "endif" else ""

    def _set(self, at: int, name: str, value: str) -> None:
        if "!" in name:
            self._attributes.pop(name.strip("!"), None)
            return
        self._attributes[name] = self._substituted(value)[:MAX_ATTRIBUTE_CHARACTERS]
        if name == "status":  # It is what front matter is to Markdown, and says whether a decision stands.
            self._out[at] = f"Status: {self._attributes[name]}"

    def _underlined(self, at: int) -> int:
        """The rank of a title in the older, two-line form."""
        line, under = self._lines[at], "".join(self._lines[at + 1 : at + 2])
        is_title = line[0].isalnum() and len(set(under)) == 1 and abs(len(under) - len(line)) < 2 < len(under)
        return _UNDERLINES.find(under[0]) + 1 if is_title else 0

    def _next(self, closer: str, at: int) -> int:
        try:
            return self._lines.index(closer, at + 1)
        except ValueError:
            return len(self._lines)

    def _table(self, start: int, end: int) -> int:
        """Rewrite a table, each row on its first line, since a row may have a line for each cell."""
        rows: list[tuple[int, list[str]]] = []
        width = 0
        for at in range(start + 1, end):
            line = self._lines[at]
            if line.startswith("//") or _BLOCK_MACRO.fullmatch(line):
                continue
            rest, *cells = (self._inline(cell.strip()) for cell in _CELL_START.split(line))
            if rows and (not line or len(rows[0][1]) > 1):
                width = width or len(rows[0][1])
            if rest and rows:
                rows[-1][1][-1] += f" {rest}"
            if cells and (not rows or 0 < width <= len(rows[-1][1])):
                rows.append((at, cells))
            elif cells:
                rows[-1][1].extend(cells)
        if rows:
            rows[:1] = [(rows[0][0] - 1, rows[0][1]), (rows[0][0], ["---"] * len(rows[0][1]))]
        for at, cells in rows:
            self._out[at] = f"| {' | '.join(cells)} |"
        return end

    def _substituted(self, text: str) -> str:
        return re.sub(r"(?<!\\)\{([\w-]+)\}", lambda found: self._attributes.get(found[1].lower(), found[0]), text)

    def _inline(self, text: str) -> str:
        def shown(found: re.Match[str]) -> str:
            if found["target"]:
                return f"[{found['label'].removesuffix('^') or found['target']}]({found['target']})"
            return found["words"] or found["anchor"] or ("" if found["unseen"] else found[0])

        return _INLINE.sub(shown, self._substituted(text))
