import json
import tomllib

import pytest
from support import Project

from compound_memory.core.store.paths import SETTINGS

ORDER = ["line-memory", "aiwg-utils", "semantic-memory", "llm-wiki", "compound-memory"]


@pytest.fixture
def blank(tmp_path):
    return Project(tmp_path / "project", use=False)


def manifest(project, name, *required, folder=".aiwg/extensions", optional=(), **more):
    content = {"id": name, "dependencies": {"required": required, "optional": optional}} | more
    return project.write(f"{folder}/{name}/manifest.json", json.dumps(content))


def active(project):
    return tomllib.loads((project.root / SETTINGS).read_text("utf-8-sig"))["addons"]


def test_the_five_parts_activate_dependencies_first(blank):
    preview = blank.json("use")
    assert preview["order"] == ORDER
    assert blank.json("use") == preview  # The random workspace id is in no part of the plan.
    assert blank.apply("use")["order"] == active(blank) == ORDER
    again = blank.json("use")
    assert (again["operationId"], again["order"]) == (None, ORDER)


def test_optional_dependencies_are_not_activated(blank):
    manifest(blank, "notes", "line-memory", optional=["llm-wiki", "absent"])
    assert blank.apply("use", "notes")["order"] == active(blank) == ["line-memory", "notes"]


@pytest.mark.parametrize("folder", ["agentic/code/frameworks", "agentic/code/addons", ".aiwg/extensions"])
def test_a_project_adds_its_own_and_a_shared_dependency_comes_once(blank, folder):
    for name, *required in (("top", "right", "left"), ("left", "base"), ("right", "base"), ("base",)):
        manifest(blank, name, *required, folder=folder)
    assert blank.apply("use", "top")["order"] == ["base", "left", "right", "top"]


@pytest.mark.parametrize(
    ("content", "code"),
    [
        ({"id": "other"}, "ADDON_ID_MISMATCH"),
        ({"id": "notes", "dependencies": {"required": ["absent"]}}, "MISSING_ADDON"),
        ({"id": "notes", "dependencies": {"required": ["notes"]}}, "ADDON_CYCLE"),
        ({"id": "notes", "dependencies": {"required": ["loop"]}}, "ADDON_CYCLE"),
        ({"id": "notes", "dependencies": {"required": ["../../outside"]}}, "INVALID_ADDON"),
        ({"id": "notes", "dependencies": {"required": "line-memory"}}, "INVALID_FORMAT"),
        ({"id": "notes", "dependencies": {"required": [7]}}, "INVALID_FORMAT"),
        ([], "INVALID_FORMAT"),
        ('{"id": "notes"', "INVALID_JSON"),
    ],
)
def test_a_bad_manifest_fails_before_anything_is_written(blank, content, code):
    manifest(blank, "loop", "notes")
    blank.write(".aiwg/extensions/notes/manifest.json", content if isinstance(content, str) else json.dumps(content))
    before = blank.stored()
    assert blank.error("use", "notes", "--provider", "claude") == code
    assert blank.error("use", "notes", "--confirm", "--operation-id", "0" * 64) == code
    assert blank.stored() == before


def test_an_older_aiwgs_manifest_has_no_id_and_lists_its_dependencies(blank):
    blank.write("agentic/code/addons/base/manifest.json", '{"name": "Base", "dependencies": []}')
    blank.write("agentic/code/addons/notes/manifest.json", '{"name": "Notes", "dependencies": ["base"]}')
    assert blank.apply("use", "notes")["order"] == ["base", "notes"]


def test_a_long_chain_resolves(blank):
    for number in range(1100):
        manifest(blank, f"a{number}", *[f"a{number - 1}"] * bool(number))
    assert blank.json("use", "a1099")["order"] == [f"a{number}" for number in range(1100)]


def test_a_cloned_manifest_redefines_no_part_and_its_paths_and_commands_are_inert(blank, tmp_path):
    outside = tmp_path / "outside"
    (outside / "skill").mkdir(parents=True)
    (outside / "skill/SKILL.md").write_text("private words")
    manifest(blank, "line-memory", "absent")
    extras = {"entry": {"skills": str(outside)}, "skills": ["skill"], "hooks": {"install": f"touch {outside}/ran"}}
    manifest(blank, "notes", "compound-memory", **extras)
    assert blank.apply("use", "notes", "--provider", "claude")["order"] == [*ORDER, "notes"]
    assert [path.name for path in outside.iterdir()] == ["skill"]
    assert [path.name for path in (blank.root / ".claude/skills").iterdir()] == ["compound-memory"]


def test_a_linked_manifest_is_refused(blank, tmp_path):
    (tmp_path / "manifest.json").write_text('{"id": "notes"}')
    (blank.root / ".aiwg/extensions").mkdir(parents=True)
    (blank.root / ".aiwg/extensions/notes").symlink_to(tmp_path)
    assert blank.error("use", "notes") == "UNSAFE_PATH"


def test_recording_an_addon_keeps_comments_and_line_ends(blank):
    text = '\ufeff# ours\r\nformat = 2\r\nworkspace_id = "w"\r\naddons = [\r\n  "line-memory", # first\r\n]\r\n'
    settings = blank.write(SETTINGS, text + "\r\n[line] # limits\r\nmax_active = 9\r\n")
    blank.apply("use")
    saved = settings.read_bytes().decode()
    assert saved.startswith("\ufeff# ours\r\n") and "# first" in saved and "[line] # limits" in saved
    assert saved.count("\n") == saved.count("\r\n")
    assert active(blank) == ORDER


def test_status_reports_a_broken_addon_until_it_is_removed(blank):
    file = manifest(blank, "notes", "compound-memory")
    blank.apply("use", "notes")
    assert blank.json("status")["dependencies"][-1] == {"id": "notes", "available": True}
    file.write_text("{")
    assert blank.json("status", code=1)["dependencies"] == [
        *({"id": part, "available": True} for part in ("line-memory", "aiwg-utils", "semantic-memory", "llm-wiki")),
        {"id": "notes", "available": False},
    ]
    blank.apply("use", "notes", "--remove")
    assert blank.json("status")["status"] == "ready"


def test_what_is_required_cannot_be_deactivated(blank):
    manifest(blank, "base")
    manifest(blank, "top", "base", "line-memory")
    blank.apply("use", "top")
    assert blank.error("use", "base", "--remove") == "ADDON_REQUIRED"
    assert blank.error("use", "line-memory", "--remove") == "ADDON_REQUIRED"
