"""A repeated confirmation is known by what was asked, however the code spells it."""

from dataclasses import dataclass

from compound_memory.core.service.area import Area


@dataclass
class Options:
    paths: tuple = ()


@dataclass
class RenamedOptions:
    when: str | None = None
    paths: tuple = ()


def plan(draft, text, options):
    draft.write("note.txt", text.encode())


def later_plan(draft, options, text, force=False):
    draft.write("note.txt", text.encode())


def test_class_names_order_keywords_and_new_defaults_leave_a_request_the_same(project):
    area = Area(project.workspace)
    first = area._operation("note", None, plan, "A", Options(("src",)))
    operation_id = first.confirm(first.preview()["operationId"])["operationId"]
    later = area._operation("note", None, later_plan, RenamedOptions(paths=["src"]), text="A", force=False)
    assert later.confirm(operation_id)["duplicate"]


def test_an_id_stands_for_its_own_request_alone(project):
    project.add("Exports are written as Parquet.")
    confirm = ("--confirm", "--operation-id", project.apply("line", "add", "Builds run on ARM.")["operationId"])
    assert project.json("line", "add", "Builds run on ARM.", *confirm)["duplicate"]
    assert project.error("line", "add", "Builds run on ARM.", "--always", *confirm) == "STALE_PREVIEW"
    assert project.error("line", "add", "Exports are written as Parquet.", *confirm) == "STALE_PREVIEW"
