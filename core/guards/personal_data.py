"""Values that are about a person, and are masked on the way to git or to a model. Secrets are in `secrets`."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby

# Each starts where no word does, or after an escape such as `\n` in JSON, and reads a bounded distance.
_VALUE = re.compile(
    r"""(?:(?<![\w\\])|(?<=\\[nrt])|(?<=[\u0e00-\ud7ff]))(?:
      (?P<email>(?!git@)[^\W\u0e00-\ud7ff][^\s\u0e00-\ud7ff@\\/<>()\[\]{},;:"`*=|&?]{0,63}+
        (?:@|%40)(?!\dx\.)(?:[\w-]{1,63}+\.){1,8}[A-Za-z]{2,24}+)
    | (?P<card>(?<!\d\.)[2-6]\d{3}(?P<gap>[ .\u00a0-]?)(?:\d{4}(?P=gap)\d{4}(?P=gap)\d{4}|\d{6}(?P=gap)\d{4,5})
        (?![A-Za-z0-9]))
    | (?P<iban>[A-Z]{2}\d\d(?:[ ]?[A-Z0-9]{4}){2,7}(?:[ ]?\d{1,3})?(?![A-Za-z0-9]))
    | (?P<ssn>(?<!-)\d{3}-\d\d-\d{4}(?![\d-]))
    | (?P<phone>(?:\+[1-9](?:[ ().-]{0,2}\d){8,14}|(?:\(\d{3}\)[ ]?|(?<!-)\d{3}-)\d{3}-\d{4})(?!\d))
    | (?P<home>(?:(?<![.~}*\]])(?:/mnt/[a-z]|/[a-z]|/var|/usr)?/(?:home|Users)/|[A-Za-z]:[\\/]{1,4}[Uu]sers[\\/]{1,4})
        (?!(?:Shared|Public|linuxbrew|runner|node|vscode)(?![\w.-]))
        (?:[A-Z]\w{0,30}+[ ][A-Z]\w{0,30}+(?=[\\/])|\w(?:[\w.-]{0,62}\w)?))
    )""",
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(r"\[MASKED:[a-z]{1,9}-\d{1,6}\]")
_LINE = re.compile(r"[^\r\n]++")
_QUOTED_CELL = re.compile(r'"[^"]{0,500}+"')
_LIST_ITEM = re.compile(r"(?:[-*•]|\d{1,3}[.)]) ")
_SEPARATORS = "\t|;,"
_CELL_WORDS = 4

_Span = tuple[int, int]


def mask(text: str) -> str:
    """For git: `text` without its personal values and rows of data. A home folder becomes `~`."""
    for start, end in reversed(data_rows(text)):
        text = f"{text[:start]}[MASKED:rows]{text[end:]}"
    return _replaced(text, lambda kind, _: "~" if kind == "home" else f"[MASKED:{kind}]")


class Masked:
    """A text for a model, with personal values as numbered placeholders, so that an answer can be read back."""

    def __init__(self, text: str) -> None:
        names: dict[str, str] = {}
        self.text = _replaced(text, lambda kind, value: names.setdefault(value, f"[MASKED:{kind}-{len(names) + 1}]"))
        # The text may be JSON, which doubles the backslashes of a Windows path.
        self._values = {name: value.replace("\\\\", "\\") for value, name in names.items()}

    def restored(self, answer: object) -> object:
        """Any JSON value, with the real values in place of the placeholders."""
        if isinstance(answer, dict):
            return {name: self.restored(part) for name, part in answer.items()}
        if isinstance(answer, list):
            return [self.restored(part) for part in answer]
        if isinstance(answer, str):
            return _PLACEHOLDER.sub(lambda found: self._values.get(found[0], found[0]), answer)
        return answer


def data_rows(text: str) -> list[_Span]:
    """The runs of lines that are a pasted table, in order. No pattern tells a name or a street, so whole rows go."""
    lines = [line for line in _LINE.finditer(text) if line[0].strip()]
    is_row = dict.fromkeys(lines, False)
    for separator in _SEPARATORS:
        if separator in text:
            is_row |= dict.fromkeys(_rows(lines, separator), True)
    runs = [list(run) for are_rows, run in groupby(lines, is_row.get) if are_rows]
    return [(run[0].start(), run[-1].end()) for run in runs]


def _rows(lines: list[re.Match[str]], separator: str) -> Iterator[re.Match[str]]:
    """The rows of data. Lines with a space after a comma count only if they hold personal values or records."""
    cells = {line: _cells(line[0], separator) for line in lines}

    def shape(line: re.Match[str]) -> tuple[bool, int]:
        is_spaced = line[0].lstrip().startswith("|") or any(cell.startswith(" ") for cell in cells[line])
        is_tight = separator == "\t" or not is_spaced
        return is_tight, min(len(cells[line]), 3) if is_tight else len(cells[line])

    for (is_tight, width), group in groupby(lines, shape):
        run = list(group)
        values = sum(_is_value(cell.strip(' "')) for line in run for cell in cells[line])
        if is_tight:
            is_table = width > 1 and (width * len(run) >= 6 or (values > 0 and width * len(run) > 2))
        else:
            is_table = values > 0 and (len(run) > 1 or separator == "|")
            is_table |= not any("|" in line[0] for line in run) and _are_records([cells[line] for line in run])
        if is_table:
            yield from run


def _are_records(rows: list[list[str]]) -> bool:
    """Lines of three short cells or more. A wrapped list ends its lines in a comma, and a sentence in a stop."""
    are_short = all(0 < len(cell.split()) <= _CELL_WORDS for row in rows for cell in row)
    are_sentences = any(row[-1].endswith((".", "!", "?", ":", ";")) for row in rows if row)
    return len(rows) > 1 and len(rows[0]) > 2 and are_short and not are_sentences and sum(map(len, rows)) >= 8


def _cells(line: str, separator: str) -> list[str]:
    line = line.strip()
    if separator not in line or _LIST_ITEM.match(line):
        return []
    return _QUOTED_CELL.sub(lambda cell: cell[0].replace(separator, ""), line).split(separator)


def _is_value(cell: str) -> bool:
    found = _VALUE.fullmatch(cell)
    return found is not None and _kind(found) not in (None, "home")


def _replaced(text: str, name_for: Callable[[str, str], str]) -> str:
    return _VALUE.sub(lambda found: name_for(kind, found[0]) if (kind := _kind(found)) else found[0], text)


def _kind(found: re.Match[str]) -> str | None:
    """The kind of personal value that was found. None for a number whose check digits are wrong."""
    if found["card"] and not found["gap"]:
        digits = [int(digit) for digit in reversed(found[0])]
        doubled = (sum(divmod(2 * digit, 10)) for digit in digits[1::2])
        return "card" if (sum(digits[::2]) + sum(doubled)) % 10 == 0 else None
    if found["iban"]:
        letters = found[0].replace(" ", "")
        return "iban" if int("".join(str(int(one, 36)) for one in letters[4:] + letters[:4])) % 97 == 1 else None
    return found.lastgroup
