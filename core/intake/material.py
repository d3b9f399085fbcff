"""Taking material in: transcripts and lists of facts."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from compound_memory.core.candidates.known_index import KnownIndex
from compound_memory.core.claims import ClaimIndex
from compound_memory.core.documents.fact_lists import fact_lines
from compound_memory.core.documents.published import block_emptied
from compound_memory.core.documents.rules_files import place_of
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.commits import plan_git_sync
from compound_memory.core.evidence.importing import Imported
from compound_memory.core.evidence.rules_search import find_rules_files
from compound_memory.core.evidence.sync import plan_sync
from compound_memory.core.facts.changes import NewFact, add_facts, check_bound
from compound_memory.core.facts.scopes import checked_scope
from compound_memory.core.guards.locators import minimize
from compound_memory.core.intake.moving import offer_former_folders
from compound_memory.core.intake.whole_databases import plan_cut_down
from compound_memory.core.llm.consent import load_consent
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.intake_paths import checked_file, has_private_name, is_ignored, locator_of, read_whole
from compound_memory.core.store.paths import SETTINGS
from compound_memory.core.store.results import IntakeCounts, Progress
from compound_memory.core.store.settings import load_user_settings
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.store.tables import Connection
from compound_memory.core.text.decoding import decode, encoding_notes, is_binary
from compound_memory.core.text.scope import Scope, ScopeChange
from compound_memory.core.wiki.pages import SUFFIXES

DECISION_FOLDERS = ("adr", "adrs", "decisions", "architecture-decisions", "decision-records")
SEARCHED_DEPTH = 4
COMPARED_IN_PREVIEW = 50


def plan_session_sync(draft: Draft, paths: Sequence[Path] = (), former: Path | None = None) -> None:
    """Import these transcripts, or those that discovery finds. `former` is a folder that the project was in."""
    plan_sync(draft, paths, extract_from_import, former, first=plan_cut_down)
    _note_what_a_model_adds(draft)
    if not (paths or former or draft.confirming):
        offer_former_folders(draft)


def plan_history_sync(draft: Draft, revisions: str) -> None:
    def derive(snapshot: Snapshot, connection: Connection, imported: Imported, progress: Progress) -> IntakeCounts:
        from compound_memory.core.candidates.harvest import harvest_import

        return harvest_import(snapshot, connection, imported, progress)

    plan_git_sync(draft, revisions, derive)
    _note_what_a_model_adds(draft)


def what_a_model_adds(snapshot: Snapshot) -> list[str]:
    """A note for a user who has no model on."""
    if load_consent(snapshot) or load_user_settings(snapshot.workspace.home).extractor.command:
        return []
    return [
        "No model is on, so only labelled lines (`Decision: …`) become candidates. A model would also find the "
        "lessons that nobody labelled: `compound-memory use --extractor` turns yours on."
    ]


def _note_what_a_model_adds(draft: Draft) -> None:
    if draft.has_effect:
        for words in what_a_model_adds(draft):
            draft.report.note(words)


def extract_from_import(
    snapshot: Snapshot, connection: Connection, imported: Imported, progress: Progress
) -> IntakeCounts:
    """Draw candidates from what was imported. The extractor loads only here, since no preview needs it."""
    from compound_memory.core.candidates.harvest import derive_from_import

    return derive_from_import(snapshot, connection, imported, progress)


def plan_line_add(
    draft: Draft,
    texts: Sequence[str] = (),
    source_ref: str | None = None,
    file: Path | None = None,
    scope: ScopeChange | None = None,
    personal: bool | None = None,
) -> None:
    """Add facts that the reviewer vouches for directly: these texts, or the lines of `file`.

    Unless `personal` says whose they are, they are the user's if the file is private, and else the team's.
    """
    draft.intent.operation = "line-add"
    sources = (minimize(source_ref),) if source_ref else ()
    facts = [NewFact(text, sources=sources) for text in texts]
    if file:
        content = read_whole(checked_file(draft.root, file, outside=True))
        text = _text_of(file, content)
        _refuse_far_too_many(text, file.name, draft.settings.line.max_active)
        lines = fact_lines(text)
        draft.report.notes += encoding_notes(content, file.name)
        if not personal and _is_private(draft, file):
            personal = personal is None
            fate = "The facts stay yours: --share-private would give" if personal else "This gives"
            draft.report.note(f"{file.name} is private. {fate} its lines to the team.")
        facts += [NewFact(text, f"Line {number} of {file.name}", sources) for number, text in lines]
    if len(facts) <= COMPARED_IN_PREVIEW and not draft.confirming:
        _warn_of_rivals(draft, facts)
    applies = checked_scope(draft.root, Scope.from_json(scope or {}))
    handles = add_facts(draft, [replace(fact, scope=applies, personal=bool(personal)) for fact in facts])
    check_bound(draft)
    draft.report.preview |= {"handles": handles, "duplicate": bool(facts) and not draft.changes}
    draft.report.result["handles"] = handles


def find_documents(snapshot: Snapshot) -> dict[str, list[Path]]:
    """What this project already wrote down: `instructions` files, `decisions` folders and Obsidian `vaults`."""
    found: dict[str, list[Path]] = {"instructions": find_rules_files(snapshot), "decisions": [], "vaults": []}
    for parent, folders, names in os.walk(snapshot.root):
        here = Path(parent)
        kind = "vaults" if ".obsidian" in folders else "decisions" if here.name.lower() in DECISION_FOLDERS else None
        if kind and here != snapshot.root and (folders or any(name.lower().endswith(SUFFIXES) for name in names)):
            found[kind].append(here)
            folders.clear()
        deep = len(here.relative_to(snapshot.root).parts) >= SEARCHED_DEPTH
        folders[:] = sorted(
            name for name in folders if not (deep or name[0] == "." or name in ("node_modules", "vendor"))
        )
    return found


def _is_private(snapshot: Snapshot, file: Path) -> bool:
    """Whether its name says so, git ignores it, or it is a rules file from outside the project."""
    locator = locator_of(snapshot.root, file)
    return has_private_name(file.name) or bool(is_ignored(snapshot, locator) if locator else place_of(file.as_posix()))


def _text_of(path: Path, content: bytes) -> str:
    if is_binary(content):
        raise CompoundMemoryError("NOT_A_DOCUMENT", f"{path} is not text. Save it as Markdown or plain text.")
    return block_emptied(decode(content))


def _refuse_far_too_many(text: str, name: str, bound: int) -> None:
    """Refuse a list whose first lines already hold too many facts, without parsing the rest."""
    *first, rest = re.split(r"(?<=\S)[ \t\r]*+\n", text, maxsplit=2 * bound + 100)
    if rest.strip() and len(first) > 2 * bound and len({fact for _, fact in fact_lines("\n".join(first))}) > bound:
        raise CompoundMemoryError(
            "LINE_MEMORY_FULL",
            f"{name} has more facts than the bound of {bound:,} active ones. Leave some out, serve it whole with "
            f"`compound-memory wiki add`, or raise line.max_active in {SETTINGS}.",
        )


def _warn_of_rivals(draft: Draft, facts: Sequence[NewFact]) -> None:
    """Note each new fact that seems to contradict a claim. It is added all the same."""
    index = ClaimIndex(KnownIndex(draft))
    for fact in facts:
        rivals = [ref for ref, relation in index.related(fact.text[:1000]) if relation == "contradiction"]
        draft.report.notes += [
            f"{fact.what} seems to contradict {ref}. Both will stand until you retire one." for ref in rivals[:3]
        ]
