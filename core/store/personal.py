"""Personal facts: the same records and receipts as the team's, below the user's own folder.

Each clone writes to a folder of its own and reads those of all clones of the project. So two clones that write at
once share no file, and their receipts meet as those of two merged branches do.
"""

import re
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.files import write_durably
from compound_memory.core.store.git import ask_git
from compound_memory.core.store.models import Model, Receipt, json_bytes
from compound_memory.core.store.paths import PERSONAL, Paths, is_personal
from compound_memory.core.store.receipt_keys import Details
from compound_memory.core.text.decoding import load_json

ORIGIN = "origin.json"
_NETWORK_URL = re.compile(r"(?:[\w+]+://)?(?:[^/@]*@)?([\w.-]{2,})(?::\d+/|[:/])/*(.+?)(?:\.git)?/*")


class Origin(Model):
    """Which repository a clone is of. Anyone can copy a workspace id, so that alone does not say."""

    schema_version: Literal["compound-memory.personal.v1"] = "compound-memory.personal.v1"
    first_commits: tuple[Annotated[str, Field(pattern="^[0-9a-f]+$")], ...] = ()
    remotes: tuple[str, ...] = ()  # on a network, as host and path
    folders: tuple[str, ...] = ()  # its own, and its remotes on this machine


def clone_name(paths: Paths) -> str:
    return short(digest(str(paths.private)), 12)


def personal_folder(clone: str, shared_folder: str) -> str:
    """The locator of the folder in which a clone keeps the personal counterparts of those files."""
    return f"{PERSONAL}{clone}/{shared_folder.rpartition('/')[2]}"


def clones_under(root: Path, paths: Paths) -> dict[str, bool]:
    """Each clone that has personal facts under this workspace id, and whether it is of the same repository."""
    names = sorted(file.parent.name for file in root.glob(f"*/{ORIGIN}"))
    own = clone_name(paths)
    here = _addresses(paths) if set(names) - {own} else Origin()
    return {name: name == own or _is_same_repository(paths, here, _load(root / name / ORIGIN)) for name in names}


def note_origin(root: Path, paths: Paths) -> None:
    """Make this clone's folder, for its owner's eyes alone, and say there which repository it is of now."""
    root.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    file = root / clone_name(paths) / ORIGIN
    known = _load(file)
    first = known.first_commits if known else ()
    if paths.in_git and not first:
        first = tuple((ask_git(paths.root, "rev-list", "--max-parents=0", "HEAD", "--") or "").split())
    if (origin := _addresses(paths).model_copy(update={"first_commits": first})) != known:
        write_durably(file, json_bytes(origin.to_json()))


def halves_of(receipt: Receipt) -> tuple[Receipt, Receipt]:
    """The team's half of a receipt, which names nothing personal, and the user's."""
    promotions, decisions = receipt.details.get("promotions", []), receipt.details.get("decisions", [])
    promoted = {one["candidate"] for one in promotions if not is_personal(one["ref"])}
    own: Details = {
        "promotions": [one for one in promotions if is_personal(one["ref"])],
        "decisions": [one for one in decisions if one["candidate"] not in promoted],
    }
    shared = receipt.details | {
        "promotions": [one for one in promotions if not is_personal(one["ref"])],
        "decisions": [one for one in decisions if one["candidate"] in promoted],
    }
    if any(map(is_personal, shared.get("result", {}).get("handles", ()))):
        own["result"] = shared.pop("result")

    def half(details: Details, personal: bool) -> Receipt:
        changes = tuple(change for change in receipt.changes if change.is_personal == personal)
        return receipt.model_copy(update={"changes": changes, "details": {k: v for k, v in details.items() if v}})

    return half(shared, False), half(own, True)


def joined(shared: Receipt, own: Receipt) -> Receipt:
    """The receipt of which these are the halves."""
    details = own.details | shared.details
    details["promotions"] = [*shared.details.get("promotions", ()), *own.details.get("promotions", ())]
    details["decisions"] = [*shared.details.get("decisions", ()), *own.details.get("decisions", ())]
    return shared.model_copy(update={"changes": shared.changes + own.changes, "details": details})


def _is_same_repository(paths: Paths, here: Origin, other: Origin | None) -> bool:
    """A remote in common decides. A fork shares only history, so that counts only where one of them has no remote."""
    if other is None:
        return False
    if not {*here.remotes, *here.folders}.isdisjoint((*other.remotes, *other.folders)):
        return True
    if here.remotes and other.remotes:
        return False
    # Unlike `cat-file`, this never has a partial clone fetch the commit.
    asked = ("rev-list", "--no-walk", "--ignore-missing", "--missing=allow-any", *other.first_commits, "--")
    return not other.first_commits or (paths.in_git and bool(ask_git(paths.root, *asked)))


def _addresses(paths: Paths) -> Origin:
    remotes, folders = set(), {str(paths.root)}
    listing = ask_git(paths.root, "config", "--get-regexp", r"^remote\..*\.url$") if paths.in_git else None
    for url in (line.partition(" ")[2] for line in (listing or "").splitlines()):
        if ":" in url and not url.startswith("file:") and (found := _NETWORK_URL.fullmatch(url)):
            remotes.add(f"{found[1]}/{found[2]}".lower())
        else:
            folders.add(str((paths.root / url.removeprefix("file://") / paths.folder).resolve()))
    return Origin(remotes=tuple(sorted(remotes)), folders=tuple(sorted(folders)))


def _load(file: Path) -> Origin | None:
    with suppress(OSError, CompoundMemoryError):
        return Origin.parse(load_json(file.read_bytes(), ORIGIN), ORIGIN)
    return None
