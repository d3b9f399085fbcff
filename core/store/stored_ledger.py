"""The ledger of a checkout's receipt files, parsed only as far as each question needs.

A receipt that changes a record holds its ref, so a search of the bytes finds it. One more fact then costs a large
store little more than a small one, with no cache to go stale.
"""

import re
from collections.abc import ItemsView, Iterator, Mapping, ValuesView
from functools import cached_property

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.digests import digest_json
from compound_memory.core.store.ledger import Ledger, Standing, oldest_first, standings_of
from compound_memory.core.store.models import SCOPE_PREFIX, Kind, Receipt, receipt_file_name
from compound_memory.core.store.paths import PERSONAL, RECEIPTS
from compound_memory.core.text.decoding import load_json

# Past this many, parsing everything once is cheaper than searching again.
MOST_SEARCHES = 32

_NEVER_ESCAPED = re.compile(r'[A-Za-z0-9_:@."-]+')


class StoredLedger(Ledger):
    def __init__(self, files: dict[str, bytes], unreadable: dict[str, str]) -> None:
        self._files = files
        self._faults = unreadable
        self._parsed: dict[str, tuple[str, Receipt] | None] = {}
        self._searches = 0
        self.standings = self._lazy = _Standings(self)

    @cached_property
    def receipts(self) -> dict[str, Receipt]:  # type: ignore[override]
        return oldest_first(dict(filter(None, map(self.receipt_in, self._files))))

    @property
    def unreadable(self) -> dict[str, str]:  # type: ignore[override]
        for locator in self._files:
            self.receipt_in(locator)
        return dict(sorted(self._faults.items()))

    @cached_property
    def file_names(self) -> frozenset[str]:
        return frozenset((*self._files, *self._faults))

    def mentioning(self, *texts: str) -> dict[str, Receipt]:
        self._searches += 1
        if self._searches > MOST_SEARCHES or not all(map(_NEVER_ESCAPED.fullmatch, texts)):
            return self.receipts
        wanted = [text.encode() for text in texts]
        found = [name for name, data in self._files.items() if any(map(data.__contains__, wanted))]
        return oldest_first(dict(filter(None, map(self.receipt_in, [*found, *self._unsearchable]))))

    def of_kind(self, kind: Kind) -> Iterator[Standing]:
        signs = {"scope": [SCOPE_PREFIX], "page": ['"page"', '"dismissal"']}  # As format 1 has them too: see `Change`.
        return self._lazy.of_kind(kind, *signs.get(kind, [f'"{kind}"']))

    def at_most(self, kind: Kind) -> int:
        written = sum(data.count(f'"{kind}"'.encode()) for data in self._files.values())
        unsearched = sum(len(found[1].changes) for found in map(self.receipt_in, self._unsearchable) if found)
        return written + unsearched + len(self._lazy.staged)

    def receipt_in(self, locator: str) -> tuple[str, Receipt] | None:
        if locator not in self._parsed:
            self._parsed[locator] = self._parse(locator) if locator in self._files else None
        return self._parsed[locator]

    def _add(self, standing: Standing) -> None:
        self._lazy.staged[standing.ref] = self._lazy.known[standing.ref] = standing

    def _parse(self, locator: str) -> tuple[str, Receipt] | None:
        try:
            content = load_json(self._files[locator], locator)
            receipt, receipt_id = Receipt.parse(content, locator), digest_json(content)
            # A clone's receipt must not pass for the user's own.
            folder = locator.rpartition("/")[0] if locator.startswith(PERSONAL) else RECEIPTS
            is_in_place = locator == f"{folder}/{receipt_file_name(receipt.operation_id, receipt_id)}"
            if is_in_place and receipt.is_personal == locator.startswith(PERSONAL):
                return receipt_id, receipt
            self._faults[locator] = f"{locator} was edited. Restore it from git."
        except CompoundMemoryError as error:
            self._faults[locator] = error.message
        except UnicodeError:
            self._faults[locator] = f"{locator} is not text. Restore it from git."
        return None

    @cached_property
    def _unsearchable(self) -> list[str]:
        """The receipts that a search for bytes would miss: those saved as UTF-16, or with letters escaped."""
        return [name for name, data in self._files.items() if b"\0" in data or (b"\\" in data and b"\\u00" in data)]


class _Standings(Mapping[str, Standing]):
    """Standings by ref, made on demand and then kept, since a draft stages its changes on them."""

    def __init__(self, ledger: StoredLedger) -> None:
        self._ledger = ledger
        self._absent: set[str] = set()
        self._is_complete = False
        self.known: dict[str, Standing] = {}
        self.staged: dict[str, Standing] = {}  # those that no receipt has

    def __getitem__(self, ref: str) -> Standing:
        if not (self._is_complete or ref in self.known or ref in self._absent):
            receipts = self._ledger.mentioning(ref)
            if receipts is vars(self._ledger).get("receipts"):
                return self._all()[ref]
            self.known |= standings_of(receipts, lambda change: change.ref == ref)
            self._absent.add(ref)
        return self.known[ref]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all())

    def __len__(self) -> int:
        return len(self._all())

    def values(self) -> ValuesView[Standing]:
        return self._all().values()

    def items(self) -> ItemsView[str, Standing]:
        return self._all().items()

    def of_kind(self, kind: Kind, *signs: str) -> Iterator[Standing]:
        if self._is_complete or kind == "fact":
            found = self._all()
        else:
            stored = standings_of(self._ledger.mentioning(*signs), lambda change: change.kind == kind)
            found = {ref: self.known.setdefault(ref, standing) for ref, standing in stored.items()} | self.staged
        return (standing for standing in list(found.values()) if standing.kind == kind)

    def _all(self) -> dict[str, Standing]:
        if not self._is_complete:
            self.known = standings_of(self._ledger.receipts) | self.known
            self._is_complete = True
        return self.known
