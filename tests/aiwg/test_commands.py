"""Scripts written for AIWG find its flags and its JSON keys. `a.b` is a key of an object, or of a list's first item."""

import pytest
from aiwg_files import SIDECAR, entry, sha

QUEUE_FLAGS = ("--limit", "5", "--workspace-id", "default", "--db", ".aiwg/sessions/catalog.sqlite")
BUDGETS = "totalCharacters lineCharacters wikiCharacters citationCharacters instructionCharacters"
COMMAND = "aiwg.compound-memory.command.v1"
UPDATE_PREVIEW = (
    "operationId operation workspaceId storeDigest duplicate confirmationRequired diff.field diff.before diff.after "
    "conflicts proposedEntryId importCount"
)


def under(parent, names):
    return " ".join(f"{parent}.{name}" for name in names.split())


def check(reply, schema, *keys):
    assert reply["schemaVersion"] == schema
    assert [path for path in " ".join(keys).split() if not has(reply, path.split("."))] == []
    return reply


def has(value, path):
    value = value[0] if isinstance(value, list) else value
    return path[0] in value and (len(path) == 1 or has(value[path[0]], path[1:]))


def confirm(project, words, operation_id):
    return project.json(*words, "--confirm", "--operation-id", operation_id)


def test_an_error(ours):
    reply = check(ours.json("ingest", "missing.md", code=1), COMMAND, "status command error.code error.message")
    assert (reply["status"], reply["command"], reply["error"]["code"]) == ("error", "compound-memory.ingest", "ENOENT")


def test_status(ours):
    ours.write(SIDECAR, "{")
    reply = check(
        ours.json("status", *QUEUE_FLAGS, code=1),
        "aiwg.compound-memory.status.v1",
        "status dependencies.id dependencies.available integrityFailures.component integrityFailures.detail",
        under("lineMemory", "path metadataPath facts initialized integrity detail"),
        under("wiki", "root initialized indexPath indexPresent stale scan.filesVisited scan.bounded"),
        under("review", "pending status bounded command"),
        "nextActions",
    )
    needed = {"aiwg-utils", "semantic-memory", "llm-wiki", "line-memory"}
    assert reply["status"] == "degraded" and {item["id"] for item in reply["dependencies"]} >= needed


def test_context(ours):
    ours.add("Refunds need two approvals.")
    ours.apply("line", "retire", ours.add("Refunds need one approval."))
    limits = {"budget": 4000, "line-budget": 900, "wiki-budget": 800, "citation-budget": 700, "instruction-budget": 400}
    flags = [word for name, limit in limits.items() for word in (f"--{name}", limit)]
    reply = check(
        ours.json("context", "refunds", "approval", *flags, "--max-files", 10, "--no-touch"),
        "aiwg.compound-memory.context-pack.v1",
        "id taskDigest backend excluded.locator excluded.reason truncated inspection",
        under("used", BUDGETS),
        under("items", "tier text locator digest score backend verified state freshness trust citation"),
        under("instructions", "text locator trust"),
        under("metrics", "candidates selected elapsedMs maxFiles"),
        under("recency", "touched entries operationId"),
    )
    assert reply["budget"] == dict(zip(BUDGETS.split(), limits.values(), strict=True))
    assert reply["taskDigest"] == sha("refunds approval")
    assert reply["items"][0]["digest"] == sha("Refunds need two approvals.")


def test_review(ours):
    ours.propose("Refunds need two approvals.")
    reply = check(
        ours.json("review", *QUEUE_FLAGS),
        "aiwg.compound-memory.review.v1",
        "command status database count bounded limit workspaceId mutation nextAction",
        under("items", "candidateId version type assertionDigest confidence sensitivity warningCount"),
        under("items", "conflictsWith supersedes evidenceCount"),
    )
    assert reply["items"][0]["assertionDigest"] == sha('"Refunds need two approvals."')


def test_maintain(theirs):
    theirs.write_output("todo.md", "note:planning", pending=True)
    theirs.apply("use")
    theirs.write(SIDECAR, "{")
    theirs.write(".aiwg/wiki/concepts/new.md", "# New\n")
    theirs.propose("Refunds need two approvals.")
    preview = check(
        theirs.json("maintain", *QUEUE_FLAGS),
        "aiwg.compound-memory.maintenance-preview.v1",
        "operationId confirmationRequired",
        under("snapshot", "lineMemory.facts lineMemory.integrity pendingOutputOperations pendingCandidates"),
        under("snapshot.wiki", "initialized indexPresent stale"),
    )
    actions = [
        ("replay-output-index", "automatic", {"count", "operationIds"}),
        ("line-memory-integrity", "delegated", {"state", "command"}),
        ("wiki-index", "delegated", {"state", "command"}),
        ("candidate-review", "review-required", {"count", "candidateIds"}),
    ]
    for action, (name, mode, keys) in zip(preview["actions"], actions, strict=True):
        assert (action["id"], action["mode"]) == (name, mode) and keys <= action.keys()
    receipt = check(
        confirm(theirs, ("maintain", *QUEUE_FLAGS), preview["operationId"]),
        "aiwg.compound-memory.maintenance-receipt.v1",
        "operationId completedAt duplicate results.id results.status results.replayed",
    )
    assert all(row.keys() == {"id", "status", "mode", "command"} for row in receipt["results"][1:])


def test_ingest(ours):
    words = ("ingest", ours.write("notes/my plan.md", "A plan.\n"))
    preview = check(
        ours.json(*words, "--dry-run"),
        "aiwg.compound-memory.intake-preview.v1",
        "operationId route duplicate confirmationRequired nextAction",
        under("source", "locator digest byteLength kind"),
        under("mutation", "wouldCopyRaw wouldPromoteKnowledge"),
    )
    assert preview["rawLocator"] == f".aiwg/wiki/raw/{preview['source']['digest'][7:23]}-my-plan.md"
    check(
        confirm(ours, words, preview["operationId"]),
        COMMAND,
        "status command knowledgePromotion nextAction",
        under("receipt", "receiptId operationId sourceLocator sourceDigest rawLocator route duplicate registeredAt"),
    )


def test_capture_output(ours):
    words = ["capture-output", ours.write("report.md", "# Report\n"), "--media-type", "text/markdown"]
    words += ["--context-pack-id", sha("pack"), "--context-pack-digest", sha("pack")]
    words += ["--source-ref", "note:a", "--source-ref", "https://example.com/b", "--source-digest", sha("a")]
    words += ["--supersedes", "old.md", "--conflicts-with", "other.md"]
    preview = check(
        ours.json(*words),
        COMMAND,
        "status command mutation.wouldRegister mutation.wouldPromoteKnowledge",
        under("preview", "registrationId supersedes conflictsWith operationId duplicate confirmationRequired"),
        under("preview.output", "locator mediaType digest byteLength"),
        under("preview.contextPack", "id digest sources.kind sources.ref sources.digest sources.span"),
    )
    check(
        confirm(ours, words, preview["preview"]["operationId"]),
        COMMAND,
        "status command knowledgePromotion nextAction",
        under("receipt", "receiptId registrationId operationId outputLocator outputDigest contextPackId"),
        under("receipt", "contextPackDigest sourceRefs registeredAt duplicate"),
    )


def test_replay(theirs):
    theirs.write_output("todo.md", "note:planning", pending=True)
    theirs.apply("use")
    words = ("capture-output", "--replay")
    preview = check(theirs.json(*words), COMMAND, "status command operation pending confirmationRequired")
    done = check(confirm(theirs, words, preview["operationId"]), COMMAND, "status command operation receipts")
    assert (preview["pending"], done["completed"], done["remaining"]) == (1, 1, 0)


@pytest.mark.parametrize("mode", ["upsert", "revoke", "import"])
def test_update(ours, mode):
    old, who = ours.set("database", "Postgres"), ("--reviewer", "lead", "--reason", "agreed")
    bundle = check(
        ours.json("update", "--export"),
        "aiwg.canonical-context-export.v1",
        "sourceWorkspaceId exportedAt",
        under("entries", " ".join(entry("a", "b"))),
    )
    ours.save("bundle.json", bundle | {"sourceWorkspaceId": sha("other"), "entries": [entry("database", "MySQL")]})
    terms = ("--source-ref", "note:a", "--source-digest", sha("a"), "--scope", "team", "--classification", "public")
    dates = ("--review-at", "2098-01-01T00:00:00Z", "--expires-at", "2099-01-01T00:00:00Z")
    words = {
        "upsert": ("update", "decision", "database", "Plain", "SQLite", *terms, *dates, *who),
        "revoke": ("update", "--revoke", old, *who),
        "import": ("update", "--import", "bundle.json", "--allow-cross-workspace"),
    }[mode]
    conflicts = "" if mode == "revoke" else "conflicts.entryId conflicts.valueDigest"
    preview = check(ours.json(*words), "aiwg.canonical-context-preview.v1", UPDATE_PREVIEW, conflicts)
    assert (preview["operation"], preview["diff"][0]["field"]) == (mode, "decision.database")
    assert mode != "revoke" or preview["proposedEntryId"] == old
    check(
        confirm(ours, words, preview["operationId"]),
        COMMAND,
        "status command providerAdaptersModified",
        under("receipt", "receiptId operationId operation workspaceId entryIds revision duplicate completedAt"),
    )
