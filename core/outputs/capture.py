"""Planning the registration of an output. It promotes nothing."""

import mimetypes
from collections.abc import Mapping
from itertools import zip_longest

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.guards.locators import minimize
from compound_memory.core.guards.screening import screen
from compound_memory.core.outputs.lineage import index_output
from compound_memory.core.outputs.registrations import OutputRecord, PackLineage, load_outputs
from compound_memory.core.outputs.results import Capture
from compound_memory.core.store.digests import digest, digest_json, short
from compound_memory.core.store.draft import DERIVED, Draft
from compound_memory.core.store.intake_paths import checked_file, read_whole
from compound_memory.core.store.ledger import resolve
from compound_memory.core.store.paths import OUTPUTS, RAW, WIKI, is_personal
from compound_memory.core.store.served import served_packs
from compound_memory.core.store.served_totals import PINS
from compound_memory.core.text.citations import cited_name

_MEMORY_PREFIXES = ("line-memory:", "canonical:", f"{WIKI}/")
_KINDS = {
    "http": "url",
    "https": "url",
    "session": "session",
    "session-candidate": "session",
    "note": "note",
    "context-pack": "context-pack",
    "file": "file",
}


def plan_capture(draft: Draft, capture: Capture) -> None:
    draft.intent.operation = "capture-output"
    record = _record(draft, capture)
    duplicate = draft.ledger.state_of(record.ref) == "active"
    if duplicate:
        draft.report.note(f"{record.output.locator} is already registered as {record.ref}.")
    else:
        _register(draft, record)
    pack = record.context_pack
    draft.report.preview |= {
        "schemaVersion": "aiwg.compound-memory.command.v1",
        "duplicate": duplicate,
        "preview": record.to_json()
        | {"operationId": draft.operation_id(), "duplicate": duplicate, "confirmationRequired": not duplicate},
        "mutation": {"wouldRegister": not duplicate, "wouldPromoteKnowledge": False},
    }
    draft.report.receipt |= {
        "registrationId": record.registration_id,
        "outputLocator": record.output.locator,
        "outputDigest": record.output.digest,
        "registeredAt": draft.now,
        "contextPackId": pack.id,
        "contextPackDigest": pack.digest,
        "sourceRefs": [source.ref for source in pack.sources],
        "lineageVerified": record.lineage_verified,
    }
    draft.report.result |= {
        "knowledgePromotion": "not-performed",
        "nextAction": f"compound-memory candidates extract {record.ref}",
    }


def _register(draft: Draft, record: OutputRecord) -> None:
    for earlier in load_outputs(draft):
        names = {earlier.ref, earlier.locator, earlier.record.registration_id}
        rewritten = earlier.locator == record.output.locator and earlier.record.output.digest != record.output.digest
        if earlier.state == "active" and (rewritten or not names.isdisjoint(record.supersedes)):
            draft.restate(earlier.ref, "superseded", replaced_by=record.ref)
            draft.report.show("supersede output", earlier.ref, note=earlier.locator)
    draft.put_record(OUTPUTS, record.ref, "output", record)
    index_output(draft, record)
    if record.lineage_verified:
        draft.write(f"{PINS}/{short(record.context_pack.id, 64)}", b"", area="private", identity=DERIVED)
    trust = "lineage verified" if record.lineage_verified else "lineage as stated: the pack was not served here"
    sources = "\n".join(source.ref for source in record.context_pack.sources)
    draft.report.show("register output", record.ref, after=sources or None, note=f"{record.output.locator}, {trust}")


def _record(draft: Draft, capture: Capture) -> OutputRecord:
    file = checked_file(draft.root, capture.path)
    content = read_whole(file)
    if capture.expected_digest not in (None, digest(content)):
        raise CompoundMemoryError("WRONG_DIGEST", f"{capture.path} does not have the digest given. Check the file.")
    markdown = "text/markdown" if file.suffix.lower() == ".md" else None
    media_type = capture.media_type or markdown or mimetypes.MimeTypes().guess_type(file.name)[0]
    screen(f"{media_type}\n{capture.pack_id}", "The registration")
    pack, verified = _lineage(draft, capture)
    registration = {
        "output": {
            "locator": file.relative_to(draft.root).as_posix(),
            "mediaType": media_type or "application/octet-stream",
            "digest": digest(content),
            "byteLength": len(content),
        },
        "contextPack": pack.to_json(),
        "supersedes": sorted(set(map(minimize, capture.supersedes))),
        "conflictsWith": sorted(set(map(minimize, capture.conflicts_with))),
    }
    identity = {"registrationId": digest_json(registration, sort_keys=False), "lineageVerified": verified}
    return OutputRecord.parse(registration | identity, "The registration")


def _lineage(draft: Draft, capture: Capture) -> tuple[PackLineage, bool]:
    """The pack behind the output, and whether the log of served packs confirms it."""
    if len(capture.source_digests) > len(capture.source_refs):
        raise CompoundMemoryError("USAGE", "There are more source digests than source refs. Give one ref for each.")
    stated = dict(zip_longest(map(minimize, capture.source_refs), capture.source_digests))
    served = {pack["id"]: pack for pack in served_packs(draft.paths, capture.pack_id)} if capture.pack_id else {}
    if not served:
        if not (capture.pack_digest and stated):
            raise CompoundMemoryError(
                "UNKNOWN_PACK",
                f"The pack {capture.pack_id[:80]} was not served here. Check the id, "
                "or state its lineage with --context-pack-digest and --source-ref.",
            )
        return _pack(capture.pack_id, capture.pack_digest, stated), False
    pack = served[resolve(capture.pack_id, served, "pack", "Check the id.")]
    carried = {item["locator"]: item["digest"] for item in pack["items"]}
    stated = {_as_carried(ref, carried): stated_digest for ref, stated_digest in stated.items()}
    if capture.pack_digest not in (None, pack["id"]):
        raise CompoundMemoryError("WRONG_LINEAGE", "That is not the pack's digest. Leave --context-pack-digest out.")
    for ref, stated_digest in stated.items():
        is_memory = ref.startswith(_MEMORY_PREFIXES) and not ref.startswith(RAW)
        if stated_digest not in (None, carried[ref]) if ref in carried else is_memory:
            raise CompoundMemoryError("WRONG_LINEAGE", f"The pack did not carry {ref} as stated. Leave it out.")
    others = {ref: stated_digest for ref, stated_digest in stated.items() if ref not in carried}
    return _pack(pack["id"], pack["id"], carried | others), True


def _as_carried(ref: str, carried: dict[str, str]) -> str:
    """The locator that a pack's short citation stands for, or else `ref` as it is."""
    name = cited_name(ref).replace("canonical:sha256:", "canonical:")
    cited = [locator for locator in carried if locator.replace("sha256:", "").startswith(name)]
    return cited[0] if len(cited) == 1 and (name == cited[0] or ":" in name) else ref


def _pack(pack_id: str, pack_digest: str, digests: Mapping[str, str | None]) -> PackLineage:
    sources = [
        {"kind": _KINDS.get(ref.partition(":")[0], "artifact"), "ref": ref, "digest": source_digest}
        for ref, source_digest in digests.items()
        if not is_personal(ref)  # A registration goes to git.
    ]
    return PackLineage.parse({"id": pack_id, "digest": pack_digest, "sources": sources}, "The registration")
