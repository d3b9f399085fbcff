"""Setting a workspace up, and mending what is derived."""

import shlex
from collections.abc import Iterator, Sequence

from compound_memory.core.agents.manifests import PRODUCT
from compound_memory.core.agents.providers import PROVIDERS
from compound_memory.core.agents.use import plan_activation
from compound_memory.core.agents.wiring import is_wired
from compound_memory.core.aiwg.adoption import plan_adoption
from compound_memory.core.candidates import user_files
from compound_memory.core.evidence.shrinking import damaged_copies
from compound_memory.core.evidence.sync import plan_rebuild
from compound_memory.core.intake.extractor import model_offers, plan_extractor
from compound_memory.core.intake.material import extract_from_import, find_documents
from compound_memory.core.llm.consent import load_consent
from compound_memory.core.semantic import download
from compound_memory.core.semantic.switching import plan_semantic
from compound_memory.core.store import catalog
from compound_memory.core.store.draft import Draft
from compound_memory.core.store.layout import plan_layout
from compound_memory.core.store.restoring import plan_restoration
from compound_memory.core.store.tables import links

OFFERED_DOCUMENTS = 5


def plan_use(
    draft: Draft,
    addon: str | None = None,
    providers: Sequence[str] = (),
    remove: bool = False,
    *,
    local: bool = False,
    extractor: tuple[str, int | None] | None = None,
    semantic: bool | str = False,
) -> None:
    """`extractor` is a model's name, and its daily calls. `semantic` may name a folder that holds the encoder."""
    draft.intent.operation = "use"
    if semantic:
        plan_semantic(draft, semantic if isinstance(semantic, str) else None, remove)
        if (draft.is_set_up or remove) and not (addon or providers or local or extractor):
            return  # The encoder alone was meant, so the agents' wiring stays as it is.
    if not draft.is_set_up:
        draft.report.result["nextActions"] = ["compound-memory sessions sync", "compound-memory console"]
        draft.report.preview["offers"] = _offers(draft)
        if not extractor:
            draft.report.preview["offers"] += _model_offer(draft)
    if remove:
        draft.require_set_up()
    else:
        plan_layout(draft)
    plan_activation(draft, addon, providers, remove, local)
    if not remove:
        plan_adoption(draft)
    if extractor:
        plan_extractor(draft, *extractor)
    if remove and addon in (None, PRODUCT) and not any(is_wired(draft, agent) for agent in PROVIDERS.values()):
        draft.report.notes += _left_behind(draft)


def plan_repair(draft: Draft) -> None:
    """Restore lost records, adopt edits made to the views and rebuild them; then, on its own, a lost catalog."""
    draft.intent.operation = "repair"
    if _finishes_purge(draft):
        return
    if not catalog.is_intact(draft):
        draft.mark_catalog_damaged()
    plan_restoration(draft)
    plan_adoption(draft)
    if draft.catalog_damaged:
        links.forget_compared(draft)
        draft.report.show(
            "set aside", "the corrupt catalog", note="kept beside the new one; review decisions in it are lost"
        )
    for row in [] if draft.confirming else damaged_copies(draft):
        draft.report.note(f"The copy of {row['origin']} is missing or lacks its digest. Its imported messages stay.")
    if not draft.is_shared:
        plan_rebuild(draft, extract_from_import)
    elif draft.catalog_damaged:
        draft.report.note("Run `compound-memory repair` once more afterwards, to import the raw transcripts again.")


def _finishes_purge(draft: Draft) -> bool:
    """Whether the repair only finishes an interrupted purge. Taking the lock does that, so the plan is empty."""
    draft.report.count, draft.intent.basis = 1, ["an interrupted purge"]  # Other repairs can be empty too.
    if draft.has_unfinished_purge or (draft.confirming and str(draft.operation_id()).startswith(draft.confirming)):
        draft.report.show("finish", "an interrupted purge")
        return True
    draft.report.count, draft.intent.basis = None, []
    return False


def _left_behind(draft: Draft) -> Iterator[str]:
    """What stays once no agent is connected, and how to remove each. Commands come first: they need the folders."""
    home = draft.workspace.home
    if files := draft.settings.publish.files:
        yield f"The published rules stay in {', '.join(files)}. `{PRODUCT} publish --remove` takes them out."
    if consent := load_consent(draft):
        yield f"Your consent to {consent.extractor} stays. `{PRODUCT} use --extractor off` takes it back."
    if download.is_on(home):
        yield f"Matching by meaning stays on, in all your projects. `{PRODUCT} use --semantic --remove` turns it off."
    personal = [draft.personal_root / clone for clone, is_ours in draft.personal_clones.items() if is_ours]
    kept = [
        ("The encoder, which all your projects share, stays", download.kept(home, download.WEIGHTS).parent),
        *((f"Your {name}.md, for all your projects, stays", home / file) for name, file in user_files.FILES.items()),
        *(("Your personal facts stay", folder) for folder in personal),
        ("The private store, with the copies of your sessions and the candidates, stays", draft.paths.private),
    ]
    yield from (f"{what} in {path}. Delete that to remove it." for what, path in kept if path.exists())
    yield "The team's memory stays in .aiwg/. To remove it for everyone, delete that and commit, unless AIWG uses it."


def _offers(draft: Draft) -> list[str]:
    """Say which documents could become memory, and how. Set-up never takes them in unasked."""
    found = find_documents(draft)
    commands = {"rules files": "ingest`, then `compound-memory candidates extract"} if found.pop("instructions") else {}
    for kind, paths in found.items():
        if names := shlex.join(path.relative_to(draft.root).as_posix() for path in paths[:OFFERED_DOCUMENTS]):
            commands[kind] = f"wiki add {names}"
    return [
        f"This project has {kind} that could become memory: `compound-memory {how}`." for kind, how in commands.items()
    ]


def _model_offer(draft: Draft) -> list[str]:
    return [
        f"{name.partition(':')[0]} is installed, and can find the lessons in your sessions that nobody labelled: "
        f"`compound-memory use --extractor {name}` says what it would be sent."
        for name in model_offers(draft)[:1]
    ]
