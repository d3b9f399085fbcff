"""From the model's reply to a page whose every citation is real."""

import json
import re
from dataclasses import dataclass

from compound_memory.core.curation.drafting.brief import Brief, brief_for
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.screening import screen
from compound_memory.core.llm.asking import kept_answer
from compound_memory.core.llm.questions import malformed
from compound_memory.core.store.draft import Draft
from compound_memory.core.text.decoding import JsonObject
from compound_memory.core.text.visible import counted
from compound_memory.core.wiki.changes import write_page
from compound_memory.core.wiki.citations import UNCITED, cited_as
from compound_memory.core.wiki.statements import keep_bullets

MAX_PASSAGES = 300
MAX_PASSAGE_CHARACTERS = 2000
QUOTED_CHARACTERS = 60

_ID = r"(?:line-memory:)?(lm_[0-9a-f-]{4,}|statement:[0-9a-f]{4,})"
_INLINE_IDS = re.compile(rf" ?[\[(]\^?{_ID}(?:, ?{_ID})*[\])]")
_WIKILINK = re.compile(r"`[^`]*+`|!?\[\[([^\[\]|]++)(?:\|([^\[\]]++))?\]\]")
# What would hide words from the page's reader, or make a passage something other than one paragraph or bullet.
_STRUCTURE = re.compile(r"^(?=[#>|]|```|~~~|[-=_*]{3})|(?<=<)(?=!--)|(?<=%)(?=%)|(?<= )(?=\^[0-9a-f]{12})")


@dataclass(frozen=True)
class Passage:
    heading: str
    text: str
    cites: tuple[str, ...]


def read_passages(items: list[JsonObject]) -> list[Passage]:
    if len(items) > MAX_PASSAGES:
        raise malformed(f"it has over {MAX_PASSAGES} passages")
    passages = []
    for item in items:
        heading, text, cites = item.get("heading") or "", item.get("text"), item.get("cites") or []
        if not (isinstance(heading, str) and isinstance(text, str) and isinstance(cites, list)):
            raise malformed('a passage is not of the form {"heading": "…", "text": "…", "cites": […]}')
        if len(text) > MAX_PASSAGE_CHARACTERS:
            raise malformed(f"a passage has over {MAX_PASSAGE_CHARACTERS:,} characters")
        inline = [name for found in _INLINE_IDS.finditer(text) for name in re.findall(_ID, found[0])]
        names = (cited_as(str(name).strip("[] ").removeprefix("line-memory:")) for name in (*cites, *inline))
        if words := " ".join(_INLINE_IDS.sub("", text).split()):
            passages.append(Passage(" ".join(heading.lstrip("# ").split())[:100], words, (*dict.fromkeys(names),)))
    return passages


def plan_draft(draft: Draft, topic: str, window: int) -> None:
    """Stage a topic page from the reply that was kept for exactly this brief. It never asks the model."""
    draft.intent.operation = "wiki-draft"
    brief = brief_for(draft, topic, window)
    if (answer := kept_answer(draft, brief.question)) is None:
        if draft.confirming:
            raise CompoundMemoryError("STALE_VERSION", "The model has not drafted from memory as it is. Preview again.")
        draft.report.note(f"The model was not asked. It would be sent {len(brief.question.prompt):,} characters.")
        return
    passages = _checked(draft, brief, read_passages(answer))
    if not any(passage.cites for passage in passages):
        draft.report.note(f"The model wrote nothing on {brief.topic} that cites approved memory, so nothing changes.")
        return
    text = _rendered(brief, passages)
    screen(text, "The draft", acknowledged=True)
    if brief.left_out:
        draft.report.note(f"{counted(brief.left_out, 'fact')} did not fit the model. Draft narrower topics.")
    keep_bullets(draft, brief.locator)
    write_page(draft, brief.locator, text)
    draft.report.preview["pages"] = draft.report.result["pages"] = [brief.locator]


def _checked(draft: Draft, brief: Brief, passages: list[Passage]) -> list[Passage]:
    kept = []
    for passage in passages:
        opening = passage.text[:QUOTED_CHARACTERS] + ("…" if len(passage.text) > QUOTED_CHARACTERS else "")
        if not brief.refs.keys() >= {*passage.cites}:
            draft.report.note(f'Left out, because it cites what is not approved: "{opening}"')
            continue
        if not passage.cites:
            draft.report.note(f'No citation, so check it yourself: "{opening}"')
        kept.append(passage)
    return kept


def _rendered(brief: Brief, passages: list[Passage]) -> str:
    title = (brief.page and brief.page.document.title) or brief.topic[0].upper() + brief.topic[1:]
    page = f"{_front_matter(brief)}# {title}\n"
    for heading in dict.fromkeys(passage.heading for passage in sorted(passages, key=lambda one: bool(one.heading))):
        if heading.casefold() not in ("", title.casefold()):
            page += f"\n## {_inert(heading)}\n"
        after_bullet = False
        for passage in (passage for passage in passages if passage.heading == heading):
            citations = " ".join(f"[{name}]" for name in passage.cites) or UNCITED
            words, is_bullet = _linked(brief, passage.text.removesuffix(UNCITED).strip()), passage.text.startswith("- ")
            if not (is_bullet and after_bullet):
                page += "\n"
            page += f"{_inert(words)} {citations}\n"
            after_bullet = is_bullet
    return page


def _front_matter(brief: Brief) -> str:
    """What a person put there, such as aliases and tags. `cites` is release 1.1's list of the old passages' facts."""
    fields = brief.page.document.front_matter if brief.page else {}
    values = {
        key: json.dumps(value, ensure_ascii=False, default=str) for key, value in fields.items() if key != "cites"
    }
    lines = "".join(f"{key if key.isidentifier() else json.dumps(key)}: {value}\n" for key, value in values.items())
    return f"---\n{lines}---\n" if lines else ""


def _linked(brief: Brief, text: str) -> str:
    """The text with each link to a page that the model was not told of reduced to its words."""

    def checked(link: re.Match[str]) -> str:
        if link[1] is None or link[1].strip() in brief.links or (brief.page and f"[[{link[1]}" in brief.page.text):
            return link[0]
        return link[2] or link[1]

    return _WIKILINK.sub(checked, text)


def _inert(text: str) -> str:
    return _STRUCTURE.sub(r"\\", text)
