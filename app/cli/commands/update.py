"""`update`."""

import argparse

from compound_memory.app.cli.arguments import (
    add_allow_flagged,
    add_limit,
    limit_of,
    path_of,
    source_ref_of,
)
from compound_memory.app.cli.listing import (
    brief,
    print_list,
)
from compound_memory.app.cli.operating import operate
from compound_memory.app.cli.output import note, print_json
from compound_memory.app.cli.parsing import Commands
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.service import Service
from compound_memory.core.service.results import TARGETS, EntryFields


def register(commands: Commands) -> None:
    parser = commands.add_operation(
        "update",
        run,
        "Set, revoke, import or export entries: keys with values, told to every session.",
        'decision db.engine Postgres --source-ref docs/db.md --reason "design review"',
    )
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
    add_allow_flagged(parser)
    add_limit(parser)


def run(service: Service, args: argparse.Namespace) -> int:
    if sum(map(bool, (args.words, args.list, args.renew, args.revoke, args.bundle, args.export))) != 1:
        raise CompoundMemoryError(
            "USAGE", "Give TARGET KEY VALUE, or one of --list, --renew, --revoke, --import, --export."
        )
    if args.export:
        bundle, withheld = service.entries.export()
        print_json(bundle)
        for entry_id in withheld:
            note(f"note: {entry_id} holds a secret, and was left out.")
        return 0
    if args.list:
        return print_list(
            args,
            service.entries.listed(limit=limit_of(args)),
            ("ENTRY", "STATUS", "TARGET", "KEY", "VALUE"),
            lambda entry: (brief(entry["entryId"]), entry["status"], entry["target"], entry["key"], entry["value"]),
            "No entries yet. See `compound-memory update --help`.",
        )
    if args.bundle:
        bundle_file, cross = path_of(service, args.bundle), args.allow_cross_workspace
        return operate(args, service.entries.import_bundle(bundle_file, cross_workspace=cross, reason=args.reason))
    if args.renew:
        return operate(args, service.entries.renew(args.renew, args.review_at, args.expires_at, reason=args.reason))
    if args.revoke:
        return operate(args, service.entries.revoke(args.revoke, reason=args.reason))
    if len(args.words) < 3:
        raise CompoundMemoryError("USAGE", "An entry needs TARGET KEY VALUE. See `update --help`.")
    fields: EntryFields = {
        "target": args.words[0],
        "key": args.words[1],
        "value": " ".join(args.words[2:]),
        "sourceRef": source_ref_of(service, args.source_ref),
        "sourceDigest": args.source_digest,
        "scope": args.scope,
        "classification": args.classification,
        "reviewAt": args.review_at,
        "expiresAt": args.expires_at,
    }
    return operate(args, service.entries.set(fields, reason=args.reason))
