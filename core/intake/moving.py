"""Offering the transcripts that a project left under another path, before it was moved or renamed."""

import json
import shlex
from contextlib import suppress
from pathlib import Path

from compound_memory.core.store.draft import Draft
from compound_memory.core.store.files import write_durably
from compound_memory.core.store.git import ask_git
from compound_memory.core.store.paths import Paths, login_home
from compound_memory.core.store.tables import sources
from compound_memory.core.text.visible import counted

FILE = "roots.json"
SCHEMA = "compound-memory.roots.v1"
MAX_KEPT = 10


def note_root(paths: Paths) -> None:
    """Record the project's folder in the private store, which moves with it. The caller holds the lock."""
    if paths.root not in (roots := known_roots(paths)):
        kept = [str(root) for root in (paths.root, *roots)][:MAX_KEPT]
        write_durably(paths.private / FILE, json.dumps({"schemaVersion": SCHEMA, "roots": kept}).encode())


def offer_former_folders(draft: Draft) -> None:
    from compound_memory.core.evidence.transcripts.discovery import likely_folders

    environ, names = draft.workspace.environ, {draft.root.name}
    if draft.paths.folder == "." and (remote := ask_git(draft.root, "config", "--get", "remote.origin.url")):
        names.add(Path(remote.strip().replace(":", "/")).name.removesuffix(".git"))  # What a clone is first called.
    known = set(map(Path, sources.origins(draft)))
    for folder, count in likely_folders(
        known_roots(draft.paths), names - {""}, login_home(environ), environ, known
    ).items():
        draft.report.note(
            f"{counted(count, 'transcript')} came from {folder}, which is gone. If this project was there, "
            f"run `compound-memory sessions sync --from {shlex.quote(str(folder))}`."
        )


def known_roots(paths: Paths) -> list[Path]:
    with suppress(OSError, ValueError, LookupError, TypeError):
        return [Path(root) for root in json.loads((paths.private / FILE).read_bytes())["roots"]]
    return []
