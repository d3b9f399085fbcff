"""Untrusted text, errors, themes, and the one table of actions."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from console import sample as said
from console.driver import NARROW, running
from textual.actions import parse

from compound_memory.app.console import history, queue_pane
from compound_memory.app.console.actions import ACTIONS, PANES, actions_at
from compound_memory.core.service.triage import Triage
from compound_memory.core.text.visible import visible

BRACKETS = "[/ list[int] [[Page]] [/b] [@click=app.quit]x $y"
CONTROLS = "\x1b[31m\x9b2J\u202e"
DOCS = Path(__file__).parents[2] / "docs/console.md"

# How each place of the table is reached.
PLACES = {
    "queue": [], "findings": ["2"], "maintain": ["3"], "filter": ["/"], "candidate": ["enter"],
    "finding": ["2", "enter"], "browser": ["b"], "history": ["h"], "usage": ["W"], "playground": ["p"],
    "confirm": ["r", "c"], "form": ["b", "a"], "menu": ["b", "M"], "checklist": ["U"],
    "palette": [":"], "reading": ["l"], "help": ["?"],
}  # fmt: skip


async def test_brackets_appear_literally_everywhere(project):
    project.git("config", "user.name", "[/] [b]")
    project.apply("line", "add", f"The parser reads {BRACKETS} in 30 seconds.", "--reason", BRACKETS)
    project.propose(f"The parser reads {BRACKETS} in 60 seconds.")
    project.write(".aiwg/wiki/[b]old.md", f"# {BRACKETS}\n\n[[gone]]\n")
    async with running(project, (200, 40)) as console:
        assert "[/] [b]" in console.screen.splitlines()[0]
        assert "[b]old.md" in console.screen
        tours = [
            ["enter"],
            ["enter", "e"],
            ["enter", "s", "c"],
            ["2", "G", "enter"],
            ["2", "g", "enter"],
            ["3", "enter"],
        ]
        tours += [["b"], ["b", "right"], ["h"], ["p", *"parser"], ["/", *BRACKETS, "enter"]]
        for keys in tours:
            await console.press("1", *keys)
            assert (BRACKETS if keys[0] != "3" else "list") in console.screen, keys
            await console.press("escape", "escape")
        console.app.notify(BRACKETS, title="[/]")
        await console.until(lambda: BRACKETS in console.screen)


async def test_escapes_and_bidi_controls_become_visible_text(sample):
    with closing(sqlite3.connect(sample.private / "catalog.sqlite")) as catalog, catalog:
        catalog.execute("UPDATE candidates SET assertion = ? || assertion, type = ?", [CONTROLS, "\x1b"])
        catalog.execute("UPDATE events SET text = text || ?", [CONTROLS])
    sample.write(".aiwg/wiki/a.md", f"# T{CONTROLS}\n\n{CONTROLS}\n")
    async with running(sample) as console:

        def check():
            assert "\\x1b" in console.screen
            assert visible(console.screen) == console.screen

        for keys in ([], ["enter"], ["enter", "e"], ["b", "right"], ["b", "right", "e"]):
            await console.press(*keys)
            check()
            await console.press("escape", "escape")
        for keys in (["p"], ["b", "a"]):
            await console.press(*keys)
            await console.paste(CONTROLS)
            check()
            await console.press("escape", "escape")


async def test_an_unreadable_store_is_a_message_and_mending_it_needs_no_restart(sample):
    settings = sample.root / ".aiwg/compound-memory.toml"
    good = settings.read_bytes()
    settings.write_bytes(b"format = [")
    async with running(sample, poll_seconds=0.01) as console:
        assert "is not valid TOML" in console.screen
        await console.press("b")
        assert "is not valid TOML" in console.toasts
        settings.write_bytes(good)
        await console.until(lambda: "7 pending" in console.screen)


async def test_a_corrupt_catalog_is_degraded_and_repaired_from_maintain(sample):
    (sample.private / "catalog.sqlite").write_bytes(b"not a database" * 100)
    async with running(sample) as console:
        assert "degraded" in console.screen
        assert "catalog is corrupt" in console.screen
        await console.press("3", "enter")
        await console.confirm()
        assert "degraded" not in console.screen


@pytest.mark.parametrize(
    ("owner", "name", "key"),
    [(Triage, "open", "enter"), (queue_pane.QueuePane, "action_order", "o"), (history, "_draw", "h")],
    ids=["in the core", "in an action", "in drawing"],
)
async def test_a_crash_prints_no_memory(sample, monkeypatch, capfd, owner, name, key):
    def crash(*values):
        claim = said.MIGRATIONS
        raise ValueError(claim)

    monkeypatch.delenv("COMPOUND_MEMORY_DEBUG")
    monkeypatch.setattr(owner, name, crash)
    with pytest.raises(Exception, match="Migrations"):
        async with running(sample) as console:
            await console.press(key)
    printed = "".join(capfd.readouterr())
    assert "failed unexpectedly (ValueError)" in " ".join(printed.split())
    assert "Migrations run" not in printed
    assert console.app.return_code == 1


async def test_the_theme_is_kept_beside_the_users_other_settings(project, home):
    settings = home / "compound-memory/settings.toml"
    settings.parent.mkdir(exist_ok=True)
    settings.write_text("# mine\n[extractor]\ntimeout = 5\n")
    async with running(project) as console:
        await console.press("T")
    async with running(project) as console:
        assert not console.app.current_theme.dark
    assert "# mine" in settings.read_text()


async def test_every_action_has_a_method_and_no_key_two_meanings(sample):
    assert {place for action in ACTIONS for place in action.places.split()} == {
        *PLACES,
        "working",
        "suggestions",
        "checklist",
    }
    async with running(sample) as console:
        for place, keys in PLACES.items():
            await console.press("1", *keys)
            assert console.place == place
            for action in actions_at(place):
                target, name, _ = parse(action.name)
                owner = {"": console.app.place, "screen": console.app.screen, "app": console.app}[target]
                assert hasattr(owner, f"action_{name}"), action
            bound = [key for action in actions_at(place) for key in action.keys.split()]
            assert len(bound) == len(set(bound))
            await console.press("escape", "escape")


async def test_help_and_the_palette_list_the_actions_and_say_why_not(sample):
    async with running(sample, NARROW) as console:
        await console.press("?")
        pages = [console.screen]
        while len(pages) == 1 or pages[-1] != pages[-2]:
            await console.press("pagedown")
            pages.append(console.screen)
        shown = " ".join("".join(pages).replace("┃", "").split())
        assert [action.help for action in actions_at("queue") if action.help not in shown] == []
        assert "Not now: Nothing is marked" in shown
        await console.press("escape", "ctrl+p", *"confrm", "enter")
        assert "Nothing is marked" in console.toasts
        await console.press("ctrl+p", *"defer", "enter")
        assert console.marks == ["defer"]


async def test_a_narrow_footer_keeps_help_and_quit_and_dims_what_is_unavailable(sample):
    async with running(sample, NARROW) as console:
        assert console.screen.splitlines()[-1].rstrip().endswith("c confirm  W usage  ? help  q quit")
        assert [key.description for key in console.app.screen.query("FooterKey.-disabled")] == ["confirm"]
        await console.press("r")
        await console.until(lambda: not console.app.screen.query("FooterKey.-disabled"))


def test_the_manual_has_the_table_of_keys():
    def where(action):
        return (
            ", ".join(action.places.replace(PANES, "panes").split())
            if len(action.places.split()) < 8
            else "most places"
        )

    rows = [f"| {' '.join(f'`{key}`' for key in a.key_names)} | {where(a)} | {a.help} |" for a in ACTIONS]
    assert re.findall(r"^\| `.*", DOCS.read_text("utf-8").partition("\n## Keys\n")[2], re.MULTILINE) == rows
