"""Planning `use --semantic`. Nothing is fetched until the plan is confirmed."""

import os
import tempfile
from pathlib import Path

from compound_memory.core.errors import CompoundMemoryError, install_advice
from compound_memory.core.semantic import download
from compound_memory.core.store.draft import Copy, Draft
from compound_memory.core.store.files import replace_file
from compound_memory.core.store.results import Progress

_ON = f"""\
# While this file exists, hooks also match by meaning. `compound-memory use --semantic --remove` deletes it.
format = 1
model = "{download.REPOSITORY}@{download.REVISION}"
"""
_LOCAL = "Or give a folder with a copy of the model: `compound-memory use --semantic FOLDER`."


def plan_semantic(draft: Draft, copy: str | None, remove: bool) -> None:
    """Turn matching by meaning on or off. `copy` is a folder to take the model from, instead of the hub."""
    home = draft.workspace.home
    if remove:
        if download.is_on(home):
            draft.write(download.SWITCH, None, area="user")
            draft.report.show("turn off", "matching by meaning", note="for you, in every project")
            draft.report.note(
                f"The model stays in {download.kept(home, download.WEIGHTS).parent}, and is safe to delete."
            )
        return
    if library := download.missing_library():
        raise CompoundMemoryError("EXTRA_REQUIRED", f"{library} is not installed. {install_advice('semantic')}")
    wanted = [name for name in download.FILES if not download.is_whole(download.kept(home, name), name)]
    sources = {name: _find(Path(copy).expanduser(), name) if copy else None for name in wanted}
    for name, source in sources.items():
        size, digest = download.FILES[name]
        origin = (
            str(source) if source else f"{download.REPOSITORY}/{name} at {download.REVISION[:12]}, from Hugging Face"
        )
        note = f"{size / 1e6:.1f} MB, {digest}, to {download.kept(home, name)}"
        draft.report.show("copy" if source else "download", origin, note=note)
    if not download.is_on(home):
        draft.write(download.SWITCH, _ON.encode(), area="user")
        draft.report.show("turn on", "matching by meaning", note="for you, in every project; it runs on this machine")

    def fetch(progress: Progress) -> None:
        for done, (name, source) in enumerate(sources.items()):
            progress(done, len(sources), "Fetching the model")
            with tempfile.TemporaryDirectory() as scratch:
                file = source or _download(name, scratch)
                replace_file(download.kept(home, name), Copy(file, *download.FILES[name]).chunks())

    if sources:
        draft.intent.basis.append({name: str(source) for name, source in sources.items()})
        draft.fetch = fetch


def _find(folder: Path, name: str) -> Path:
    """One of the model's files in a folder, which may be laid out as on the hub, or hold them side by side."""
    for file in (folder / name, folder / os.path.basename(name)):
        if file.is_file():
            return _checked(file.resolve(), name, str(file))
    message = f"{folder} has no {name}. Give a folder with {' and '.join(download.FILES)} of {download.REPOSITORY}."
    raise CompoundMemoryError("NOT_FOUND", message)


def _download(name: str, scratch: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        file = hf_hub_download(download.REPOSITORY, name, revision=download.REVISION, cache_dir=scratch, token=False)
    except Exception as error:  # The hub's client passes on the errors of whichever HTTP library it has.
        message = f"{name} could not be downloaded ({type(error).__name__}), so nothing changed. Try again. {_LOCAL}"
        raise CompoundMemoryError("DOWNLOAD_FAILED", message) from error
    return _checked(Path(file), name, f"The downloaded {name}")


def _checked(file: Path, name: str, shown: str) -> Path:
    if not download.is_whole(file, name):
        wanted = f"{download.REPOSITORY} at {download.REVISION[:12]}"
        raise CompoundMemoryError(
            "WRONG_DIGEST", f"{shown} is not the file of {wanted}. Fetch that one, and try again."
        )
    return file
