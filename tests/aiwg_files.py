"""Writes a project's files as AIWG does, for the tests that adopt them."""

import hashlib
import json
import sqlite3
import uuid

from support import Project

TEXT = ".aiwg/memory/line-memory.txt"
SIDECAR = ".aiwg/memory/line-memory.meta.json"
CONTEXT = ".aiwg/context/compound-memory/context.json"
CATALOG = ".aiwg/sessions/catalog.sqlite"
THEN, LATER = "2025-05-01T09:00:00.000Z", "2025-06-01T09:00:00.000Z"


def sha(content):
    return "sha256:" + hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def sha_json(value):
    return sha(json.dumps(value, separators=(",", ":"), ensure_ascii=False))


def fact(value, status="active", *, source=None, by=None):
    entry = {
        "id": f"lm_{uuid.uuid5(uuid.NAMESPACE_OID, value)}",
        "value": value,
        "digest": sha(value),
        "status": status,
        "createdAt": THEN,
        "updatedAt": LATER,
        "lastAccessedAt": LATER,
        "accessCount": 2,
        "sources": [{"ref": source, "reviewer": "lead", "reason": "agreed", "recordedAt": THEN}] if source else [],
    }
    retirement = {"reviewer": "second", "reason": "outdated", "replacement": by, "recordedAt": LATER}
    return entry if status == "active" else entry | {"disposition": retirement}


def line_files(facts):
    sidecar = {
        "schemaVersion": "aiwg.line-memory.v1",
        "version": 1,
        "store": {"memoryPath": TEXT, "metadataPath": SIDECAR},
        "entries": {entry["id"]: entry for entry in facts},
    }
    listed = [entry["value"] for entry in facts if entry["status"] in ("active", "origin-unavailable")]
    return "".join(f"{value}\n" for value in listed), json.dumps(sidecar, indent=2)


def entry(key, value, status="active", *, source="note:planning", supersedes=None):
    said = {"target": "decision", "key": key, "value": value, "sourceRef": source, "sourceDigest": None}
    terms = {"scope": "project", "classification": "internal"}
    return said | {
        "reviewer": "lead",
        "reason": "agreed",
        **terms,
        "reviewAt": None,
        "expiresAt": None,
        "entryId": sha_json(said | terms),
        "status": status,
        "createdAt": THEN,
        "updatedAt": LATER,
        "supersedes": supersedes,
        "disposition": None if status == "active" else {"reviewer": "second", "reason": "old", "recordedAt": LATER},
        "importedFromWorkspace": None,
    }


def candidate(assertion, state="pending", *, version=1, name=None, session="one"):
    return {
        "candidateId": sha(name or assertion),
        "version": version,
        "type": "decision",
        "assertion": assertion,
        "confidence": 0.8,
        "reviewState": state,
        "createdAt": THEN,
        "session": session,
    }


class AiwgProject(Project):
    def __init__(self, root, **options):
        super().__init__(root, **{"use": False} | options)

    def load(self, name):
        return json.loads((self.root / name).read_bytes())

    def save(self, name, value):
        self.write(name, json.dumps(value, indent=2))

    def lines(self):
        return (self.root / TEXT).read_text(encoding="utf-8").splitlines()

    def integrity(self):
        return self.json("status", code=None)["lineMemory"]["integrity"]

    def entries(self):
        return {item["value"]: item["status"] for item in self.json("update", "--export")["entries"]}

    def is_settled(self):
        previews = [self.json(command)["operationId"] for command in ("use", "repair")]
        return previews == [None, None] and self.integrity() == "ok"

    def write_facts(self, *facts, text=TEXT, sidecar=SIDECAR):
        for name, content in zip((text, sidecar), line_files(facts), strict=True):
            self.write(name, content)

    def write_entries(self, *entries, revision=1, folder=None):
        head = {"schemaVersion": "aiwg.canonical-context.v1", "workspaceId": sha(folder or self.root.name)}
        self.save(CONTEXT, head | {"revision": revision, "entries": {item["entryId"]: item for item in entries}})

    def write_intake(self, name, content, route="llm-wiki"):
        raw = f".aiwg/wiki/raw/{sha(content)[7:23]}-{name}"
        self.write(raw, content)
        receipt = {"sourceLocator": f"notes/{name}", "sourceDigest": sha(content), "rawLocator": raw, "route": route}
        self.save(f".aiwg/memory/compound-memory/intake-receipts/sha256_{sha(raw)[7:]}.json", receipt)
        return raw

    def write_output(self, name, source, *, pending=False):
        self.write(name, f"# {name}\n")
        body = {
            "output": {"locator": name, "mediaType": "text/markdown", "digest": sha(f"# {name}\n"), "byteLength": 9},
            "contextPack": {
                "id": sha("pack"),
                "digest": sha("pack"),
                "sources": [{"kind": "artifact", "ref": source, "digest": None, "span": None}],
            },
            "supersedes": [],
            "conflictsWith": [],
        }
        registration = {"schemaVersion": "aiwg.output-registration.v1", "registrationId": sha_json(body)} | body
        path = f".aiwg/memory/output-registration/{'outbox' if pending else 'index'}/sha256_{sha_json(body)[7:]}.json"
        self.save(path, {"registration": registration, "state": "pending"} if pending else registration)
        return path

    def write_catalog(self, *candidates):
        """Returns the open connection: until it is closed, the rows are only in the write-ahead log."""
        (self.root / CATALOG).parent.mkdir(parents=True, exist_ok=True)
        db = sqlite3.connect(self.root / CATALOG, isolation_level=None)
        db.executescript(
            "PRAGMA journal_mode = WAL;"
            "CREATE TABLE IF NOT EXISTS session_events (event_id PRIMARY KEY, session_id, data);"
            "CREATE TABLE IF NOT EXISTS intelligence_candidates"
            " (candidate_id, version, review_state, data, PRIMARY KEY (candidate_id, version));"
        )
        for item in candidates:
            quote, event = f"Decision: {item['assertion']}", f"event_{sha(item['assertion'])[7:]}"
            said = {"role": "user", "searchableText": f"🚀 Hello.\n{quote}\nThanks."}
            session = f"session_{sha(item['session'])[7:]}"
            db.execute("REPLACE INTO session_events VALUES (?, ?, ?)", [event, session, json.dumps(said)])
            evidence = [{"eventId": event, "start": 10, "end": 10 + len(quote), "quoteDigest": sha(quote)}]
            row = [item["candidateId"], item["version"], item["reviewState"], json.dumps(item | {"evidence": evidence})]
            db.execute("REPLACE INTO intelligence_candidates VALUES (?, ?, ?, ?)", row)
        return db
