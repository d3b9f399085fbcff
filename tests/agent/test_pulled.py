"""The first prompt after a pull waits for the index only if what was pulled bears on it."""

import pytest
from hooking import added, quoted

from compound_memory.core.service import catch_up
from compound_memory.core.store.paths import FACTS

UPLOADS = "Uploads retry three times before they fail."
INVOICES = "Invoices are rounded half to even."
ASKS = "why do uploads retry?"


@pytest.fixture
def teammate(project, send, tmp_path):
    project.add(UPLOADS, "--path", "uploads/**")
    project.add("Never push to main.")
    project.write("billing/a.py", "")
    project.commit()
    return project.copy(tmp_path / "teammate")


@pytest.fixture
def pull(project, teammate, send, started):
    """Pulls into a session that has started. Returns whether the index has been built again, when asked."""

    def pull():
        project.write(project.workspace.home / "hooks.json", '{"start": {"enabled": false}}')
        send("prompt", prompt="hello")
        teammate.commit()
        project.git("pull", "-q", "--ff-only", teammate.root)
        started.clear()
        indexes = set(project.private.glob("index-claims-*"))
        return lambda: set(project.private.glob("index-claims-*")) != indexes

    return pull


def test_new_facts_about_something_else_are_indexed_in_the_background(project, teammate, pull, send, started):
    teammate.add(INVOICES, "--path", "billing/**", "--when", "invoicing")
    is_indexed = pull()
    assert quoted(send("prompt", prompt=ASKS)) == [UPLOADS] and not is_indexed() and started
    catch_up.catch_up(project.root)
    assert is_indexed() and quoted(send("prompt", prompt="how are invoices rounded?")) == [INVOICES]


@pytest.mark.parametrize(
    ("flags", "prompt"),
    [
        ((), "how are invoices rounded?"),
        (("--when", "committing"), "commit the new button of the settings dialog"),
        (("--path", "billing/**"), "tidy billing/a.py"),
    ],
)
def test_a_new_fact_that_bears_on_the_prompt_is_served_at_once(teammate, pull, send, flags, prompt):
    teammate.add(INVOICES, *flags)
    pull()
    assert quoted(send("prompt", prompt=prompt)) == [INVOICES]


def test_a_retirement_holds_at_once(teammate, pull, send):
    (handle,) = [item["handle"] for item in teammate.json("line", "list")["items"] if item["value"] == UPLOADS]
    teammate.add(INVOICES)
    teammate.apply("line", "retire", handle)
    pull()
    assert send("prompt", prompt=ASKS) is None


def test_a_new_rival_of_what_is_served_comes_with_it(teammate, pull, send):
    teammate.add("Uploads retry five times before they fail.")
    pull()
    assert added(send("prompt", prompt="why three?")).count("disputed") == 2


def test_a_start_pack_with_room_has_the_new_facts(project, teammate, pull, send):
    teammate.add(INVOICES)
    pull()
    (project.workspace.home / "hooks.json").unlink()
    assert INVOICES in quoted(send("prompt", session_id="s2", prompt="hello"))


@pytest.mark.parametrize("content", ["", "[]", '{"handle": [], "value": 7}', "\ufeff{"])
def test_a_damaged_record_costs_no_pack(teammate, pull, send, content):
    teammate.write(f"{FACTS}/damaged.json", content)
    pull()
    assert quoted(send("prompt", prompt=ASKS)) == [UPLOADS]
