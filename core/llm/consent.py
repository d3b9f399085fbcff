"""One user's consent that a model may read one project. It is kept in the user's own folder, never in the project."""

from pathlib import Path
from typing import Final, Literal

from pydantic import Field

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.llm.routes import Route
from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.models import Model, json_bytes
from compound_memory.core.store.paths import LOCAL_PRIVATE, SETTINGS
from compound_memory.core.store.settings import parse_settings
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import load_json

DAILY_CALLS = 30
_SCHEMA: Final = "compound-memory.consent.v3"


class Consent(Model):
    schema_version: Literal[
        "compound-memory.consent.v1", "compound-memory.consent.v2", "compound-memory.consent.v3"
    ] = _SCHEMA
    project: str  # the private store, which all worktrees share and whose place no clone can choose
    workspace_id: str  # so that another project in the same folder does not inherit it
    extractor: str
    daily_calls: int = Field(default=DAILY_CALLS, ge=0)
    route: str | None = None  # the endpoint and the kind of credential that the preview named; v1 has none

    @property
    def covers_rejections(self) -> bool:
        """The terms of earlier versions did not name them."""
        return self.schema_version == _SCHEMA

    def covers(self, route: Route) -> bool:
        return self.route == route.terms if self.route else not route.project_has_a_say


def load_consent(snapshot: Snapshot) -> Consent | None:
    file = snapshot.workspace.home / _file_name(snapshot)
    if _is_inside_project(snapshot) or not file.is_file():
        return None
    try:
        content = snapshot.user_files.get(_file_name(snapshot), file.read_bytes())
        consent = Consent.parse(load_json(content or b"", str(file)), str(file))
    except CompoundMemoryError:
        return None  # What cannot be read allows nothing. `use --extractor` replaces it.
    return consent if consent.workspace_id == snapshot.settings.workspace_id else None


def stage_consent(
    draft: Draft, extractor: str | None, daily_calls: int = DAILY_CALLS, route: str | None = None
) -> bool:
    """Give it or, with None, take it back. False if that changes nothing."""
    content = None
    if extractor:
        if _is_inside_project(draft):
            raise CompoundMemoryError(
                "UNSAFE_PATH",
                f"Your own settings folder, {draft.workspace.home}, is inside the project, where a clone could write. "
                "Set COMPOUND_MEMORY_HOME to a folder outside it.",
            )
        workspace_id = parse_settings(draft.read(SETTINGS)).workspace_id  # This same draft may be setting it up.
        consent = Consent(
            project=str(draft.paths.private),
            workspace_id=workspace_id,
            extractor=extractor,
            daily_calls=daily_calls,
            route=route,
        )
        content = json_bytes(consent.to_json())
    changed = draft.read_area("user", _file_name(draft)) != content
    draft.write(_file_name(draft), content, area="user", identity=f"{extractor} {daily_calls} {route}")
    early = _name_for(draft.root / LOCAL_PRIVATE)
    if content is None and (draft.workspace.home / early).exists():  # Or it would take over.
        draft.write(early, None, area="user", identity="off")
    return changed


def _file_name(snapshot: Snapshot) -> str:
    """The name of the consent's file. One given before `git init` keeps the name of the store's old place."""
    early = _name_for(snapshot.root / LOCAL_PRIVATE)
    usual = _name_for(snapshot.paths.private)
    home = snapshot.workspace.home
    return early if (home / early).exists() and not (home / usual).exists() else usual


def _name_for(store: Path) -> str:
    return f"consent/{short(digest(str(store)), 24)}.json"


def _is_inside_project(snapshot: Snapshot) -> bool:
    """Whether the user's folder lies in the project, where an agent's committed settings could point it."""
    return snapshot.workspace.home.resolve().is_relative_to(snapshot.root)
