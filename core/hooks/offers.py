"""Turns what applies into what is added: nothing twice, no dispute by halves, and within the budget."""

from __future__ import annotations

from compound_memory.core.hooks.told import checksum
from compound_memory.core.recall.packing import NOTICE, NOTICE_FROM, claim_of, item_of, runs_of
from compound_memory.core.recall.render import render_instruction, render_items, wrapped
from compound_memory.core.store.digests import PREFIX, digest_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection

    from compound_memory.core.index.matching import Section
    from compound_memory.core.recall.ranking import Hit
    from compound_memory.core.recall.results import PackItem

SHOWN_ID = len(PREFIX) + 12
MORE = "Some always-on memory did not fit here. The memory_search tool finds the rest.\n"
_WRAPPER = len(wrapped("0" * SHOWN_ID, ""))


class Offer:
    """A passage that applies. `rivals` are served with it or not at all."""

    def __init__(self, hit: Hit, why: str, rivals: Collection[Offer] = (), *, standing: bool = False) -> None:
        self.hit, self.why, self.rivals, self.standing = hit, why, rivals, standing
        about = hit.section.about
        self.locator = about["locator"]
        self.tier = "wiki" if about["kind"] == "page" else "line"
        # The first key is its own; the others are what its twins look for.
        words = checksum(claim_of(hit))
        if about["kind"] == "fact":
            self.keys = [self.locator, words]
        else:
            # Under another heading or key, the same words are another claim.
            self.keys = [checksum(f"{hit.title}\n{words}")]
            if about["kind"] == "canonical":
                self.keys.append(self.locator)
        self.twins = [words, *about.get("sameAs", ())]


class Addition:
    """What one hook adds. `fits` says whether the agent takes a text whole."""

    def __init__(self, budget: int, told: Collection[str], fits: Callable[[str], bool] = lambda text: True) -> None:
        self.offers: list[Offer] = []
        self.left_out: list[tuple[Offer, str]] = []
        self.instructions: list[str] = []
        self._budget, self._told, self._fits = budget, set(told), fits
        self._text = " " * _WRAPPER
        self._speaks_anyway = False

    def instruct(self, guidance: list[str], *, anyway: bool) -> None:
        """Add the notice and the project's guidance, unless told before. With `anyway`, guidance alone makes a pack."""
        for text in [NOTICE, *guidance] if self._budget >= NOTICE_FROM else guidance:
            if checksum(text) not in self._told and self._take_room(render_instruction(text), self._budget // 2):
                self.instructions.append(text)
                self._speaks_anyway |= anyway and text != NOTICE

    def add(self, offer: Offer, most: int | None = None) -> str | None:
        """Add an offer, or return why it was left out. `most` is a size for the pack that is under its budget."""
        if reason := self._add(offer, self._budget if most is None else min(most, self._budget)):
            self.left_out.append((offer, reason))
        return reason

    def size(self) -> int:
        return len(self._text)

    def overflow(self) -> list[Offer]:
        """What every session should start with, and did not fit."""
        return [offer for offer, reason in self.left_out if offer.standing and reason == "total-budget"]

    def keys(self) -> list[str]:
        """What the agent knows once it has read this."""
        if not self.offers and not self._speaks_anyway:
            return []
        return [*map(checksum, self.instructions), *(key for offer in self.offers for key in offer.keys)]

    def drop(self, keys: Collection[str]) -> None:
        """Take out what another hook is telling."""
        self.offers = [offer for offer in self.offers if offer.keys[0] not in keys]
        self.instructions = [text for text in self.instructions if checksum(text) not in keys]

    def items(self) -> list[PackItem]:
        """The pack's items in the order of the offers, with neighbouring passages merged."""
        by_section: dict[Section, list[Offer]] = {}
        for offer in self.offers:
            by_section.setdefault(offer.hit.section, []).append(offer)
        return [
            {**_item(offers[0].tier, run), "why": offers[0].why}
            for offers in by_section.values()
            for run in runs_of(sorted((offer.hit for offer in offers), key=lambda hit: hit.at))
        ]

    def rendered(self) -> tuple[str, str]:
        """The pack's id and its text, which is empty if there is nothing to say."""
        if not self.keys() and not self.overflow():
            return "", ""
        body = "".join(map(render_instruction, self.instructions)) + render_items(self.items(), lean=True)
        pack_id = digest_json(["unasked", body])
        text = wrapped(pack_id[:SHOWN_ID], body)
        return pack_id, text + MORE if self.overflow() else text

    def _add(self, offer: Offer, most: int) -> str | None:
        if offer.keys[0] in self._told:
            return "already-served"
        if any(key in self._told for key in offer.twins):
            return "duplicate-claim"
        group = [offer, *(rival for rival in offer.rivals if rival.keys[0] not in self._told)]
        # What an item costs depends on the one before it, whose label it may share.
        last = [_item(one.tier, [one.hit]) for one in self.offers[-1:]]
        text = render_items([*last, *(_item(one.tier, [one.hit]) for one in group)], lean=True)
        text = text.removeprefix(render_items(last))
        if not self._take_room(text, most - len(MORE) if offer.standing or self.overflow() else most):
            return "total-budget"
        self.offers += group
        self._told.update(key for one in group for key in one.keys)
        return None

    def _take_room(self, text: str, most: int) -> bool:
        if len(self._text) + len(text) > most or not self._fits(self._text + text + MORE):
            return False
        self._text += text
        return True


def _item(tier: str, run: list[Hit]) -> PackItem:
    item = item_of(tier, run)
    item["citation"] = item["citation"].removeprefix("line-memory:")
    return item
