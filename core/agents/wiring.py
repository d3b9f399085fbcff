"""Wiring agents up to this memory, and unwiring them: the skill, the server and the hooks."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from compound_memory.core.agents.entries import (
    CLAUDE_LOCAL_FILE,
    CLAUDE_PERMISSION,
    PERMISSIONS,
    SERVERS,
    is_our_server,
)
from compound_memory.core.agents.manifests import PRODUCT
from compound_memory.core.agents.providers import PROGRAM, PROVIDERS, Provider
from compound_memory.core.agents.settings_files import OPENCODE_PLUGIN, SKILL, SealedFile, SettingsFiles, has_plugin
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import decode
from compound_memory.core.text.saved_text import SavedText

READS_SESSIONS = (
    "From now on, this project's new sessions are read in the background and kept privately. "
    "They give candidates only; nothing becomes memory until a person approves it."
)
NOT_ON_PATH = (
    f"`{PROGRAM}` is not on PATH, so agents cannot start it. "
    "Add its folder to PATH, or run `pipx install .` in its source folder."
)
_CLAUDE = PROVIDERS["claude"]


def named_providers(names: Sequence[str]) -> list[Provider]:
    if unknown := [name for name in names if name not in PROVIDERS]:
        message = f"{unknown[0][:60]!r} is not a provider. Give one of: {', '.join(PROVIDERS)}."
        raise CompoundMemoryError("UNKNOWN_PROVIDER", message)
    return [provider for name, provider in PROVIDERS.items() if name in names]


def wire(draft: Draft, providers: Sequence[Provider], *, local: bool = False) -> None:
    files = SettingsFiles(draft)
    for provider in providers:
        if not add_entries(files, provider):
            locator = files.servers(provider).locator
            draft.report.note(f"{locator} has your own server named {PROGRAM}. It is left as it is.")
        elif provider.name in PERMISSIONS:
            draft.report.note(
                f"{PERMISSIONS[provider.name]} lets {provider.title} call our five tools, and no others, "
                "without asking. They read memory or propose; none approves."
            )
    if local:
        _add_claude_hooks(files, CLAUDE_LOCAL_FILE, allow=is_our_server(_CLAUDE, files.servers(_CLAUDE).server()))
        draft.report.note(f"{CLAUDE_LOCAL_FILE} is for you alone. Keep it out of git.")
    for locator, whole in whole_files(draft, providers).items():
        present = draft.read(locator)
        if present is not None and not whole.is_unedited(present):
            draft.report.note(f"{locator} is your own {whole.kind}, or was edited. It is left as it is.")
        elif decode(present or b"") != whole.text():
            _stage(draft, locator, SavedText(present or b"", locator).encode(whole.text()), f"our {whole.kind}")
    for settings in files.edited():
        if settings.found_empty:
            found = draft.intent.details.setdefault("foundEmpty", {})
            found[settings.locator] = list(map(list, settings.found_empty))
        _stage(draft, settings.locator, files.encoded(settings))
    draft.report.notes += [READS_SESSIONS, *(provider.first_run for provider in providers)]
    if not is_on_path(draft):
        draft.report.note(NOT_ON_PATH)


def add_entries(files: SettingsFiles, provider: Provider) -> bool:
    """Bring the agent's settings up to date, in memory. False if its server of our name is the user's own."""
    servers = files.servers(provider)
    is_ours = servers.server() is None or is_our_server(provider, servers.server())
    if is_ours and servers.server() != SERVERS[provider.name]:
        servers.set_server(SERVERS[provider.name])
    if provider is _CLAUDE:
        _add_claude_hooks(files, provider.hooks_file, allow=is_ours)
    elif not has_plugin(provider):
        files.json(provider.hooks_file).add_hooks(provider)
    return is_ours


def unwire(draft: Draft, providers: Sequence[Provider]) -> None:
    files = SettingsFiles(draft)
    staying = [other for other in PROVIDERS.values() if other not in providers and is_wired(draft, other)]
    for provider in providers:
        shared = {locator for other in staying for locator in other.servers_files}
        servers = [files.open(locator) for locator in provider.servers_files if files.mention_us(locator)]
        theirs = [each for each in servers if each.server() is not None and not is_our_server(provider, each.server())]
        for settings in servers:
            if settings in theirs:
                draft.report.note(f"The server {PROGRAM} in {settings.locator} is yours, or was edited. It stays.")
            elif settings.server() is not None and settings.locator not in shared:
                settings.remove_server()
        for locator in [provider.hooks_file, CLAUDE_LOCAL_FILE] if provider is _CLAUDE else [provider.hooks_file]:
            if files.mention_us(locator) and not has_plugin(provider):
                files.json(locator).remove_hooks(provider)
                if provider is _CLAUDE and not theirs:
                    files.json(locator).disallow(CLAUDE_PERMISSION)
    in_use = whole_files(draft, staying)
    for locator, whole in whole_files(draft, providers).items():
        if locator not in in_use and (present := files.content(locator)):
            if whole.is_unedited(present):
                _stage(draft, locator, None, f"our {whole.kind}")
            else:
                draft.report.note(f"{locator} is your own {whole.kind}, or was edited. It stays.")
    for settings in files.edited():
        _stage(draft, settings.locator, files.encoded(settings))


def whole_files(snapshot: Snapshot, providers: Sequence[Provider]) -> dict[str, SealedFile]:
    skills = {skill_locator(snapshot.root, provider): SKILL for provider in providers}
    return skills | {provider.hooks_file: OPENCODE_PLUGIN for provider in providers if has_plugin(provider)}


def is_wired(snapshot: Snapshot, provider: Provider) -> bool:
    """Whether it has our hooks, or our server in a file that no other agent reads."""
    files = SettingsFiles(snapshot)
    others = {locator for other in PROVIDERS.values() if other is not provider for locator in other.servers_files}
    own = [locator for locator in provider.servers_files if locator not in others and files.mention_us(locator)]
    try:
        return files.has_hooks(provider) or any(files.open(locator).server() is not None for locator in own)
    except CompoundMemoryError:
        return True  # It names us and cannot be parsed.


def is_on_path(snapshot: Snapshot) -> bool:
    return bool(shutil.which(PROGRAM, path=snapshot.workspace.environ.get("PATH", "")))


def _add_claude_hooks(files: SettingsFiles, locator: str, *, allow: bool) -> None:
    files.json(locator).add_hooks(_CLAUDE)
    if allow:
        files.json(locator).allow(CLAUDE_PERMISSION)


def _stage(draft: Draft, locator: str, content: bytes | None, note: str | None = None) -> None:
    before = draft.read(locator)
    action = "create" if before is None else "delete" if content is None else "edit"
    draft.write(locator, content)
    draft.report.show(action, locator, before=_shown(before), after=_shown(content), note=note)


def _shown(content: bytes | None) -> str | None:
    return None if content is None else decode(content)


def skill_locator(root: Path, provider: Provider) -> str:
    """Projects often link one agent's skills to another's. A link is followed only while it stays in the project."""
    locator = f"{provider.skills}/{PRODUCT}/SKILL.md"
    try:
        return (root / locator).parent.resolve().joinpath("SKILL.md").relative_to(root).as_posix()
    except (ValueError, RuntimeError, OSError):
        return locator
