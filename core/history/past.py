"""Memory as it stood at a moment, by this checkout's receipts. What was erased since stays erased."""

import os
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, date, datetime, time
from pathlib import Path
from tempfile import TemporaryDirectory

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.recall.context import build_pack
from compound_memory.core.recall.results import Pack, PackOptions
from compound_memory.core.store.digests import digest, timestamp
from compound_memory.core.store.git import ask_git, require_git
from compound_memory.core.store.ledger import Ledger
from compound_memory.core.store.paths import SETTINGS
from compound_memory.core.store.purged import escaped_purge, was_erased
from compound_memory.core.store.revisions import shared_files_at
from compound_memory.core.store.settings import parse_settings
from compound_memory.core.store.snapshot import PinnedPaths, Snapshot, snapshot_of
from compound_memory.core.store.tables import page_images
from compound_memory.core.store.workspace import Workspace
from compound_memory.core.text.decoding import decode
from compound_memory.core.text.visible import counted
from compound_memory.core.wiki.in_place import standing_in_place
from compound_memory.core.wiki.pages import is_page
from compound_memory.core.wiki.statements import load_statements
from compound_memory.core.wiki.topics import REF_PREFIX, TOPICS, bullet_refs, page_of


def moment_meant(text: str, time_of_day: time = time.max) -> datetime:
    """Parse a date or a time. A plain date is by default the end of that day, and with no offset it is UTC."""
    try:
        with suppress(ValueError):
            return datetime.combine(date.fromisoformat(text), time_of_day, UTC)
        moment = datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        advice = "Give a date like 2027-03-31, or a time like 2027-03-31T12:00Z."
        raise CompoundMemoryError("USAGE", f"{text[:100]} is not a date. {advice}") from None


class PastSnapshot(Snapshot):
    """The store at an earlier moment: its records by the receipts up to then, its pages and settings from git."""

    def __init__(self, present: Snapshot, moment: datetime) -> None:
        self._present, self.is_past = present, timestamp(moment) < present.now
        super().__init__(replace(present.workspace, clock=lambda: moment, environ={"COMPOUND_MEMORY_HOME": os.devnull}))
        self.personal_root = present.personal_root
        self.pages_lost: set[str] = set()
        self.purged = present.purged
        receipts = present.ledger.receipts.items()
        self.ledger = Ledger({name: receipt for name, receipt in receipts if receipt.completed_at <= self.now}, {})

    def with_its_settings(self) -> "PastSnapshot":
        if self.is_past and (settings := self._committed(SETTINGS)):
            self.settings = parse_settings(settings)
        return self

    def read(self, locator: str) -> bytes | None:
        if not (self.is_past and (is_page(locator) or standing_in_place(self._present, locator))):
            return super().read(locator)
        if page_of(locator) != locator:
            return None  # A statement's own file. Its topic gets it from the records.
        content = self._page_then(locator)
        return self._topic_then(locator, content) if locator.startswith(f"{TOPICS}/") else content

    def _page_then(self, locator: str) -> bytes | None:
        """A page's text at that moment. One that was deleted or redacted since is not looked for: it may be secret."""
        content = super().read(locator)
        then, since = (snapshot.ledger.standings.get(locator) for snapshot in (self, self._present))
        if since and (was_erased(since) or escaped_purge(self._present, since)):
            content = None
        vouched = then.latest.change.digest if then else None
        if content is not None and vouched in (digest(content), digest(decode(content))):
            return content
        earlier = None
        operations = {event.receipt.operation for event in since.history} if since else set()
        if content is not None and operations.isdisjoint(("purge", "wiki-redact")):
            image = page_images.text(self, locator, vouched) if vouched else None
            earlier = self._committed(locator) if image is None else image.encode()
        if earlier is None and then and not locator.startswith(f"{TOPICS}/"):
            self.pages_lost.add(locator)
        return earlier

    def _topic_then(self, locator: str, content: bytes | None) -> bytes | None:
        statements = self.memo("statements", lambda: load_statements(self))
        bullets = [
            f"- {one.record.value} ^{one.standing.ref.removeprefix(REF_PREFIX)}"
            for one in statements
            if one.record.page == locator and one.standing.state == "active"
        ]
        written = decode(content) if content else f"# {Path(locator).stem.replace('-', ' ').capitalize()}"
        prose = "\n".join(line for line in written.split("\n") if not bullet_refs(line)).rstrip()
        return "\n".join([prose, "", *bullets, ""]).encode() if bullets or "\n" in prose else None

    def _committed(self, locator: str) -> bytes | None:
        """A file as the last commit before that moment had it."""
        asked = ("rev-list", "-1", "--first-parent", f"--before={self.now[:19]}Z", "HEAD")
        if not (commit := self.memo("commit", lambda: (ask_git(self.root, *asked) or "").strip())):
            if self.paths.in_git:
                self.memo("git answers", lambda: require_git(self.root))
            return None
        if locator.startswith(".aiwg/"):
            return self.memo("committed", lambda: shared_files_at(self.root, commit)).get(locator)
        text = ask_git(self.root, "cat-file", "blob", f"{commit}:./{locator}")
        return None if text is None else os.fsencode(text)


def pack_then(workspace: Workspace, task: str, as_of: str, options: PackOptions) -> Pack:
    """The pack for `task` as of a date, indexed in a temporary folder. The user's own files have no history."""
    moment = moment_meant(as_of)
    with (
        closing(snapshot_of(workspace)) as present,
        closing(PastSnapshot(present, moment).with_its_settings()) as past,
        TemporaryDirectory(prefix="compound-memory-") as folder,
    ):
        paths = PinnedPaths(past, Path(folder))
        pack = build_pack(paths, Path(folder), task, now=moment, **options | {"touch": False})
    if past.pages_lost:
        pack["warnings"].append(f"{counted(len(past.pages_lost), 'page')} left out: the text of that date is gone.")
    return pack
