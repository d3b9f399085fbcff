"""Where agents keep their rules, and which agent loads which. On the warm path, so it imports next to nothing."""

import re

OUTSIDE = "external:"  # opens the origin of a file from outside the project
CLAUDE_MEMORY = "claude-memory:"
MAX_IMPORT_DEPTH = 5

_TEXT = r"\.(?:md|mdc|txt)"
# Each place, below the folder that its rules are about, with the providers that load it unasked.
_PLACES = {
    r"\.claude/rules/.+\.md": ("claude",),
    r"(?:\.claude/)?claude(?:\.local)?\.md": ("claude",),
    r"agents\.override\.md": ("codex",),
    r"agents\.md": ("codex", "cursor", "copilot", "opencode"),
    r"(?:\.gemini/)?gemini\.md": ("gemini",),
    r"\.cursorrules|\.cursor/rules/.+\.mdc": ("cursor",),
    r"\.github/copilot-instructions\.md|\.github/instructions/.+\.instructions\.md": ("copilot",),
    rf"\.(?:cursor|windsurf|roo|kilocode|continue|amazonq|augment|trae|agents?)/rules(?:-[\w-]+)?/.+{_TEXT}": (),
    rf"(?:\.kiro/steering|\.clinerules|memory-bank)/.+{_TEXT}": (),
    r"\.(?:windsurfrules|clinerules|roorules|goosehints|rules)|\.junie/guidelines\.md": (),
    r"agent\.md|agents\.local\.md|qwen\.md|warp\.md|memory\.md": (),
}
# A copy such as `shop.CLAUDE.md`, which no agent loads.
_RENAMED = r"[^/]*(?<![a-z])(?:claude|agents?|gemini|memory|copilot-instructions)(?:\.local)?\.md"
_CODE = r"(?ms)^[ \t]*+(```|~~~).*?(?:^[ \t]*+\1|\Z)|`[^`\n]*+`|<!--.*?(?:-->|\Z)"
_IMPORT = r"(?<![^\s(])@((?:\\ |[^\s`<>()\[\],;])++)"


def place_of(origin: str) -> tuple[str, tuple[str, ...]] | None:
    """For a rules file, the folder that it is about ("" or "db/") and the providers that load it. Else None."""
    if origin.startswith(CLAUDE_MEMORY):
        return "", ("claude",) if origin == f"{CLAUDE_MEMORY}MEMORY.md" else ()
    origin = origin.replace("\\", "/")
    found = [
        (match[1], providers)
        for place, providers in _PLACES.items()
        if (match := re.fullmatch(rf"((?:[^/]*/)*?)(?:{place})", origin, re.IGNORECASE))
    ]
    if not found:
        return None
    folder, providers = min(found, key=lambda place: len(place[0]))
    return "" if origin.startswith(OUTSIDE) else folder, providers


def outside_origin(path: str, folder_digest: str) -> str:
    """What a file outside the project is called: its name, and of its folders only those that make it a rules file."""
    *folders, name = path.replace("\\", "/").split("/")
    if folders[-3:-2] == ["projects"] and folders[-1] == "memory":
        return CLAUDE_MEMORY + name
    place = None if place_of(name) else place_of(path)
    return f"{OUTSIDE}{folder_digest}/{path[len(place[0]) :] if place else name}"


def is_renamed_copy(origin: str) -> bool:
    return bool(re.fullmatch(_RENAMED, origin.replace("\\", "/").rpartition("/")[2], re.IGNORECASE))


def providers_loading(origin: str) -> tuple[str, ...]:
    """The providers that load the file at this project-relative path by its name alone."""
    return (place_of(origin) or ("", ()))[1]


def imports_in(text: str) -> list[str]:
    """The paths that `@path` pulls in, as written. A mention such as `@alice` is among them, and names no file."""
    if "@" not in text:
        return []
    written = re.findall(_IMPORT, re.sub(_CODE, " ", text))
    return list(dict.fromkeys(path.replace("\\ ", " ").partition("#")[0].rstrip(".:!?*\"'") for path in written))


def claude_folder_name(project: str) -> str:
    """What Claude Code calls a project's folder under `projects/`."""
    return re.sub("[^a-zA-Z0-9]", "-", project)
