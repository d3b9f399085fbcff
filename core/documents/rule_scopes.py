"""Where and when a rules file applies, by its folder and its front matter."""

import posixpath

from compound_memory.core.documents import front_matter
from compound_memory.core.text.decoding import JsonObject
from compound_memory.core.text.globs import fault_of, split_globs
from compound_memory.core.text.scope import Scope

MAX_CUE_CHARS = 200
# Cursor and Windsurf, Claude Code and Cline, Copilot, Kiro.
_GLOB_KEYS = ("globs", "paths", "applyto", "filematchpattern")
_ALWAYS = {"alwaysapply": "true", "trigger": "always_on", "inclusion": "always"}
_ON_REQUEST = {"alwaysapply": "false", "trigger": "model_decision", "inclusion": "auto"}
_EVERY_FILE = {"*", "**", "**/*", "**/**", "*.*", "**/*.*"}


def rule_fields(text: str) -> JsonObject:
    """A rules file's front matter. Agents forgive what YAML does not, such as a colon in a description."""
    values, problem, _ = front_matter.read(text)
    return dict(front_matter.salvage(text)) if problem else values


def rule_scope(folder: str, settings: JsonObject) -> tuple[Scope, tuple[str, ...]]:
    """A rules file's scope, and why some globs were left out. `folder` is the one that it is about: "" or "db/"."""
    fields = {key.lower(): value for key, value in settings.items()}
    given = [glob.strip("\"' ") for key in _GLOB_KEYS for text in _texts(fields.get(key)) for glob in split_globs(text)]
    given = [f".{glob}" if glob.startswith("/") else glob for glob in given if glob]
    globs = [glob for glob in given if not fault_of(glob)]
    unusable = tuple(f"The glob {glob} {fault_of(glob)}" for glob in given if fault_of(glob))
    always = _says(fields, _ALWAYS) or not _EVERY_FILE.isdisjoint(globs)
    # A folder's name is no pattern, though it may look like one: `app/[id]/`.
    folder = "".join("?" if letter in "[]{},*" else letter for letter in folder)
    if globs and not always:
        return Scope(tuple(dict.fromkeys(_below(folder, glob) for glob in globs))), unusable
    cue = " ".join(" ".join(_texts(fields.get("description"))).split()) if _says(fields, _ON_REQUEST) else ""
    if len(cue) > MAX_CUE_CHARS:
        cue = cue[:MAX_CUE_CHARS].rpartition(" ")[0]
    paths = (f"{folder}**",) if folder else ()
    return Scope(paths, None if always else cue or None, always and not folder), unusable


def _says(fields: JsonObject, settings: dict[str, str]) -> bool:
    return any(str(fields.get(key)).lower() == value for key, value in settings.items())


def _texts(value: object) -> list[str]:
    if isinstance(value, str) and value.startswith(('["', "['")):  # A list in front matter that did not parse.
        value = value.strip("[]")
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, str)]


def _below(folder: str, glob: str) -> str:
    if not folder or glob.startswith(folder):
        return glob
    return posixpath.normpath(folder + (glob if "/" in glob.rstrip("/") else f"**/{glob}"))
