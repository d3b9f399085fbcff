"""Finds the claims and excerpts that apply to a session's start, a task or a tool call."""

from __future__ import annotations

import json
import os
import re
from itertools import zip_longest

from compound_memory.core.agents.moments import START
from compound_memory.core.hooks.excerpts import rank_excerpts
from compound_memory.core.hooks.offers import Addition, Offer
from compound_memory.core.hooks.settings import HookSettings
from compound_memory.core.index.claims import ask_claims
from compound_memory.core.index.indexes import Pages, ask_curated
from compound_memory.core.index.tables import EDITED_FILES, GUIDANCE
from compound_memory.core.recall import scoped
from compound_memory.core.recall.claims import MOST_CLAIMS, best_of, rank_claims
from compound_memory.core.recall.ranking import Hit
from compound_memory.core.recall.relevance import add_marks, has_passed, is_too_stale_to_push
from compound_memory.core.semantic.download import is_on

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from datetime import datetime
    from pathlib import Path

    from compound_memory.core.facts.anchors import Anchor
    from compound_memory.core.hooks.loaded_rules import LoadedRules
    from compound_memory.core.index.document import About
    from compound_memory.core.index.matching import Section
    from compound_memory.core.index.tables import Tables
    from compound_memory.core.index.task import Task
    from compound_memory.core.store.paths import Paths

    # The guidance, what is always on, what applies now, and what fills a start pack.
    Found = tuple[list[str], list[Offer], list[Offer], list[Offer]]
    AskClaims = Callable[[Callable[[Tables], Found]], Found]

MOST_EXCERPTS = 2
INHERITED = 10
LEAST_LABEL = len("lm_01234567\n> \n")
# Such as `**/*.go` or `*_test.py`.
_KIND_OF_FILE = re.compile(r"(\*\*/)?[^/]*\*[^/]*")


class Gatherer:
    """Fills `addition` with what applies. What is not for this agent goes to its `left_out`."""

    def __init__(
        self,
        paths: Paths,
        home: Path,
        now: datetime,
        addition: Addition,
        rules: LoadedRules | None,
        *,
        hurries: bool,
        ask: AskClaims | None = None,
    ) -> None:
        self._paths, self._home, self._now, self._rules = paths, home, now, rules
        self.addition, self._hurries = addition, hurries
        self._ask = ask or (lambda find: ask_claims(paths, home, now, find))
        self.used_encoder = False
        self._pages: Pages | None = None
        # The best of what stayed under the floor, for whoever asks why.
        self.weak: list[Hit] = []
        # Facts that the agent has from elsewhere. Noting them spares each later tool call finding that out again.
        self.known_anyway: list[str] = []
        # Facts whose check has fired. They are told even if they are stale.
        self.broken: set[str] = set()
        # Whether something was passed over that a catch-up can make ready.
        self.is_behind = False
        # The published files whose edits wait for `publish`, for the person's notice.
        self.edited_files = ""

    def add_claims(
        self,
        *,
        standing: bool = False,
        task: Task | None = None,
        call: tuple[str, list[str], str] | None = None,
        inherited: Sequence[str] = (),
        owed: Sequence[str] = (),
        by_meaning: bool = False,
    ) -> None:
        """Add the guidance and the claims that apply. `call` is a tool call's folder, files and command.

        `inherited` is what a subagent's parent was told, and `owed` the facts of replies that never arrived.
        """

        room = HookSettings(self._paths.root, self._home).budgets[START.name] if standing else 0

        def find(index: Tables) -> Found:
            self._pages = Pages(self._paths, self._home, self._now, index)
            self.edited_files = index.note(EDITED_FILES)
            first, last = (self._standing(index), self._working_rules(index, room)) if standing else ([], [])
            offers = []
            if task:
                offers += self._for_task(index, task, self._nearness(index, task) if by_meaning else None)
            if call:
                offers += self._whole(index, scoped.by_tool_call(index, str(self._paths.root), *call))
            latest = [key for key in reversed(inherited) if key.startswith("line-memory:")][:INHERITED]
            for section in (section for locator in latest for section in index.sections(locator)):
                offers += self._offers(index, _passages(section), "The agent that started this one was told it.")
            for section in (section for locator in owed for section in index.sections(locator)):
                offers += self._offers(index, _passages(section), "An earlier reply did not arrive.")
            return [text for _, text, refusal in json.loads(index.note(GUIDANCE)) if not refusal], first, offers, last

        guidance, first, offers, last = self._ask(find)
        self.addition.instruct(guidance, anyway=standing)
        self._add(first)
        # A start pack that comes with a later hook leaves that hook its own budget.
        room -= self.addition.size()
        self._add(offers)
        self._add(last, self.addition.size() + room)

    def find_excerpts(self, task: Task) -> list[Offer]:
        """The pages' best passages. Call it after `add_claims`, which a hook may have to answer with alone."""
        assert self._pages
        if self._pages.are_none():
            return []
        ask = self._pages.ask_at_once if self._hurries else self._pages.ask
        hits = ask(lambda index: rank_excerpts(index, task))
        if hits is None:
            self.is_behind = True
            return []
        unapproved = [hit for hit in hits if hit.section.about.get("neverApproved")]
        self.addition.left_out += [(Offer(hit, _matching(hit)), "unapproved") for hit in unapproved if hit.score >= 1]
        hits = [hit for hit in hits if hit not in unapproved]
        self.weak += [hit for hit in hits if hit.score < 1]
        return [Offer(hit, _matching(hit)) for hit in hits[:MOST_EXCERPTS] if hit.score >= 1]

    def add_excerpts(self, offers: list[Offer]) -> None:
        self._add(offers)

    def _add(self, offers: list[Offer], most: int | None = None) -> None:
        sections = {one.hit.section for offer in offers for one in (offer, *offer.rivals)}
        abouts = [section.about for section in sections]
        gone = None
        if self._hurries and (anchors := _anchors(abouts)):
            from compound_memory.core.hooks.gone_code import gone_at_a_glance

            gone, needs_search = gone_at_a_glance(self._paths, anchors)
            self.is_behind |= needs_search
        add_marks(abouts, self._paths.root, self._now, gone)
        for offer in offers:
            if has_passed(offer.hit.section.about.get("expiresAt"), self._now):
                self.addition.left_out.append((offer, "expired"))
            elif is_too_stale_to_push(offer.hit.section.about) and offer.locator not in self.broken:
                self.addition.left_out.append((offer, "stale-code"))
            elif not offer.rivals and self._is_loaded(offer):
                self.addition.left_out.append((offer, "already-loaded"))
                self.known_anyway.append(offer.keys[0])
            elif self.addition.add(offer, most) == "duplicate-claim":
                self.known_anyway.append(offer.keys[0])

    def _standing(self, index: Tables) -> list[Offer]:
        always = self._whole(index, dict.fromkeys(dict(index.triggers("always")), "It is always on."))
        sections = [*index.sections("canonical:"), *index.sections("agent-memory:")]
        hits = [hit for section in sections for hit in _passages(section)]
        offers = always + self._offers(index, hits, "Every session starts with it.")
        for offer in offers:
            offer.standing = True
        return offers

    def _working_rules(self, index: Tables, room: int) -> list[Offer]:
        """Every fact, if all may fit in `room`. Otherwise those that nothing else would deliver, the shortest first.

        The facts about a kind of file follow them: a new file is written before any path is touched.
        """
        lengths, untimed = index.lengths("line-memory:"), dict(index.triggers("untimed"))
        always = dict(index.triggers("always"))
        cued = dict(index.triggers("cue"))
        bare = [number for number in lengths if number in untimed and not untimed[number]]
        # Those with a cue and those without take turns, so that a bulk of either cannot crowd out the other.
        turns = zip_longest((one for one in bare if one not in cued), (one for one in bare if one in cued))
        by_need = [number for pair in turns for number in pair if number is not None]
        by_need += [number for number in lengths if untimed.get(number)]
        wide = {number for number, glob in index.triggers("path", None) if _KIND_OF_FILE.fullmatch(glob)}
        wanted = dict.fromkeys(by_need, "Nothing else would bring it in time.")
        wanted |= {number: "It holds for a kind of file, in any folder." for number in lengths if number in wide}
        offers: dict[int, Offer] = {}
        for number in dict.fromkeys([*always, *wanted, *lengths]):
            for offer in self._whole(index, {number: wanted.get(number, "The whole memory fits.")}):
                offers[number] = offer
                if not self._is_loaded(offer):
                    room -= lengths[number] + LEAST_LABEL
            if room < 0:
                return [offer for number, offer in offers.items() if number in wanted and number not in always]
        return [offer for number, offer in offers.items() if number not in always]

    def _for_task(self, index: Tables, task: Task, nearness: dict[int, float] | None) -> list[Offer]:
        named = scoped.by_files(index, self._files_in(task.subject_text)) | scoped.by_cue(index, *task.sentences)
        hits = rank_claims(index, task, nearness)
        best = best_of(hits)
        if best and nearness is None:
            # A fact with paths or timing has a surer way in, so its words bring it only if the task is about them.
            best = [hit for hit in best if not hit.section.about.get("isTimed") or _holds_most_of(task, hit)]
        self.weak += [hit for hit in hits if hit not in best]
        offers = [offer for hit in best for offer in self._offers(index, [hit], _matching(hit))]
        # A folder may have dozens of facts. Those that also share words with the task go first.
        scores = {hit.section.about["locator"]: hit.score for hit in hits}
        cued = sorted(self._whole(index, named), key=lambda offer: -scores.get(offer.locator, 0))[:MOST_CLAIMS]
        return cued + [offer for offer in offers if all(offer.keys != other.keys for other in cued)]

    def _nearness(self, index: Tables, task: Task) -> dict[int, float] | None:
        """How near each claim is to the task in meaning; None where matching has to be lexical."""
        from compound_memory.core.recall.meaning import Meaning

        if meaning := Meaning.of(self._paths, self._home, index):
            nearness = meaning.nearness(task, hurry=self._hurries)
            self.used_encoder = nearness is not None
            self.is_behind |= nearness is None
            return nearness
        return None

    def _files_in(self, text: str) -> list[str]:
        words = (word.strip("`'\"()[]<>@,;!?").partition(":")[0].rstrip(".") for word in text.split())
        root = str(self._paths.root)
        files = scoped.project_paths(root, root, [word for word in words if "/" in word or "." in word[:-1]])
        # A file that is still to be written counts by its folder. "node.js" is no file.
        return [file for file in files if os.path.exists(os.path.join(root, os.path.dirname(file) or file))]

    def _whole(self, index: Tables, reasons: dict[int, str]) -> list[Offer]:
        found = ((_passages(index.section("line", number)), why) for number, why in reasons.items())
        return [offer for hits, why in found for offer in self._offers(index, hits, why)]

    def _offers(self, index: Tables, hits: Iterable[Hit], why: str) -> list[Offer]:
        offers = []
        for hit in hits:
            rivals = [
                Offer(Hit(section, 0), "It disputes another item.")
                for locator in hit.section.about.get("disputedWith") or ()
                for section in index.sections(locator)[:1]
                if not section.reason and not has_passed(section.about.get("expiresAt"), self._now)
            ]
            offers.append(Offer(hit, why, rivals))
        return offers

    def _is_loaded(self, offer: Offer) -> bool:
        """Whether the agent reads these words by itself, in a rules file."""
        if self._rules is None:
            return False
        origins = offer.hit.section.about.get("origins", ())
        return self._rules.has_published(offer.hit.body) or any(self._rules.holds(*origin) for origin in origins)


def make_ready(paths: Paths, home: Path, now: datetime) -> None:
    """Build what a hook would not wait for. Claims come first, and are served while pages are being indexed."""
    from compound_memory.core.hooks.gone_code import search_for_displaced

    if is_on(home):
        from compound_memory.core.recall.meaning import Meaning

        ask_claims(paths, home, now, lambda index: (meaning := Meaning.of(paths, home, index)) and meaning.embed_all())
    ask_curated(paths, home, now, lambda indexes: None)
    facts = ask_claims(paths, home, now, lambda index: index.sections("line-memory:"))
    search_for_displaced(paths, _anchors(section.about for section in facts if not section.reason))


def _anchors(abouts: Iterable[About]) -> list[Anchor]:
    return [anchor for about in abouts for anchor in about.get("anchors", ())]


def _passages(section: Section) -> list[Hit]:
    return [] if section.reason else [Hit(section, at) for at in range(len(section.passages))]


def _holds_most_of(task: Task, hit: Hit) -> bool:
    return 2 * sum(task.subject.get(term, 0) for term in hit.terms) > sum(task.subject.values())


def _matching(hit: Hit) -> str:
    cause = f"It matches {', '.join(sorted(hit.terms))}" if hit.terms else "It is near in meaning"
    return f"{cause} ({hit.score:.2f} times the floor)."
