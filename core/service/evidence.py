"""Transcripts, preserved documents and registered outputs."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.intake import plan_ingest
from compound_memory.core.evidence.sessions import list_sessions, show_session
from compound_memory.core.intake import standing_intake
from compound_memory.core.intake.material import plan_history_sync, plan_session_sync
from compound_memory.core.outputs.capture import plan_capture
from compound_memory.core.outputs.lineage import plan_replay
from compound_memory.core.service.area import Area
from compound_memory.core.service.results import Capture, ListedSession, Listing, ShownSession, listing
from compound_memory.core.store.files import plain_errors
from compound_memory.core.store.operation import Operation


class Evidence(Area):
    def sync(self, paths: Sequence[Path] = (), *, former: Path | None = None, reason: str | None = None) -> Operation:
        """Import these transcripts or, with none, the project's, and those from its `former` folder."""
        given = {"former": former} if former else {}
        return self._operation("plan_session_sync", reason, plan_session_sync, list(paths), **given)

    def catch_up(self) -> bool:
        """Import what the hooks would have, had every agent reported its end. True if there was anything.

        It gives way to any writer, and asks no model. `sync` shows why something was not read.
        """
        workspace = replace(self._workspace, lock_seconds=standing_intake.LOCK_SECONDS)
        try:
            with plain_errors():
                is_on = standing_intake.is_on(workspace)
                return is_on and standing_intake.take_in(workspace, Evidence(workspace).sync).imported
        except CompoundMemoryError:
            return False

    def sync_git(self, revisions: str = "HEAD", *, reason: str | None = None) -> Operation:
        """Import the commit messages of this range that are not here yet."""
        return self._operation("plan_history_sync", reason, plan_history_sync, revisions)

    def sessions(self, limit: int | None = None) -> Listing[ListedSession]:
        with self._reading() as snapshot:
            return listing("sessions", list_sessions(snapshot), limit)

    def session(self, wanted: str, limit: int | None = None) -> ShownSession:
        with self._reading() as snapshot:
            return show_session(snapshot, wanted, limit)

    def ingest(self, paths: Sequence[Path] = (), *, reason: str | None = None) -> Operation:
        """Preserve these files or, with none, the project's rules files."""
        return self._operation("plan_ingest", reason, plan_ingest, list(paths))

    def capture_output(self, capture: Capture, *, reason: str | None = None) -> Operation:
        return self._operation("plan_capture", reason, plan_capture, capture)

    def replay_outputs(self, *, reason: str | None = None) -> Operation:
        return self._operation("plan_replay", reason, plan_replay)
