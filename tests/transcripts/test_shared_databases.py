"""Of a database that every project shares, only this project's sessions are kept, imported or sent."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from stand_ins import StandIn
from transcripts.transcript_samples import opencode_database

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.evidence.importing import Imported, _read, _record
from compound_memory.core.evidence.sessions import session_id_of
from compound_memory.core.evidence.transcripts.reading import Reading
from compound_memory.core.intake.material import extract_from_import
from compound_memory.core.service import Service
from compound_memory.core.store.digests import digest_file
from compound_memory.core.store.locking import writing_catalog
from compound_memory.core.store.tables import sources

OURS, THEIRS, TOKEN = "Decision: We deploy with wombat.", "Decision: We deploy the quokka by hand.", "editor-token"


def settings(database, **values):
    database.execute("CREATE TABLE IF NOT EXISTS ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)")
    database.executemany("INSERT INTO ItemTable VALUES (?, ?)", [(k, json.dumps(v)) for k, v in values.items()])


def cursor_database(user, chats, placed_by="chat"):
    """`chats` has each one's folder and words. Cursor's versions differ in where they say whose a chat is."""
    path = user / "globalStorage/state.vscdb"
    path.parent.mkdir(parents=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)")
        database.execute("CREATE TABLE composerHeaders (composerId, workspaceId, value)")
        index = []
        for number, (folder, words) in enumerate(chats):
            name, place = f"c{number}", {"workspaceIdentifier": {"uri": {"fsPath": str(folder)}}}
            chat = {"fullConversationHeadersOnly": [{"bubbleId": "b"}], "blobEncryptionKey": TOKEN}
            if folder and placed_by == "chat":
                chat |= place
            elif folder and placed_by == "index":
                index.append({"composerId": name, **place})
            elif folder:
                (workspace := user / f"workspaceStorage/w{number}").mkdir(parents=True)
                (workspace / "workspace.json").write_text(json.dumps({"folder": folder.as_uri()}))
                if placed_by == "table":
                    database.execute("INSERT INTO composerHeaders VALUES (?, ?, '{}')", (name, workspace.name))
                else:
                    with closing(sqlite3.connect(workspace / "state.vscdb")) as own, own:
                        settings(own, **{"composer.composerData": {"allComposers": [{"composerId": name}]}})
            rows = {f"composerData:{name}": chat, f"bubbleId:{name}:b": {"bubbleId": "b", "type": 1, "text": words}}
            database.executemany("INSERT INTO cursorDiskKV VALUES (?, ?)", [(k, json.dumps(rows[k])) for k in rows])
        settings(database, **{"cursorAuth/accessToken": TOKEN, "composer.composerHeaders": {"allComposers": index}})
    return path


def two_projects(project, tmp_path, placed_by="chat"):
    chats = [(project.root, OURS), (tmp_path / "other", THEIRS), (None, "Which quokka is this?")]
    return cursor_database(tmp_path / "User", chats, placed_by)


def import_whole(project, database):
    """What release 1.1 made of `sessions sync DATABASE`."""
    raw, status = f"raw/{'a' * 16}-state.vscdb", database.stat()
    with writing_catalog(project.workspace) as (snapshot, connection):
        (project.private / "raw").mkdir(exist_ok=True)
        reading = Reading(shutil.copy(database, project.private / raw), "cursor")
        sources.add(connection, raw, "state.vscdb", "sessions", "cursor", status.st_size, digest_file(database))
        sources.set_origin(connection, str(database), f"{status.st_size}:{status.st_mtime_ns}:", raw)
        seen = _read(connection, reading, "cursor", set())
        _record(connection, sources.find(connection, raw), reading, seen)
        extract_from_import(snapshot, connection, Imported(seen.first_new), lambda *_: None)
    assert project.key_of("quokka by hand") and project.holding(TOKEN)


def said(project):
    listed = project.json("sessions", "list")["items"]
    return sorted(e["text"] for one in listed for e in project.json("sessions", "show", one["sessionId"])["events"])


def leaked(project):
    return project.holding("quokka") + project.holding(TOKEN)


@pytest.mark.parametrize("placed_by", ["chat", "index", "table", "workspace"])
def test_of_cursors_database_only_this_projects_chats_are_kept(project, tmp_path, placed_by):
    database = two_projects(project, tmp_path, placed_by)
    note, advice = project.json("sessions", "sync", database)["notes"]
    assert advice.startswith("No model is on")
    assert "2 sessions" in note and "1 of them name no folder" in note
    project.apply("sessions", "sync", database)
    assert said(project) == [OURS] and leaked(project) == []
    assert project.json("sessions", "sync", database)["operationId"] is None and project.findings() == []


def test_a_database_without_this_project_gives_nothing_until_its_former_folder_is_named(project, tmp_path):
    former = tmp_path / "former"
    cursor = cursor_database(tmp_path / "User", [(former, OURS), (tmp_path / "other", THEIRS)])
    opencode_database(tmp_path / "opencode.db", former, tmp_path / "other").close()
    for count, database in enumerate((cursor, tmp_path / "opencode.db"), 1):
        preview = project.json("sessions", "sync", database)
        assert preview["operationId"] is None and "--from" in preview["notes"][0]
        project.apply("sessions", "sync", database, "--from", former)
        assert len(said(project)) == count and leaked(project) == []


def test_from_finds_a_former_folders_sessions_in_a_database_that_was_synced_before(project, home, tmp_path):
    opencode_database(home / ".local/share/opencode/opencode.db", project.root, tmp_path / "former").close()
    project.apply("sessions", "sync")
    assert project.apply("sessions", "sync", "--from", tmp_path / "former")["sessions"] == 1


def test_ingest_copies_no_database(project, tmp_path):
    inside = shutil.copy(two_projects(project, tmp_path), project.root / "state.vscdb")
    assert project.error("ingest", inside, code=None) == "USAGE" and leaked(project) == []


@pytest.mark.parametrize("placed_by", ["chat", "workspace"])
@pytest.mark.parametrize("named", [False, True])
def test_any_sync_cuts_down_what_an_earlier_release_took(project, tmp_path, placed_by, named):
    import_whole(project, database := two_projects(project, tmp_path, placed_by))
    sync = ("sessions", "sync", database) if named else ("sessions", "sync")
    assert {"cut down copy", "remove sessions"} <= {step["action"] for step in project.json(*sync)["steps"]}
    project.apply(*sync)
    assert said(project) == [OURS] and leaked(project) == [] and project.key_of("wombat")
    assert project.json(*sync)["operationId"] is None and project.findings() == []


@pytest.mark.parametrize("copy_was_erased", [False, True])
def test_chats_that_an_earlier_release_imported_from_elsewhere_reach_no_model(project, tmp_path, copy_was_erased):
    import_whole(project, two_projects(project, tmp_path))
    if copy_was_erased:
        project.apply("purge", session_id_of("cursor", "c2"))
    model = StandIn()
    result = project.json("candidates", "extract", "--with", "claude")
    (call,) = model.calls
    assert "wombat" in call["prompt"] and "quokka" not in call["prompt"] and leaked(project) == []
    assert any("not known to be this project's" in note for note in result["notes"])


def test_nor_does_a_request_to_reword_send_such_a_chat(project, tmp_path):
    import_whole(project, two_projects(project, tmp_path))
    model, key = StandIn(), project.key_of("quokka by hand")
    with pytest.raises(CompoundMemoryError, match="no candidate"):
        Service(project.root).candidates.reword_by_model(key, using="claude")
    assert model.calls == []


def test_cutting_down_keeps_what_a_person_accepted(project, tmp_path):
    import_whole(project, two_projects(project, tmp_path))
    project.apply("candidates", "accept", project.key_of("quokka by hand"), "--to", "line")
    project.apply("sessions", "sync")
    assert said(project) == [OURS] and "quokka by hand" in project.pack("deploy") and project.findings() == []


def upgrade(database, *sessions):
    """Add OpenCode 2's tables. Each session is an id, a folder, a parent and its rows."""
    database.executescript("""
        CREATE TABLE session_v2 (id, directory, parent_id);
        CREATE TABLE session_message (id, session_id, type, seq, time_created, data);
        CREATE TABLE credential (value);
    """)
    database.execute("INSERT INTO credential VALUES (?)", (TOKEN,))
    for name, folder, parent, rows in sessions:
        database.execute("INSERT INTO session_v2 VALUES (?, ?, ?)", (name, str(folder), parent))
        for place, (message, kind, data) in enumerate(rows):
            values = (message, name, kind, place, 900 + place, json.dumps(data))
            database.execute("INSERT INTO session_message VALUES (?, ?, ?, ?, ?, ?)", values)


def test_opencode_2s_sessions_are_found_without_its_credentials(project, home, tmp_path):
    (folder := home / ".local/share/opencode").mkdir(parents=True)
    answer = {"content": [{"type": "reasoning", "text": "Hmm"}, {"type": "text", "text": "Noted."}]}
    rows = [("m1", "user", {"text": OURS}), ("m2", "synthetic", {"text": "A quokka pack"}), ("m3", "assistant", answer)]
    with closing(sqlite3.connect(folder / "opencode.db")) as database, database:
        upgrade(
            database,
            ("ours", project.root, None, rows),
            ("child", project.root, "ours", [("m4", "user", {"text": "Find the quokka."})]),
            ("theirs", tmp_path, None, [("m5", "user", {"text": THEIRS})]),
        )
    project.apply("sessions", "sync")
    assert said(project) == [OURS, "Noted."] and leaked(project) == []


def test_opencode_2s_export(project):
    messages = [{"id": "m1", "type": "user", "text": OURS}, {"id": "m2", "type": "synthetic", "text": "A pack"}]
    messages.append({"id": "m3", "type": "assistant", "content": [{"type": "text", "text": "Noted."}]})
    export = {"info": {"id": "s", "projectID": "global", "location": {"directory": "/p"}}, "messages": messages}
    project.apply("sessions", "sync", project.write("export.json", json.dumps(export, indent=2)))
    assert said(project) == [OURS, "Noted."]


def test_a_session_that_opencode_2_took_over_adds_only_its_new_messages(project, home):
    with closing(opencode_database(home / ".local/share/opencode/opencode.db", project.root)) as database:
        project.apply("sessions", "sync")
        (before,) = said(project)
        rows = [("ses0", "user", {"text": before}), ("new", "user", {"text": OURS})]
        upgrade(database, ("ses0", project.root, None, rows))
        assert project.apply("sessions", "sync")["messages"] == 1


def test_the_prompts_of_opencode_run_stay_unverified_in_what_is_kept(project, home):
    with closing(opencode_database(home / ".local/share/opencode/opencode.db", project.root)) as database:
        database.execute("ALTER TABLE session ADD permission")
        database.execute("UPDATE session SET permission = ?", ['[{"permission": "question", "action": "deny"}]'])
        project.apply("sessions", "sync")
    (copy,) = (project.private / "raw").iterdir()
    assert [message.authored for message in Reading(copy, "opencode")] == [False]
