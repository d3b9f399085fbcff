"""Setting a project up."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypedDict

from compound_memory.core.intake.extractor import FIND_ONE
from compound_memory.core.intake.material import find_documents
from compound_memory.core.intake.wiki_add import plan_documents
from compound_memory.core.maintenance.first_run import find_all, plan_first_run, uncommitted
from compound_memory.core.maintenance.results import Found
from compound_memory.core.maintenance.setup import plan_use
from compound_memory.core.service.area import SETTING_UP, Area
from compound_memory.core.store.git import ask_git
from compound_memory.core.store.operation import Operation
from compound_memory.core.store.paths import is_personal


class _UseOptions(TypedDict, total=False):
    extractor: tuple[str, int | None]
    local: bool
    semantic: bool | str


class Setup(Area):
    def use(
        self,
        addon: str | None = None,
        providers: Sequence[str] = (),
        *,
        remove: bool = False,
        local: bool = False,
        extractor: str | None = None,
        daily_calls: int | None = None,
        semantic: bool | str = False,
        reason: str | None = None,
    ) -> Operation:
        """`extractor` is a preset, `auto` for the best that is installed, or `off`.

        With `local`, Claude Code's hooks also go in the personal settings that it reads from a subfolder.
        `semantic` turns the encoder on, or with `remove` off. As text, it is a folder with a copy of the model.
        """
        given = _UseOptions(local=True) if local else _UseOptions()
        if semantic:
            given["semantic"] = semantic
        if extractor or daily_calls is not None:
            given["extractor"] = (extractor or FIND_ONE, daily_calls)
        return self._operation(SETTING_UP, reason, plan_use, addon, list(providers), remove, **given)

    def found(self) -> list[Found]:
        """What the first run offers."""
        with self._reading(set_up=False) as snapshot:
            return find_all(snapshot)

    def first_run(self, chosen: Sequence[str]) -> Operation:
        """Set up the items of `found` that have these names."""
        return self._operation(SETTING_UP, None, plan_first_run, list(chosen))

    def uncommitted(self) -> list[str]:
        with self._reading() as snapshot:
            return uncommitted(snapshot)

    def is_published(self) -> bool:
        with self._reading() as snapshot:
            return bool(snapshot.settings.publish.files)

    def has_had_team_facts(self) -> bool:
        with self._reading() as snapshot:
            return any(not is_personal(standing.ref) for standing in snapshot.ledger.of_kind("fact"))

    def start_repository(self) -> None:
        """Run `git init` in the demo's new folder. Memory works without git too, so this cannot fail."""
        ask_git(self._workspace.root, "init", "--quiet")

    def commit_sample(self) -> None:
        """Commit the demo's files in its own repository, never in one around it."""
        own = ("--git-dir=.git", "-c", "user.name=demo reviewer", "-c", "user.email=demo@example.com")
        ask_git(self._workspace.root, *own, "add", "--all")
        ask_git(self._workspace.root, *own, "commit", "--quiet", "--no-verify", "--message", "Start Parcelpost")

    def documents(self) -> dict[str, list[Path]]:
        """What the project already wrote down, by kind."""
        with self._reading(set_up=False) as snapshot:
            return find_documents(snapshot)

    def add_documents(self, found: Mapping[str, Sequence[Path]]) -> Operation:
        return self._operation("plan_documents", None, plan_documents, found)
