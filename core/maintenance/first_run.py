"""The first run: finding what a project has, setting all of it up in one operation, and saying what to commit."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

from compound_memory.core.agents.manifests import is_shipped
from compound_memory.core.agents.providers import PROVIDERS
from compound_memory.core.agents.wiring import is_wired, named_providers, skill_locator
from compound_memory.core.documents.published import LINKED_FILE
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.commits import plan_git_sync
from compound_memory.core.evidence.survey import survey
from compound_memory.core.evidence.sync import plan_sync
from compound_memory.core.intake.extractor import model_offers
from compound_memory.core.intake.material import extract_from_import, find_documents
from compound_memory.core.intake.whole_databases import plan_cut_down
from compound_memory.core.intake.wiki_add import plan_documents
from compound_memory.core.llm.asking import choose_model
from compound_memory.core.llm.process import on_path
from compound_memory.core.maintenance.results import DOCS, HISTORY, MODEL, RULES, SESSIONS, Found
from compound_memory.core.maintenance.setup import plan_use
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.git import ask_git
from compound_memory.core.store.paths import VIEWS
from compound_memory.core.store.results import PreviewKeys, ReceiptKeys, ResultKeys
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.visible import counted

DOCS_FOLDERS = ("docs", "doc")
NAMED = 3  # files, before "and 4 more"


def find_all(snapshot: Snapshot) -> list[Found]:
    """What is here and not yet in memory, and then the agents that were not found."""
    transcripts = survey(snapshot, ()).changed
    used = [name for name in PROVIDERS if any(file.format.startswith(name) for file in transcripts)]
    agents = [_agent(snapshot, name, name in used) for name in PROVIDERS]
    found = [agent for agent in agents if agent.is_present]
    if transcripts:
        origin = f" of {_listed([PROVIDERS[name].title for name in used])}" if used else ""
        found.append(Found(SESSIONS, "Past sessions", f"{counted(len(transcripts), 'transcript')}{origin}"))
    # Where there is memory already, whoever set it up has chosen what the team takes from the repository.
    is_open = not snapshot.is_set_up
    documents = _documents(snapshot, (RULES, DOCS))
    if rules := _tried(snapshot, lambda draft: plan_documents(draft, documents | {"decisions": [], "vaults": []})):
        found.append(Found(RULES, "Rules files", _listed([step["ref"] for step in rules.report.steps]), is_open))
    if docs := _tried(snapshot, lambda draft: plan_documents(draft, documents | {"instructions": []})):
        about = f"{counted(len(docs.report.steps), 'document')} in {_folders(snapshot, documents)}"
        found.append(Found(DOCS, "Documents", about, is_open))
    if history := _tried(snapshot, _plan_history):
        found.append(Found(HISTORY, "Git history", counted(history.report.preview["commits"], "commit"), is_open))
    if asker := choose_model(snapshot, own_command=True):
        found.append(Found(MODEL, "Your model", f"{asker.name} writes down the lessons"))
    elif offers := [name.partition(":")[0] for name in model_offers(snapshot)]:
        found.append(Found(MODEL, "Your model", f"{' or '.join(offers)} writes down the lessons; asks first"))
    return found + [agent for agent in agents if not agent.is_present]


def plan_first_run(draft: Draft, chosen: Sequence[str]) -> None:
    """Set up what `find_all` named. Consent to a model is an operation of its own."""
    if SESSIONS in chosen:  # It stages the rest too, so that a session which goes on does not void the preview.
        plan_sync(draft, (), extract_from_import, first=lambda target, _: _plan_rest(target, chosen))
    else:
        _plan_rest(draft, chosen)
    draft.report.preview = PreviewKeys(summary=list(_summary(draft, chosen)))
    # The parts' own keys are for their commands, and some name private files.
    draft.report.receipt, draft.report.result, draft.report.count = ReceiptKeys(), ResultKeys(), None


def uncommitted(snapshot: Snapshot) -> list[str]:
    """The paths of memory, of agents' wiring and of the published rules that differ from the last commit."""
    paths = [".aiwg"]
    for provider in PROVIDERS.values():
        if is_wired(snapshot, provider):
            paths += [*provider.servers_files, provider.hooks_file, skill_locator(snapshot.root, provider)]
    if published := snapshot.settings.publish.files:
        paths += [*published, LINKED_FILE]
    status = ("--no-optional-locks", "status", "--porcelain", "-unormal", "--")
    return [path for path in dict.fromkeys(paths) if ask_git(snapshot.root, *status, f":(literal){path}")]


def _agent(snapshot: Snapshot, name: str, has_sessions: bool) -> Found:
    provider = PROVIDERS[name]
    if is_wired(snapshot, provider):
        return Found(name, provider.title, "already connected", is_ticked=False)
    programs = (name, f"{name}-agent")  # Cursor's CLI has the second name.
    if has_sessions or any(any(on_path(program, snapshot.workspace.environ)) for program in programs):
        return Found(name, provider.title, "connect it, so that it is told what you approve")
    return Found(name, provider.title, "not found here", is_ticked=False, is_present=False)


def _documents(snapshot: Snapshot, chosen: Sequence[str]) -> dict[str, list[Path]]:
    """The chosen kinds, in the form that `plan_documents` takes."""
    found = find_documents(snapshot)
    tops = [top for name in DOCS_FOLDERS if (top := snapshot.root / name).is_dir() and not top.is_symlink()]
    others = [one for one in (*found["decisions"], *found["vaults"]) if not any(map(one.is_relative_to, tops))]
    return {
        "instructions": found["instructions"] if RULES in chosen else [],
        "decisions": [*tops, *others] if DOCS in chosen else [],
        "vaults": [],
    }


def _tried(snapshot: Snapshot, planner: Callable[[Draft], None]) -> Draft | None:
    """The plan of one part alone; None if it has nothing to take, as in a project with no commit."""
    with suppress(CompoundMemoryError), closing(Draft(snapshot.workspace)) as draft:
        planner(draft)
        return draft if draft.report.steps else None
    return None


def _plan_history(draft: Draft) -> None:
    plan_git_sync(draft, "HEAD", extract_from_import)


def _plan_rest(draft: Draft, chosen: Sequence[str]) -> None:
    """Stage all but the transcripts."""
    extent, agents = draft.intent.extent, [name for name in chosen if name in PROVIDERS]
    operation = "sessions-sync"
    if agents or not draft.is_set_up:
        plan_use(draft, providers=agents)
        steps = draft.report.steps
        steps[:] = [step for step in steps if not (step["action"] == "activate" and is_shipped(step["ref"]))]
        operation = "use"
    adopted = len(draft.changes)
    if RULES in chosen or DOCS in chosen:
        plan_documents(draft, _documents(draft, chosen))
        if operation != "use":
            operation = draft.intent.operation
    if HISTORY in chosen:
        _plan_history(draft)
    if SESSIONS in chosen:
        plan_cut_down(draft)
    draft.memo("adopted", lambda: adopted)
    draft.intent.operation, draft.intent.extent = operation, extent


def _summary(draft: Draft, chosen: Sequence[str]) -> Iterator[str]:
    """The plan in a few sentences. It is read from what is staged, so it leaves out nothing that git will see."""
    written = [path for area, path in draft.writes if area == "project" and path not in VIEWS]
    copied = [str(change.meta["origin"]) for change in draft.changes if "origin" in change.meta]
    pages = len({change.ref for change in draft.changes if change.kind == "page"})
    held = [] if draft.is_set_up else ["the settings"]
    if adopted := draft.memo("adopted", int):
        held.append(f"{counted(adopted, 'record')} taken over from AIWG's files")
    if copied:
        held.append(f"a copy of {_listed(copied)}")
    if pages:
        held.append(f"the names of {counted(pages, 'document')}, which agents may then be shown")
    if draft.is_shared:
        held.append(f"a receipt that names you ({draft.workspace.actor})")
        yield f"For git, in .aiwg/: {'; '.join(held)}."
    if wiring := [path for path in written if not path.startswith(".aiwg/")]:
        agents = _listed([provider.title for provider in named_providers([one for one in chosen if one in PROVIDERS])])
        yield f"For git, to connect {agents}: {', '.join(wiring)}."
    private = []
    if transcripts := draft.report.preview.get("files") if SESSIONS in chosen else 0:
        private.append(counted(transcripts, "transcript"))
    if commits := draft.report.preview.get("commits"):
        private.append(counted(commits, "commit message"))
    if private:
        yield f"Private, on this machine: {' and '.join(private)}."
    yield "Nothing is committed or sent to a model, and nothing becomes a fact until you accept it."


def _folders(snapshot: Snapshot, documents: dict[str, list[Path]]) -> str:
    return _listed([f"{folder.relative_to(snapshot.root).as_posix()}/" for folder in documents["decisions"]])


def _listed(names: Sequence[str]) -> str:
    *first, last = names if len(names) <= NAMED + 1 else [*names[:NAMED], f"{len(names) - NAMED:,} more"]
    return f"{', '.join(first)} and {last}" if first else last
