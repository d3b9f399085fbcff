"""`publish`: choosing the files, adopting their edits and writing their blocks."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import tomlkit

from compound_memory.core.agents.providers import PROVIDERS
from compound_memory.core.agents.wiring import is_wired
from compound_memory.core.documents.published import LINKED_FILE
from compound_memory.core.documents.rules_files import imports_in, place_of
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.publishing.adopting import adopt_edits
from compound_memory.core.publishing.edits import hand_edits
from compound_memory.core.publishing.layout import WORDS_DIGITS, active_rules, words_mark
from compound_memory.core.publishing.publication import Publication, real_name
from compound_memory.core.publishing.updating import StaleAmong, note_unfit, unfit_to_publish, update
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.git import ask_git
from compound_memory.core.store.intake_paths import has_private_name, locator_of
from compound_memory.core.store.paths import SETTINGS
from compound_memory.core.text.decoding import decode
from compound_memory.core.text.saved_text import SavedText

OPERATION = "publish"
DEFAULT_FILE = "AGENTS.md"
CODEX_BYTES = 32 << 10
# The file that each agent reads first, where that is not AGENTS.md.
_OWN_FILES = {"claude": "CLAUDE.md", "gemini": "GEMINI.md"}


def plan_publishing(draft: Draft, paths: Sequence[Path], remove: bool, rewrite: bool, stale_among: StaleAmong) -> None:
    """Publish in these files too or, with `remove`, no longer. `rewrite` drops the edits made by hand."""
    draft.intent.operation = OPERATION
    before = list(draft.settings.publish.files)
    named = [real_name(draft, str(path)) for path in paths if not (remove and _as_given(draft, path) in before)]
    if remove:
        named += [name for path in paths if (name := _as_given(draft, path)) in before]
        files = [name for name in before if paths and name not in named]
        if files == before:
            draft.report.note("Nothing is published there." if paths else "Nothing is published.")
            return
    else:
        files = list(dict.fromkeys([*before, *named])) or [real_name(draft, DEFAULT_FILE)]
    if toggled := {name: name in files for name in sorted({*before} ^ {*files})}:
        draft.intent.details["publishedFiles"] = toggled
    publish_in(draft, files, stale_among, adopt=not (remove or rewrite), rewrite=rewrite)


def publish_in(
    draft: Draft, files: Sequence[str], stale_among: StaleAmong, *, adopt: bool, rewrite: bool = False
) -> None:
    """Make these the published files, and bring all their lines up to date."""
    before = draft.settings.publish.files
    _refuse_unshared(draft, [*files, LINKED_FILE] if files else [])
    if not (adopt or rewrite) and (edited := hand_edits(draft, Publication(draft, before)).by_file()):
        raise CompoundMemoryError(
            "HAND_EDITS",
            f"{', '.join(edited)} has edits made by hand, which this would lose. "
            "Adopt them with `compound-memory publish`, or drop them with `publish --rewrite`.",
        )
    dropped = Publication(draft, [name for name in before if name not in files])
    for block in dropped.named if files else dropped.blocks:
        if block.exists:
            draft.write(block.name, block.without())
            draft.report.show("remove published rules", block.name, note="the facts stay in memory")
    if tuple(files) != before:
        _save_files(draft, files)
    if not files:
        return
    publication = Publication(draft, files)
    waiting = adopt_edits(draft, hand_edits(draft, publication)) if adopt else set()
    rules = active_rules(draft)
    unfit = unfit_to_publish(draft, rules, stale_among)
    wanted = {ref: rule for ref, rule in rules.items() if ref not in unfit}
    lines = [*rules.values(), *(rule for block in publication.blocks for rule in block.rules)]
    written = {one[:WORDS_DIGITS] for block in publication.named for one in publication.written(block)}
    update(draft, publication, ({words_mark(rule.words) for rule in lines} | written) - waiting, wanted, wholly=True)
    note_unfit(draft, rules, unfit)
    if any(change.state == "archived" for change in draft.changes):
        draft.report.note("If those lines were not deleted on purpose, `publish --rewrite` puts them back.")
    if new := [name for name in files if name not in before]:
        draft.report.note(
            f"This makes the team's facts instructions for every agent that loads {' or '.join(new)}, and no longer "
            "quoted data. From now on, each operation that changes a fact changes the file too. Commit it, "
            f"with {f'{LINKED_FILE} and ' if publication.linked.rules else ''}{SETTINGS}."
        )
    draft.report.note(*_unreached(draft, [block.name for block in publication.named]))


def _as_given(draft: Draft, path: Path) -> str:
    return Path(os.path.relpath(path, draft.root)).as_posix()


def _refuse_unshared(draft: Draft, files: Sequence[str]) -> None:
    feed = os.fsencode("".join(f"{name}\0" for name in files))
    ignored = (ask_git(draft.root, "check-ignore", "-z", "--stdin", feed=feed) or "") if draft.paths.in_git else ""
    for name in files:
        if name in ignored.split("\0") or has_private_name(name):
            why = "is one person's own file" if has_private_name(name) else "is ignored by git"
            advice = "Published rules are committed with the memory. Name another file, or stop ignoring this one."
            raise CompoundMemoryError("USAGE", f"{name} {why}. {advice}")


def _save_files(draft: Draft, files: Sequence[str]) -> None:
    saved = SavedText(draft.read(SETTINGS) or b"", SETTINGS)
    document = tomlkit.parse(saved.text)
    table = document.setdefault("publish", tomlkit.table())
    table["files"] = list(files)
    if files or len(table) > 1:
        text = document.as_string()
    else:
        del document["publish"]
        text = document.as_string().rstrip("\n") + "\n"
    draft.write(SETTINGS, saved.encode(text))


def _unreached(draft: Draft, files: Sequence[str]) -> Iterator[str]:
    """A note for each wired agent that will not load the rules."""
    for provider in PROVIDERS.values():
        if not is_wired(draft, provider):
            continue
        own = _OWN_FILES.get(provider.name, DEFAULT_FILE)
        loaded = [name for name in files if _loads(draft, provider.name, own, name)]
        if provider.name == "codex" and any(len(draft.read(name) or b"") > CODEX_BYTES for name in loaded):
            yield f"{provider.title} will not load all of {loaded[0]}: it stops at 32 KiB. Shorten the file."
        elif provider.name == "claude" and DEFAULT_FILE in files and not (loaded or (draft.root / own).exists()):
            yield f"{provider.title} loads {DEFAULT_FILE} only from 2.1.277 on. Put `@{DEFAULT_FILE}` in {own}."
        elif not loaded:
            importing = f", or add the line `@{files[0]}` to {own}" if provider.name in _OWN_FILES else ""
            remedy = f"Run `compound-memory publish {own}`{importing}."
            yield f"{provider.title} will not load {' or '.join(files)}. {remedy}"


def _loads(draft: Draft, provider: str, own: str, name: str) -> bool:
    """Whether the agent loads the file by its name, or through a link or an import in its own."""
    folder, providers = place_of(name) or ("", ())
    entry = draft.root / own
    if provider == "codex" and (draft.root / "AGENTS.override.md").exists():
        return False
    if (provider in providers and not folder) or locator_of(draft.root, entry) == name:
        return True
    if provider not in _OWN_FILES or not entry.is_file():
        return provider == "opencode" and name == "CLAUDE.md" and not entry.exists()
    return any(locator_of(draft.root, draft.root / path) == name for path in imports_in(decode(entry.read_bytes())))
