"""The project's settings (shared) and the user's own."""

import tomllib
from pathlib import Path

import tomlkit
from pydantic import ConfigDict, Field

from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.files import write_durably
from compound_memory.core.store.models import Model
from compound_memory.core.store.paths import SETTINGS
from compound_memory.core.text.decoding import JsonObject, decode
from compound_memory.core.text.saved_text import SavedText

FORMAT = 2  # of all that is shared through git
USER_FORMAT = 1
USER_SETTINGS = "settings.toml"

TEMPLATE = """\
format = {format}
workspace_id = "{workspace_id}"

[line]
max_active = 2000

[context]
# Lines that every pack carries as trusted instructions.
guidance = []
# Leave out wiki pages that no receipt vouches for, instead of ranking them lower.
withhold_unreviewed = false

[outputs]
# Files in these folders are findings until `capture-output` registers them.
folders = []
"""


class Table(Model):
    model_config = ConfigDict(alias_generator=None, extra="forbid")


class LineSettings(Table):
    max_active: int = Field(default=2000, ge=1, le=100_000)


class ContextSettings(Table):
    guidance: tuple[str, ...] = Field(default=(), max_length=100)
    withhold_unreviewed: bool = False


class OutputSettings(Table):
    folders: tuple[str, ...] = Field(default=(), max_length=100)


class PublishSettings(Table):
    files: tuple[str, ...] = Field(default=(), max_length=100)
    budget: int = Field(default=12_000, ge=1000, le=1_000_000)  # characters in each file's block


class Settings(Table):
    """The project's shared settings. Nothing here may name a command: a clone brings this file with it."""

    format: int = Field(ge=1)
    workspace_id: str = Field(max_length=128)
    addons: tuple[str, ...] = ()
    line: LineSettings = Field(default_factory=LineSettings)
    context: ContextSettings = Field(default_factory=ContextSettings)
    outputs: OutputSettings = Field(default_factory=OutputSettings)
    publish: PublishSettings = Field(default_factory=PublishSettings)


class ExtractorSettings(Table):
    command: str | None = None
    timeout: float = Field(default=120, gt=0)


class UserSettings(Table):
    format: int = USER_FORMAT
    theme: str | None = None
    extractor: ExtractorSettings = Field(default_factory=ExtractorSettings)


def parse_settings(data: bytes | None) -> Settings:
    """The settings in `data`, or the defaults of a folder that is not set up."""
    if data is None:
        return Settings(format=FORMAT, workspace_id="")
    return Settings.parse(_load_toml(data, SETTINGS, FORMAT), SETTINGS)


def load_user_settings(home: Path) -> UserSettings:
    path = home / USER_SETTINGS
    return UserSettings.parse(
        _load_toml(path.read_bytes(), str(path), USER_FORMAT) if path.is_file() else {}, str(path)
    )


def in_current_format(data: bytes) -> bytes:
    """The project's settings with `format` raised, and every other byte as it was."""
    import tomlkit

    saved = SavedText(data, SETTINGS)
    document = tomlkit.parse(saved.text)
    document["format"] = FORMAT
    return saved.encode(document.as_string())


def newer_format(name: str, found: int, known: int) -> CompoundMemoryError:
    return CompoundMemoryError(
        "NEWER_FORMAT",
        f"{name} has format {found}, and this release reads format {known}. "
        "Nothing was changed. Upgrade compound-memory.",
    )


def _load_toml(data: bytes, name: str, known: int) -> JsonObject:
    # Every command reads the settings, and starting chardet takes 0.13 s. Mostly they are the ASCII that `use` wrote.
    is_as_written = data.startswith(b"format = ") and data.isascii()
    try:
        table = tomllib.loads(data.decode() if is_as_written else decode(data))
    except (ValueError, RecursionError) as error:
        raise CompoundMemoryError("INVALID_FORMAT", f"{name} is not valid TOML ({error}). Correct it.") from None
    if isinstance(found := table.get("format"), int) and found > known:
        raise newer_format(name, found, known)
    return table


def save_theme(home: Path, theme: str) -> None:
    """Set the theme in the user's settings and keep the rest. A file that cannot be read is refused."""
    load_user_settings(home)
    path = (home / USER_SETTINGS).resolve()
    document = tomlkit.parse(decode(path.read_bytes()) if path.is_file() else "")
    document["theme"] = theme
    write_durably(path, document.as_string().encode())
