"""`ingest` and `capture-output`."""

import argparse

from compound_memory.app.cli.arguments import (
    path_of,
)
from compound_memory.app.cli.operating import operate
from compound_memory.app.cli.parsing import Commands
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.service import Service
from compound_memory.core.service.results import Capture

_REPEATED = {
    "--source-ref": "a source behind it; a pack served here supplies its own",
    "--source-digest": "the digest of the source in the same position",
    "--supersedes": "an output that this one replaces",
    "--conflicts-with": "something that this output disputes",
}


def register(commands: Commands) -> None:
    parser = commands.add_operation(
        "ingest", run_ingest, "Preserve a source, or all rules files, byte for byte.", "docs/design.md"
    )
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help="a file, or a folder of rules (default: all rules files)",
    )

    parser = commands.add_operation(
        "capture-output",
        run_capture_output,
        "Register an output with the pack behind it.",
        "plan.md --context-pack-id 5d41c2aa",
    )
    parser.add_argument("file", nargs="?", metavar="FILE")
    parser.add_argument("--context-pack-id", metavar="ID", help="the pack that the output was made from")
    parser.add_argument("--context-pack-digest", metavar="DIGEST", help="needed if the pack was served elsewhere")
    parser.add_argument("--media-type", help="default: by the file's extension")
    parser.add_argument("--digest", help="refuse the file unless it has this digest")
    for flag, text in _REPEATED.items():
        parser.add_argument(flag, action="append", default=[], help=f"{text}; may be repeated")
    parser.add_argument("--replay", action="store_true", help="index the registrations that are pending")


def run_ingest(service: Service, args: argparse.Namespace) -> int:
    return operate(args, service.evidence.ingest([path_of(service, name) for name in args.files], reason=args.reason))


def run_capture_output(service: Service, args: argparse.Namespace) -> int:
    if args.replay and not args.file:
        return operate(args, service.evidence.replay_outputs(reason=args.reason))
    if args.replay or not (args.file and args.context_pack_id):
        raise CompoundMemoryError("USAGE", "Give FILE and --context-pack-id, or --replay alone.")
    capture = Capture(
        path=path_of(service, args.file),
        pack_id=args.context_pack_id,
        pack_digest=args.context_pack_digest,
        media_type=args.media_type,
        expected_digest=args.digest,
        source_refs=tuple(args.source_ref),
        source_digests=tuple(args.source_digest),
        supersedes=tuple(args.supersedes),
        conflicts_with=tuple(args.conflicts_with),
    )
    return operate(args, service.evidence.capture_output(capture, reason=args.reason))
