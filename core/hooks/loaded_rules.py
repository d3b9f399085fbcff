"""The rules that an agent has loaded by itself, which a hook need not serve again. Standard library only.

In doubt a rule counts as not loaded: to hear it twice costs less than not to hear it.
"""

import os
import re
from collections.abc import Iterator, Mapping, Sequence

from compound_memory.core.documents import rules_files
from compound_memory.core.documents.published import line_key, published_keys

_MAX_BYTES = 1 << 20
_CODEX_BYTES = 32 << 10  # Codex reads no further.
_MEMORY_LINES = 200  # Nor does Claude Code, in MEMORY.md.
_NAMES = (
    "CLAUDE.md",
    "CLAUDE.local.md",
    ".claude/CLAUDE.md",
    "AGENTS.override.md",
    "AGENTS.md",
    "GEMINI.md",
    ".cursorrules",
    ".github/copilot-instructions.md",
)
_FOLLOW_IMPORTS = ("claude", "gemini")
# These give every subagent the rules. Claude Code gives some none, such as Explore, and a user's own may opt out.
_SUBAGENTS_LOAD = ("codex", "opencode")
_CLAUDES_PLAIN_SUBAGENT = "general-purpose"
_FRONT_MATTER = r"(?s)---[ \t]*\r?\n(.*?)\n---"
# Without one of these, a rule of Cursor's or Copilot's is loaded only on request, or when the agent sees fit.
_ALWAYS = r"""(?mi)^(?:alwaysApply:[ \t]*true|applyTo:[ \t]*["']?\*\*(?:/\*)?["']?)[ \t\r]*$"""
_PATHS = r"(?ms)^paths[ \t]*:(.*?)(?=^\w|\Z)"


class LoadedRules:
    """Reads the files as they are now, each once, and only when asked.

    `subagent` is its kind. `just_read` are the files that the agent's tool for reading has just opened: only then is
    Claude Code sure to load a subfolder's rules, or those with `paths`. OpenCode 1 `falls_back` on CLAUDE.md where
    there is no AGENTS.md, and OpenCode 2 does not.
    """

    def __init__(
        self,
        root: str,
        provider: str,
        environ: Mapping[str, str],
        *,
        subagent: str | None = None,
        just_read: Sequence[str] = (),
        falls_back: bool = True,
    ) -> None:
        self._falls_back = falls_back and provider == "opencode"
        self._loads_any = subagent in (None, _CLAUDES_PLAIN_SUBAGENT) or provider in _SUBAGENTS_LOAD
        self._just_read = just_read if provider == "claude" else ()
        self._root = root
        self._provider = provider
        self._environ = environ
        self._words: dict[str, str] = {}
        self._published: set[str] | None = None

    def holds(self, origin: str, quote: str) -> bool:
        """Whether these words, once taken from the file `origin`, stand in a file that the agent loads."""
        if not self._loads_any:
            return False
        if origin not in self._words:
            self._words[origin] = " ".join(" ".join(self._texts(origin)).split())
        words = " ".join(quote.split())
        return bool(words) and f" {words} " in f" {self._words[origin]} "

    def has_published(self, fact: str) -> bool:
        """Whether `publish` has put the fact in a file that the agent loads."""
        if self._published is None:
            self._published = {key for text in self._texts("") for key in published_keys(text)}
        return self._loads_any and line_key(fact) in self._published

    def _texts(self, origin: str) -> Iterator[str]:
        if origin == f"{rules_files.CLAUDE_MEMORY}MEMORY.md" and self._provider == "claude":
            yield "\n".join(_read(self._claude_memory()).split("\n")[:_MEMORY_LINES])
        level, seen = list(self._entry_files(origin)), set()
        for _ in range(rules_files.MAX_IMPORT_DEPTH + 1 if self._provider in _FOLLOW_IMPORTS else 1):
            imported = []
            for path in level:
                if path not in seen and (text := _read(path, _CODEX_BYTES if self._provider == "codex" else None)):
                    seen.add(path)
                    if self._is_attached(path, text):
                        yield text
                        imported += [os.path.join(os.path.dirname(path), to) for to in rules_files.imports_in(text)]
            level = [path for path in map(os.path.normpath, imported) if path.startswith(self._root + os.sep)]

    def _entry_files(self, origin: str) -> Iterator[str]:
        parts = [] if ":" in origin or ".." in origin else origin.split("/")
        above = ("/".join(parts[:end]) + "/" for end in range(1, len(parts)))
        reached = ["", *(folder for folder in above if any(file.startswith(folder) for file in self._just_read))]
        for folder in (os.path.join(self._root, name) for name in reached):
            names = [name for name in _NAMES if self._provider in rules_files.providers_loading(name)]
            if self._provider == "codex" and os.path.isfile(os.path.join(folder, "AGENTS.override.md")):
                names.remove("AGENTS.md")
            if self._falls_back and not os.path.isfile(os.path.join(folder, "AGENTS.md")):
                names.append("CLAUDE.md")
            yield from (os.path.join(folder, name) for name in names)
        # A file in a folder of rules. Those with fixed names came above, and only where they are really loaded.
        about, providers = rules_files.place_of(origin) or ("", ())
        if len(parts) > 2 and parts[-1] not in _NAMES and about in reached and self._provider in providers:
            yield os.path.join(self._root, *parts)

    def _is_attached(self, path: str, text: str) -> bool:
        """Whether its front matter lets the agent load it now."""
        front = found[1] if (found := re.match(_FRONT_MATTER, text)) else ""
        if path.endswith((".mdc", ".instructions.md")):
            return bool(re.search(_ALWAYS, front))
        if self._provider != "claude" or not (listed := re.search(_PATHS, front)):
            return True
        from compound_memory.core.text.globs import matches, split_globs

        about = (rules_files.place_of(os.path.relpath(path, self._root)) or ("", ()))[0]
        globs = [glob.strip("-[]\"' \t") for line in listed[1].splitlines() for glob in split_globs(line)]
        return any(matches(glob, file.removeprefix(about)) for glob in globs for file in self._just_read)

    def _claude_memory(self) -> str:
        home = self._environ.get("HOME") or self._environ.get("USERPROFILE") or ""
        settings = self._environ.get("CLAUDE_CONFIG_DIR") or os.path.join(home, ".claude")
        return os.path.join(settings, "projects", rules_files.claude_folder_name(self._root), "memory", "MEMORY.md")


def _read(path: str, limit: int | None = None) -> str:
    """As the agents do, in UTF-8."""
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, "rb") as stream:
            return stream.read(limit or _MAX_BYTES).decode("utf-8", "replace").lstrip("\ufeff")
    except (OSError, ValueError):
        return ""
