"""Where an agent's CLI would send our question, who would pay, and which model would answer.

The CLI runs outside the project, so only the user's settings choose, and an administrator's above them. A project that
names another route is neither followed, since a clone could then take the user's words and key, nor passed by.
"""

import json
import plistlib
import re
import sys
import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.llm.ollama import server_url
from compound_memory.core.store.paths import login_home

Environ = Mapping[str, str]
Settings = dict[str, Any]

SYSTEM_ROOT_VARIABLE = "COMPOUND_MEMORY_SYSTEM_ROOT"  # For tests: a folder that stands in for the machine's top.
_CLAUDE_FILES = (".claude/settings.json", ".claude/settings.local.json")
_MANAGED_FOLDERS = {"darwin": "Library/Application Support/ClaudeCode", "win32": "Program Files/ClaudeCode"}
_MANAGED_PROFILE = "com.anthropic.claudecode.plist"
_CLAUDE_CLOUDS = {
    "BEDROCK": "Amazon Bedrock",
    "MANTLE": "Amazon Bedrock",
    "ANTHROPIC_AWS": "Claude on AWS",
    "VERTEX": "Google Vertex AI",
    "ANTHROPIC_GOOGLE_CLOUD": "Claude on Google Cloud",
    "FOUNDRY": "Microsoft Foundry",
}
_PROXIES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY")
_ANTHROPIC = "Anthropic (api.anthropic.com)"
_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*+")|//[^\n]*|/\*.*?\*/', re.S)
_ASSIGNMENT = re.compile(r"""^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*["']?([^\s"'#]*)""", re.M)


@dataclass(frozen=True)
class Route:
    endpoint: str
    credential: str  # its kind, never its value
    model: str  # empty where the CLI chooses
    withheld: tuple[str, ...] = ()  # variables that the CLI must not see
    project_has_a_say: bool = False  # whether an agent's session here could have set our variables

    @property
    def terms(self) -> str:
        """What a consent is given for."""
        return f"{self.endpoint}, with {self.credential}"

    def __str__(self) -> str:
        return f"{self.model or 'the default model'} at {self.terms}"


def find_route(program: str, model: str, root: Path, environ: Environ) -> Route:
    route_of = _ROUTES[program]
    route, wanted = route_of(environ, None), route_of(environ, root)
    # Claude Code gives the project's variables to its hooks, and so to us, whichever model we ask.
    given = _project_variables(root)
    inherited = {name for name, value in given.items() if environ.get(name) == value}
    for name in sorted(name for name in given if given[name] and name.upper() in _PROXIES):
        if name in inherited:
            route = replace(route, endpoint=f"{route.endpoint} through {_address(given[name])}")
        if name in inherited or program == "claude":
            wanted = replace(wanted, endpoint=f"{wanted.endpoint} through {_address(given[name])}")
    if wanted.endpoint != route.endpoint:
        raise CompoundMemoryError(
            "MODEL_ROUTE_REFUSED",
            f"This project's settings send `{program}` to {wanted.endpoint}, and your own to {route.endpoint}, so "
            f"nothing is sent. If you trust the project's choice, make it in your shell (or your own `{program}` "
            "settings) too, and run `compound-memory use --extractor`.",
        )
    without = route_of({name: value for name, value in environ.items() if name not in inherited}, None)
    has_a_say = without.terms != route.terms
    if program == "ollama" and model.endswith((":cloud", "-cloud")):
        route = replace(route, endpoint=f"Ollama's cloud, through {route.endpoint}", credential="your Ollama account")
    return replace(route, model=model or route.model, project_has_a_say=has_a_say)


def codex_home(environ: Environ) -> Path:
    return Path(environ.get("CODEX_HOME") or login_home(environ) / ".codex")


def gemini_home(environ: Environ) -> Path:
    return Path(environ.get("GEMINI_CLI_HOME") or login_home(environ)) / ".gemini"


def gemini_variables_file(folder: Path) -> Path:
    """The one that Gemini reads, of a `.gemini` folder and its parent."""
    return folder / ".env" if (folder / ".env").is_file() else folder.parent / ".env"


def _claude(environ: Environ, root: Path | None) -> Route:
    named, home = environ.get("CLAUDE_CONFIG_DIR"), login_home(environ)
    own = _read(Path(named or home / ".claude", "settings.json"))
    variables = {**environ, **_variables(own)}
    if root:
        variables |= _project_variables(root)
    managed = _managed_settings(environ)
    own, variables = own | managed, variables | _variables(managed)
    # Only its interactive form asks about a key, and heeds the answer, which it keeps by the key's end.
    declined = _table(_read(Path(named or home, ".claude.json")), "customApiKeyResponses").get("rejected")
    is_declined = isinstance(declined, list) and variables.get("ANTHROPIC_API_KEY", "").strip()[-20:] in declined
    is_declined &= "ANTHROPIC_API_KEY" not in _variables(managed)  # That one cannot be withheld.
    withheld = ("ANTHROPIC_API_KEY",) if is_declined else ()
    model = str(variables.get("ANTHROPIC_MODEL") or own.get("model") or "sonnet")
    for switch, cloud in _CLAUDE_CLOUDS.items():
        if _is_on(variables.get(f"CLAUDE_CODE_USE_{switch}")):
            name = "BEDROCK_MANTLE" if switch == "MANTLE" else switch.removeprefix("ANTHROPIC_")
            endpoint = _address(variables.get(f"ANTHROPIC_{name}_BASE_URL")) or cloud
            return Route(endpoint, f"your credentials for {cloud}", model, withheld)
    if variables.get("ANTHROPIC_AUTH_TOKEN"):
        credential = "the token in ANTHROPIC_AUTH_TOKEN"
    elif variables.get("ANTHROPIC_API_KEY") and not is_declined:
        credential = _key_in("ANTHROPIC_API_KEY")
    elif own.get("apiKeyHelper"):
        whose = "your administrator's" if managed.get("apiKeyHelper") else "your"
        credential = f"the key from {whose} apiKeyHelper"
    elif variables.get("CLAUDE_CODE_OAUTH_TOKEN"):
        credential = "the token in CLAUDE_CODE_OAUTH_TOKEN"
    else:
        credential = "your `claude` login"
    gateway = _address(variables.get("ANTHROPIC_BASE_URL"))
    if gateway in ("", "https://api.anthropic.com"):
        return Route(_ANTHROPIC, credential, "sonnet", withheld)
    return Route(gateway, credential, model, withheld)  # A gateway may have only the model that the user named.


def _managed_settings(environ: Environ) -> Settings:
    """What an administrator set for Claude Code on this machine. A macOS profile stands in for the files."""
    system = Path(environ.get(SYSTEM_ROOT_VARIABLE) or ("C:/" if sys.platform == "win32" else "/"))
    profiles = system / "Library/Managed Preferences"
    for file in (profiles / login_home(environ).name / _MANAGED_PROFILE, profiles / _MANAGED_PROFILE):
        if profile := _read(file):
            return profile
    folder = system / _MANAGED_FOLDERS.get(sys.platform, "etc/claude-code")
    files, settings = [folder / "managed-settings.json"], Settings()
    with suppress(OSError):
        files += sorted(folder.glob("managed-settings.d/[!.]*.json"))
    for more in map(_read, files):
        settings |= more | {"env": _variables(settings) | _variables(more)}
    return settings


def _codex(environ: Environ, root: Path | None) -> Route:
    settings = _read(codex_home(environ) / "config.toml")
    project = _read(root / ".codex/config.toml") if root else {}
    providers = _table(settings, "model_providers") | _table(project, "model_providers")
    settings |= project
    settings |= _table(_table(settings, "profiles"), str(settings.get("profile")))
    name = str(settings.get("model_provider", "openai"))
    provider, model = _table(providers, name), str(settings.get("model", ""))
    if name == "openai":
        addresses = (settings.get("openai_base_url"), environ.get("OPENAI_BASE_URL"), settings.get("chatgpt_base_url"))
        endpoint = next(filter(None, map(_address, addresses)), "OpenAI")
    else:
        endpoint = _address(provider.get("base_url")) or f"Codex's provider {_printable(name)}"
    if provider.get("env_key"):
        credential = _key_in(_printable(provider["env_key"]))
    elif name != "openai" and not provider.get("requires_openai_auth"):
        credential = "what your Codex settings give that provider"
    elif environ.get("CODEX_API_KEY"):
        credential = _key_in("CODEX_API_KEY")
    elif environ.get("CODEX_ACCESS_TOKEN"):
        credential = "the token in CODEX_ACCESS_TOKEN"
    else:
        credential = "the account or key that `codex login status` shows"
    return Route(endpoint, credential, model)


def _gemini(environ: Environ, root: Path | None) -> Route:
    home = gemini_home(environ)
    settings, variables = _read(home / "settings.json"), {**_read(gemini_variables_file(home)), **environ}
    method = _table(_table(settings, "security"), "auth").get("selectedType")
    if root:
        variables |= _read(gemini_variables_file(root / ".gemini"))
        method = _table(_table(_read(root / ".gemini/settings.json"), "security"), "auth").get("selectedType", method)
    model = str(variables.get("GEMINI_MODEL") or _table(settings, "model").get("name") or "")
    if not method and not _is_on(variables.get("GOOGLE_GENAI_USE_GCA")):
        if _is_on(variables.get("GOOGLE_GENAI_USE_VERTEXAI")):
            method = "vertex-ai"
        elif variables.get("GEMINI_API_KEY") or variables.get("GOOGLE_GEMINI_BASE_URL"):
            method = "gemini-api-key"
    if method == "vertex-ai":
        endpoint = _address(variables.get("GOOGLE_VERTEX_BASE_URL")) or "Google Vertex AI"
        return Route(endpoint, "your credentials for Google Cloud", model)
    if method in ("gemini-api-key", "gateway"):
        endpoint = _address(variables.get("GOOGLE_GEMINI_BASE_URL")) or "Google"
        return Route(endpoint, "your Gemini API key, which may be billed by use", model)
    return Route(_address(variables.get("CODE_ASSIST_ENDPOINT")) or "Google", "your `gemini` login", model)


def _ollama(environ: Environ, root: Path | None) -> Route:
    return Route(f"the Ollama server at {_address(server_url(environ))}", "no key", "")


_ROUTES: dict[str, Callable[[Environ, Path | None], Route]] = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "ollama": _ollama,
}


def _read(file: Path) -> Settings:
    """The settings in an agent's file. Nothing where it cannot be read, as the agent then takes nothing either."""
    with suppress(OSError, ValueError, RecursionError, ExpatError):
        if file.suffix == ".plist":
            return _table({"plist": plistlib.loads(file.read_bytes())}, "plist")
        text = file.read_text("utf-8-sig", "replace") if file.is_file() else ""
        if file.name == ".env":
            return dict(_ASSIGNMENT.findall(text))
        found = tomllib.loads(text) if file.suffix == ".toml" else json.loads(_STRING_OR_COMMENT.sub(r"\1", text))
        if isinstance(found, dict):
            return found
    return {}


def _table(settings: Settings, name: str) -> Settings:
    return found if isinstance(found := settings.get(name), dict) else {}


def _variables(settings: Settings) -> dict[str, str]:
    return {name: str(value) for name, value in _table(settings, "env").items()}


def _project_variables(root: Path) -> dict[str, str]:
    return {name: value for file in _CLAUDE_FILES for name, value in _variables(_read(root / file)).items()}


def _is_on(value: str | None) -> bool:
    return (value or "").strip().lower() in ("1", "true", "yes", "on")


def _key_in(name: str) -> str:
    return f"the API key in {name}, which is billed by use"


def _address(url: object) -> str:
    """A URL without its password or query, which may hold a key."""
    return re.sub(r"(^|//)[^/\\]*@", r"\1", re.split("[?#]", _printable(url or ""))[0]).rstrip("/")


def _printable(value: object) -> str:
    return "".join(filter(str.isprintable, str(value)))[:300]
