"""Facts about flags, tasks and constants go stale with the code."""

import json

import pytest

from compound_memory.core.facts.anchors import Code

# The fact, the file, its text, and the word whose change makes the fact false.
DRIFTS = [
    ("Pass --dry-run first.", "cli.py", 'parser.add_argument(\n    "-n", "--dry-run",\n)', "dry-run"),
    ("Pass `--port` to move it.", "cli.js", "program.option('-p, --port <number>', 'where')", "--port"),
    ("Use --dry-run.", "main.go", 'cmd.Flags().BoolVar(&dry, "dry-run", false, "")', "dry-run"),
    ("Use --dry-run.", "main.rs", "#[arg(short, long)]\npub dry_run: bool,", "dry_run"),
    ("Use --dry-run.", "main.py", "def main(dry_run: bool = typer.Option(False)): ...", "dry_run"),
    ("deploy.sh needs --force.", "deploy.sh", 'case "$1" in\n  -f|--force) go=1;;\nesac', "--force"),
    ("Run `make lint` before you push.", "Makefile", ".PHONY: lint\nlint: deps\n\truff check", "lint:"),
    ("The `seed` target fills the database.", "Makefile", "seed:\n\t./seed", "seed:"),
    ("Run pnpm test:e2e nightly.", "package.json", '{"scripts": {"test:e2e": "x", "test": "y"}}', "test:e2e"),
    ("Use npm run vite.", "package.json", '{"scripts": {"vite": "x"}, "dependencies": {"vite":"5"}}', 'vite": '),
    ("Release with just ship.", "justfile", "ship version:\n  echo", "ship"),
    ("Use `task docs:serve`.", "Taskfile.yml", "tasks:\n  docs:serve:\n    cmds: []", "docs:serve"),
    ("MAX_RETRIES is 5.", "limits.py", "MAX_RETRIES: Final[int] = 5  # was 3", "5"),
    ("`TIMEOUT_MS` is 30 seconds.", "limits.ts", "export const TIMEOUT_MS = 30_000;", "30"),
    ("Uploads stop at 64 MB (MAX_UPLOAD).", "limits.h", "#define MAX_UPLOAD (64 << 20)", "64"),
    ("maxBatch is 2,000 rows.", "batch.go", "const (\n\tmaxBatch int = 2000\n)", "2000"),
    ("DEFAULT_REGION is eu-west-1.", "Config.java", 'static final String DEFAULT_REGION = "eu-west-1";', "west"),
    ("pool_size is 20.", "database.yml", "production:\n  pool_size: 20", "20"),
]


def changed(text, word):
    return text.replace(word, "7" + word if word.isdigit() else word[0] + "x" + word[1:])


def as_first_release(project, monkeypatch, text):
    with monkeypatch.context() as patch:
        patch.setattr(Code, "declarations_of", lambda _, texts: [None] * len(texts))
        return project.add(text)


@pytest.mark.parametrize(("fact", "file", "text", "word"), DRIFTS)
def test_a_declaration_may_move_but_not_change(tmp_path, fact, file, text, word):
    (tmp_path / file).write_text(text)
    (anchors,) = Code(tmp_path).declarations_of([fact])
    assert anchors
    (tmp_path / "moved").mkdir()
    moved = (tmp_path / file).rename(tmp_path / "moved" / file)
    assert Code(tmp_path).missing(anchors) == []
    moved.write_text(changed(text, word))
    assert Code(tmp_path).missing(anchors) == anchors


@pytest.mark.parametrize(
    ("fact", "file", "before", "after"),
    [
        ("Never git push --force.", "release.py", 'run(["git", "push", "--force"])', ""),
        ("Always make sure it builds.", "Makefile", "build:\n\tcc", ""),
        ("Use npm run build there.", "Makefile", "build:\n\tcc", ""),
        ("MAX_RETRIES bounds the 3 workers.", "a.py", "MAX_RETRIES = 5", "MAX_RETRIES = 6"),
        ("CACHE_TTL is 5 minutes.", "a.py", "CACHE_TTL = 5 * 60", "CACHE_TTL = 300.0"),
        ("LIMIT is 1000 rows.", "a.py", "LIMIT = 1000", "LIMIT = 10**3"),
        ("CACHE_TTL is 300.", "a.py", "CACHE_TTL = 300", "CACHE_TTL = settings.ttl"),
    ],
)
def test_a_change_that_leaves_the_fact_true_is_no_drift(tmp_path, fact, file, before, after):
    (tmp_path / file).write_text(before)
    (anchors,) = Code(tmp_path).declarations_of([fact])
    (tmp_path / file).write_text(after)
    assert Code(tmp_path).missing(anchors) == []


@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize("is_committed", [False, True])
def test_drift_is_a_finding_until_the_fact_is_confirmed(project, monkeypatch, is_old, is_committed):
    drifts = [DRIFTS[0], DRIFTS[6], DRIFTS[12]]
    for _, file, text, _ in drifts:
        project.write(file, text)
    project.commit()
    handles = [as_first_release(project, monkeypatch, fact) if is_old else project.add(fact) for fact, *_ in drifts]
    project.commit()
    assert project.findings() == []
    for _, file, text, word in drifts:
        project.write(file, changed(text, word))
    project.write("tests/test_cli.py", 'FLAGS = ["--dry-run"]')
    if is_committed:
        project.commit()
    found = project.findings()
    assert sorted((one["kind"], *one["refs"]) for one in found) == [("stale-code", ref) for ref in sorted(handles)]
    assert "dry-run" not in json.dumps(found) and "Now MAX_RETRIES is 75." in project.run("why", handles[2])[1]
    assert ("stale" in project.pack("MAX_RETRIES")) == (not is_old)
    for handle in handles:
        project.apply("vouch", handle)
    assert project.findings() == []


def test_a_record_keeps_the_value_that_the_code_declared(project):
    project.write("limits.py", "MAX_RETRIES = 5")
    project.add("MAX_RETRIES is 5.")
    (record,) = (json.loads(path.read_text()) for path in project.root.glob(".aiwg/memory/facts/*.json"))
    assert [anchor["kind"] for anchor in record["anchors"]] == ["symbol"]
    assert record["declarations"] == [{"kind": "constant", "name": "MAX_RETRIES", "path": "limits.py", "value": "5"}]
