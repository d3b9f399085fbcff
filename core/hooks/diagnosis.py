"""Why an agent may be getting no memory, for `status`."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from compound_memory.core.agents.entries import CLAUDE_LOCAL_FILE
from compound_memory.core.agents.moments import START
from compound_memory.core.agents.providers import PROGRAM, PROVIDERS, Provider
from compound_memory.core.agents.results import AgentStatus
from compound_memory.core.agents.settings_files import OPENCODE_PLUGIN, SettingsFiles, has_plugin
from compound_memory.core.agents.wiring import NOT_ON_PATH, add_entries, is_on_path, is_wired
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.facts.facts import MAX_CHARACTERS
from compound_memory.core.hooks.applying import Gatherer
from compound_memory.core.hooks.hook_log import last_runs
from compound_memory.core.hooks.loaded_rules import LoadedRules
from compound_memory.core.hooks.offers import Addition
from compound_memory.core.hooks.settings import PROJECT_FILE, HookSettings
from compound_memory.core.store.git import project_folders
from compound_memory.core.store.paths import SETTINGS
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import decode
from compound_memory.core.text.visible import counted


def diagnose(snapshot: Snapshot) -> list[AgentStatus]:
    path, command_found = snapshot.workspace.environ.get("PATH", ""), is_on_path(snapshot)
    main = _main_checkout(snapshot)
    report: list[AgentStatus] = []
    for provider in PROVIDERS.values():
        wired, runs = is_wired(snapshot, provider), last_runs(snapshot.paths, provider.name)
        advice = []
        if wired:
            if not command_found:
                advice.append(NOT_ON_PATH)
            advice += [*_of_settings(snapshot, provider), *_of_subfolder(snapshot, provider)]
            if not runs:
                advice.append(f"No hook of {provider.title} has run here yet. {provider.first_run}")
        elif main and provider.has_hooks_in(main):
            advice.append(
                f"{provider.title} is wired in {main}, but this worktree lacks {provider.hooks_file}. "
                f"Commit it there and merge it, or run {_wiring_command(provider)} here."
            )
        report.append(
            {
                "name": provider.name,
                "title": provider.title,
                "installed": bool(shutil.which(provider.name, path=path)),
                "wired": wired,
                "commandFound": command_found,
                "lastRan": runs,
                "advice": advice,
            }
        )
    return report


def worktree_warnings(snapshot: Snapshot) -> list[str]:
    """Warn if only the main checkout has memory, since `use` here would start a second one."""
    main = None if snapshot.is_set_up else _main_checkout(snapshot)
    if main is None or not (main / SETTINGS).is_file():
        return []
    return [f"{main} has memory that this worktree's branch lacks. Commit its .aiwg there, and merge that in here."]


def overflow_warnings(snapshot: Snapshot) -> list[str]:
    """Warn if what every session should start with is more than the start hook gives some wired agent."""
    paths, home, environ = snapshot.paths, snapshot.workspace.home, snapshot.workspace.environ
    budget = HookSettings(paths.root, home).budgets[START.name]
    # Most stores have too little that could be always on, and are spared the index.
    could_be = sum(standing.kind in ("scope", "entry") for standing in snapshot.ledger.standings.values())
    if could_be * MAX_CHARACTERS < min(budget, START.budget) // 2:
        return []

    def left_out(provider: Provider | None) -> int:
        addition = Addition(budget, (), lambda text: provider is None or provider.overflow(text) <= 1)
        rules = LoadedRules(str(paths.root), provider.name, environ) if provider else None
        Gatherer(paths, home, snapshot.workspace.clock(), addition, rules, hurries=False).add_claims(standing=True)
        return len(addition.overflow())

    wired = [provider for provider in PROVIDERS.values() if provider.has_hooks_in(paths.root)]
    if not (count := max(map(left_out, wired)) if wired else left_out(None)):
        return []
    return [
        f"Always-on memory overflows the start budget, and a session starts without {counted(count, 'item')} of it. "
        f"Narrow some with `{PROGRAM} line scope HANDLE --no-always`, or raise start.budget in {PROJECT_FILE}."
    ]


def _of_settings(snapshot: Snapshot, provider: Provider) -> Iterator[str]:
    files = SettingsFiles(snapshot)
    try:
        is_bare = not has_plugin(provider) and files.json(provider.hooks_file).has_bare_hooks(provider)
        plugin = files.content(provider.hooks_file) if has_plugin(provider) else None
        names = (provider.hooks_file, CLAUDE_LOCAL_FILE) if provider.name == "claude" else ()
        disabling = [name for name in names if SettingsFiles(snapshot).json(name).disables_hooks()]
        add_entries(files, provider)
    except CompoundMemoryError as error:
        yield f"{provider.title}'s settings could not be checked. {error.message}"
        return
    for name in disabling:
        yield f"`disableAllHooks` in {name} keeps {provider.title} from running any hook. Remove it."
    if plugin and OPENCODE_PLUGIN.is_unedited(plugin) and decode(plugin).split() != OPENCODE_PLUGIN.text().split():
        yield f"{provider.hooks_file} is another release's, and may not load or pause. Run {_wiring_command(provider)}."
    if is_bare:
        yield (
            f"{provider.title}'s hooks are an earlier release's, and fail for a teammate who lacks `{PROGRAM}`. "
            f"Run {_wiring_command(provider)}, and commit the change."
        )
    elif edited := [settings.locator for settings in files.edited()]:
        yield (
            f"{provider.title}'s wiring in {' and '.join(edited)} is incomplete, or an earlier release's. "
            f"Run {_wiring_command(provider)}."
        )


def _of_subfolder(snapshot: Snapshot, provider: Provider) -> Iterator[str]:
    try:
        is_below = snapshot.root in Path.cwd().parents
    except OSError:
        return
    if not is_below or provider.searches_upwards:
        return
    advice = f"Started in this subfolder, {provider.title} runs no hook of ours. Start it in {snapshot.root}"
    if provider.name != "claude" or snapshot.paths.folder != ".":
        yield f"{advice}."
    elif provider.hook_command(START) not in decode(SettingsFiles(snapshot).content(CLAUDE_LOCAL_FILE) or b""):
        yield f"{advice}, or run `{PROGRAM} use --provider claude --local`."


def _main_checkout(snapshot: Snapshot) -> Path | None:
    """The project's folder in the main checkout, if this is another worktree."""
    others = project_folders(snapshot.root)[1:] if snapshot.paths.checkout != "main" else []
    return next(iter(others), None)


def _wiring_command(provider: Provider) -> str:
    return f"`{PROGRAM} use --provider {provider.name}`"
