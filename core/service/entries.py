"""Canonical context. Setting or revoking a value needs a reason."""

from pathlib import Path

from compound_memory.core.curation.retiring import plan_entry_revoke
from compound_memory.core.curation.rewording import plan_entry_rewording
from compound_memory.core.entries.bundles import export_bundle, plan_import
from compound_memory.core.entries.changes import plan_renew, plan_upsert
from compound_memory.core.history.listings import list_entries
from compound_memory.core.service.area import Area
from compound_memory.core.service.results import EntryFields, Export, ListedEntry, Listing, listing
from compound_memory.core.store.operation import Operation


class Entries(Area):
    def listed(self, *, retired: bool = False, limit: int | None = None) -> Listing[ListedEntry]:
        with self._reading() as snapshot:
            return listing("entries", list_entries(snapshot, retired), limit)

    def set(self, entry: EntryFields, *, reason: str | None) -> Operation:
        return self._operation("plan_upsert", reason, plan_upsert, entry)

    def edit(self, entry_id: str, value: str, source_ref: str, *, reason: str | None) -> Operation:
        return self._operation(
            "plan_entry_rewording", reason, plan_entry_rewording, entry_id, value, source_ref.strip()
        )

    def revoke(self, wanted: str, *, reason: str | None) -> Operation:
        return self._operation("plan_entry_revoke", reason, plan_entry_revoke, wanted)

    def renew(
        self, wanted: str, review_at: str | None, expires_at: str | None, *, reason: str | None = None
    ) -> Operation:
        return self._operation("plan_renew", reason, plan_renew, wanted, review_at, expires_at)

    def export(self) -> tuple[Export, list[str]]:
        """The bundle, and the entries left out of it because they hold a secret."""
        with self._reading() as snapshot:
            return export_bundle(snapshot)

    def import_bundle(self, path: Path, *, cross_workspace: bool = False, reason: str | None = None) -> Operation:
        return self._operation("plan_import", reason, plan_import, path, cross_workspace)
