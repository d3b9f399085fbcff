"""Every item of a rules file such as CLAUDE.md, worded to stand alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from compound_memory.core.candidates.extraction.document_outline import MAX_ASSERTION_CHARS, sentences_in
from compound_memory.core.documents.items import Item, items_of, row_words, worded
from compound_memory.core.documents.markdown import Document, plain
from compound_memory.core.documents.markdown_outline import CHECKBOX, CODE_SPAN, MAX_TITLE_CHARACTERS, Outline

_SHELLS = ("", "sh", "bash", "zsh", "fish", "shell", "console", "powershell", "pwsh", "bat", "cmd", "make", "text")
_FENCE = re.compile(r"[ \t]*(?:[-*+] |\d+[.)] )?(?:```+|~~~+)[ \t]*([\w-]*)")
_DRAWING = re.compile("[\u2500-\u257f]")
_NUMBER = re.compile(r"(\d{1,3})[.)][ \t]+$")
_NAME = re.compile(r"(?:\*\*)?(?:`[^`]+`|\[[^\]]+\]\([^)]+\))")
_IMPORTS_OR_IMAGES = re.compile(r"(?:(?:@\S+|\[?!\[[^\]]*\]\([^)]*\)(?:\]\([^)]*\))?|</?[\w-]+[^<>]*>)\s*)+")
_FILE_NAME = re.compile(r"\W*[\w.-]*\.(?:mdc?|\w*rules)\W*", re.IGNORECASE)
# Only the order of the queue rests on these. What its author listed or stressed is likelier a rule than a description.
_LISTED, _PROSE, _REFERENCE = 0.7, 0.55, 0.4


@dataclass(frozen=True)
class Rule:
    headings: tuple[str, ...]
    context: tuple[str, ...]
    words: str
    confidence: float
    start: int
    end: int

    @property
    def text(self) -> str:
        return worded(self.headings, self.context, self.words)

    @property
    def fits(self) -> bool:
        return len(self.text) <= MAX_ASSERTION_CHARS


def rules_in(document: Document, *, by_line: bool = False) -> Iterator[Rule]:
    """`by_line` is for a file that is not Markdown, where people write one rule a line."""
    page = document.outline
    text = _with_code(page)
    items = items_of(text, page.blocks, by_line=by_line)
    reader = _Reader(text, items, merges_paragraphs=not by_line)
    # A file with no heading may say in its front matter what its list is.
    title = next((value for key in ("name", "description") if (value := document.front_matter.get(key))), None)
    untitled = (" ".join(title.split())[:MAX_TITLE_CHARACTERS],) if isinstance(title, str) else ()
    for rule in reader.rules(None):
        headings = tuple(heading for heading in rule.headings if not _FILE_NAME.fullmatch(heading))
        if re.search(r"\w", rule.words):
            yield from _fitted(replace(rule, headings=headings or untitled))


def _with_code(page: Outline) -> str:
    """The prose, with the code blocks put back."""
    pieces, position = [], 0
    for start, end in page.code:
        pieces += [page.prose[position:start], page.text[start:end]]
        position = end
    return "".join(pieces) + page.prose[position:]


class _Reader:
    def __init__(self, text: str, items: list[Item], *, merges_paragraphs: bool) -> None:
        self._text = text
        self._merges_paragraphs = merges_paragraphs
        self._rows = row_words(items)
        self._under: dict[Item | None, list[Item]] = {}
        for item in items:
            self._under.setdefault(item.leads[-1] if item.leads else None, []).append(item)

    def rules(self, lead: Item | None) -> Iterator[Rule]:
        """The rules that stand under `lead`, in the file's order."""
        family = self._under.get(lead, [])
        bare_headings = _bare_headings(family)
        for (*_, is_list), run in groupby(family, lambda one: (one.section, one.block.headings, one.kind == "item")):
            items = [item for item in run if item.kind != "heading" or item in bare_headings]
            yield from self._list(items) if is_list else self._prose(items)

    def _list(self, items: list[Item]) -> Iterator[Rule]:
        """A checklist, numbered steps or a list of names is one rule, if that fits."""
        each = [list(self._rules_of(item)) for item in items]
        numbers = [self._number(item) for item in items]
        is_checklist = all(CHECKBOX.search(self._marker(item)) for item in items)
        is_names = all(_NAME.match(item.words) and not item.ends_sentence for item in items)
        is_flat = all(len(rules) == 1 and rules[0].context == items[0].context for rules in each)
        if len(items) > 1 and is_flat and (is_checklist or is_names or all(numbers)):
            parts = [rules[0].words for rules in each]
            if all(numbers):
                parts = [f"({at}) {part}" for at, part in enumerate(parts, 1)]
            words = " ".join(part if plain(part).endswith((".", "。")) else f"{part};" for part in parts)
            whole = replace(each[0][0], words=words.rstrip(";"), end=each[-1][0].end)
            if whole.fits:
                yield whole
                return
        for at, (item, rules) in enumerate(zip(items, each, strict=True), 1):
            for rule in rules:
                is_step = all(numbers) and len(items) > 1 and rule.start == item.start
                yield replace(rule, words=f"({at}/{len(items)}) {rule.words}") if is_step else rule

    def _prose(self, items: list[Item]) -> Iterator[Rule]:
        """A paragraph often leans on the one before it, so neighbours stay together while they fit."""
        held: Rule | None = None
        is_plain = False
        for item in items:
            was_plain, is_plain = is_plain, self._is_one_sentence(item)
            for rule in self._rules_of(item):
                is_own = rule.context == item.context and item.kind != "row"
                if held and is_own and (item.kind == "code" or self._merges_paragraphs):
                    between = " " if held.words.rstrip("*)").endswith((".", "!", "?", "。", ":")) else ". "
                    both = replace(held, words=held.words + between + rule.words, end=rule.end)
                    if both.fits and not (was_plain and is_plain):
                        held = both
                        continue
                yield from [held] if held else []
                held = rule if is_own else None
                yield from [] if is_own else [rule]
        yield from [held] if held else []

    def _rules_of(self, item: Item) -> Iterator[Rule]:
        if item.kind == "code":
            yield from self._commands(item)
            return
        own, below = self._own(item), list(self.rules(item))
        # Code and paragraphs that an item leads are part of it.
        if own and len(below) == 1 and all(one.kind != "item" for one in self._under[item]):
            between = " " if own.words.endswith((":", "：", ".")) else ": "
            whole = replace(own, words=own.words + between + below[0].words, end=below[0].end)
            if whole.fits and len(below[0].context) == len(own.context) + 1 and below[0].headings == own.headings:
                yield whole
                return
        if own and not (item.only_leads and below) and not (item.is_label and item.is_lead):
            yield replace(own, words=re.sub(r"[:：]$", ".", own.words))
        yield from below

    def _own(self, item: Item) -> Rule | None:
        words, headings = self._rows.get(item, "") if item.kind == "row" else item.words, item.block.headings
        if item.kind == "heading":
            words, headings = headings[-1], headings[:-1]
        if not words or _IMPORTS_OR_IMAGES.fullmatch(words):
            return None
        is_reference = item.kind == "row" or (_NAME.match(words) and not item.ends_sentence)
        confidence = _REFERENCE if is_reference else _LISTED if item.kind == "item" or "**" in words else _PROSE
        return Rule(headings, item.context, plain(words), confidence, item.start, item.end)

    def _commands(self, item: Item) -> Iterator[Rule]:
        """Commands, with their comments. Programs and drawings do not read as one line, and are left in the file."""
        lines = list(re.compile(r".+").finditer(self._text, item.start, item.end))
        fence = _FENCE.match(lines[0][0])
        lines = [line for line in lines if line[0].strip() and not _FENCE.match(line[0])]
        language = fence[1].lower() if fence else ""
        is_laid_out = len({len(line[0]) - len(line[0].lstrip()) for line in lines}) > 1
        is_drawn = _DRAWING.search(self._text, item.start, item.end) or (is_laid_out and language in ("", "text"))
        if len(lines) > 1 and (language not in _SHELLS or is_drawn):
            return
        held: Rule | None = None
        comment: list[re.Match[str]] = []
        for line in lines:
            if line[0].lstrip().startswith("#"):
                comment.append(line)
                continue
            command, *remark = re.split(r"\s+# ", " ".join(line[0].split()), maxsplit=1)
            said = " ".join(above[0].strip("# \t") for above in comment).rstrip(":")
            # The command comes first, so that each part of a long comment still names it.
            words = f"`{command}`" + "".join(f" ({text})" for text in remark)
            if said:
                words += f": {said}"
            rule = Rule(item.block.headings, item.context, words, _PROSE, (comment or [line])[0].start(), line.end())
            comment = []
            if held and (both := replace(held, words=f"{held.words}; {words}", end=rule.end)).fits:
                held = both
            else:
                yield from [held] if held else []
                held = rule
        yield from [held] if held else []

    def _is_one_sentence(self, item: Item) -> bool:
        is_bare = item.kind == "paragraph" and not item.is_lead and not item.words.startswith("**")
        return is_bare and len(list(sentences_in(self._text, item.start, item.end))) == 1

    def _marker(self, item: Item) -> str:
        return self._text[max(0, item.start - 12) : item.start].rpartition("\n")[2]

    def _number(self, item: Item) -> bool:
        return bool(_NUMBER.search(self._marker(item)))


def _bare_headings(items: list[Item]) -> set[Item]:
    """Subheadings with nothing under them, which some write their rules as."""
    return {
        item
        for item, following in zip(items, [*items[1:], None], strict=False)
        if item.kind == "heading" and len(item.block.headings) > 1 and len(item.words.split()) > 3
        if not following or (following.kind == "heading" and len(following.block.headings) <= len(item.block.headings))
    }


def _fitted(rule: Rule) -> list[Rule]:
    """A long rule goes in parts of whole sentences, each after its first. Failing that, it waits for a rewording."""
    if rule.fits:
        return [rule]
    source = CODE_SPAN.sub(lambda code: "x" * len(code[0]), rule.words)
    first, *rest = [rule.words[start:end] for start, end in sentences_in(source, 0, len(source))]
    parts = [replace(rule, words=first)]
    for sentence in rest:
        longer = replace(rule, words=f"{parts[-1].words} {sentence}")
        if longer.fits:
            parts[-1] = longer
        else:
            parts.append(replace(rule, words=f"{first} … {sentence}"))
        if not parts[-1].fits:
            return [rule]
    return parts
