"""`update`: canonical context."""

import argparse

from compound_memory.app.cli.listing import add_limit, brief, listed, path_of, print_list, snapshot_of, source_ref_of
from compound_memory.app.cli.operating import add_confirmation, operate
from compound_memory.app.cli.output import note, print_json
from compound_memory.core.canonical.bundles import export_bundle, plan_import
from compound_memory.core.canonical.changes import plan_renew, plan_upsert
from compound_memory.core.canonical.entries import TARGETS
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.upkeep.curation import plan_entry_revoke
from compound_memory.core.upkeep.listings import list_entries


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "words", nargs="*", metavar="TARGET KEY VALUE", help=f"the target is one of: {', '.join(TARGETS)}"
    )
    parser.add_argument("--source-ref", metavar="REF", help="required: a path in the project, a URL or a note")
    parser.add_argument("--source-digest", metavar="DIGEST")
    parser.add_argument("--scope", help="default: project")
    parser.add_argument("--classification", help="public or internal (default)")
    parser.add_argument("--review-at", metavar="DATE", help="from this date it is a finding")
    parser.add_argument("--expires-at", metavar="DATE", help="from this date it is not served")
    parser.add_argument("--list", action="store_true", help="list the active entries")
    parser.add_argument("--renew", metavar="ENTRY", help="approve an entry again, with any new dates")
    parser.add_argument("--revoke", metavar="ENTRY")
    parser.add_argument("--import", dest="bundle", metavar="FILE", help="import a bundle")
    parser.add_argument("--allow-cross-workspace", action="store_true", help="with --import: from another workspace")
    parser.add_argument("--export", action="store_true", help="print every entry as a bundle")
    add_limit(parser)
    add_confirmation(parser)


def run(args: argparse.Namespace) -> int:
    if sum(map(bool, (args.words, args.list, args.renew, args.revoke, args.bundle, args.export))) != 1:
        raise CompoundMemoryError(
            "USAGE", "Give TARGET KEY VALUE, or one of --list, --renew, --revoke, --import, --export."
        )
    if args.export:
        bundle, withheld = export_bundle(snapshot_of(args))
        print_json(bundle)
        for entry_id in withheld:
            note(f"note: {entry_id} holds a secret, and was left out.")
        return 0
    if args.list:
        return print_list(
            args,
            listed(args, "entries", list_entries(snapshot_of(args))),
            ("ENTRY", "STATUS", "TARGET", "KEY", "VALUE"),
            lambda entry: (brief(entry["entryId"]), entry["status"], entry["target"], entry["key"], entry["value"]),
            "No entries yet. See `compound-memory update --help`.",
        )
    if args.bundle:
        return operate(args, plan_import, path_of(args, args.bundle), args.allow_cross_workspace)
    if args.renew:
        return operate(args, plan_renew, args.renew, args.review_at, args.expires_at)
    if not args.reason:
        raise CompoundMemoryError("USAGE", "Canonical context keeps why it changed. Add --reason.")
    if args.revoke:
        return operate(args, plan_entry_revoke, args.revoke)
    if len(args.words) < 3 or not args.source_ref:
        raise CompoundMemoryError("USAGE", "An entry needs TARGET KEY VALUE and --source-ref. See `update --help`.")
    proposal = {
        "target": args.words[0],
        "key": args.words[1],
        "value": " ".join(args.words[2:]),
        "sourceRef": source_ref_of(args),
        "sourceDigest": args.source_digest,
        "scope": args.scope,
        "classification": args.classification,
        "reviewAt": args.review_at,
        "expiresAt": args.expires_at,
    }
    return operate(args, plan_upsert, proposal)
