"""The agents' files, opened for editing in memory. One file may hold a server and hooks, or serve two agents."""

from typing import NamedTuple

from compound_memory.core.agents.json_settings import JsonSettings
from compound_memory.core.agents.json_text import Place
from compound_memory.core.agents.manifests import PRODUCT, SHIPPED
from compound_memory.core.agents.providers import PROGRAM, Provider
from compound_memory.core.agents.toml_settings import TomlSettings
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.store.digests import digest, short
from compound_memory.core.store.snapshot import Snapshot
from compound_memory.core.text.decoding import decode
from compound_memory.core.text.saved_text import SavedText

Settings = JsonSettings | TomlSettings

_SEAL = "Written by `compound-memory use`, which updates and removes it only while it is unedited: {}"


class SettingsFiles:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._open: dict[str, Settings] = {}
        self._unedited: dict[str, str] = {}

    def servers(self, provider: Provider) -> Settings:
        """The file that the agent reads."""
        present = (name for name in provider.servers_files if name in self._open or self.content(name) is not None)
        return self.open(next(present, provider.servers_files[0]))

    def json(self, locator: str) -> JsonSettings:
        settings = self.open(locator)
        assert isinstance(settings, JsonSettings)
        return settings

    def open(self, locator: str) -> Settings:
        if locator not in self._open:
            text = self._saved(locator).text
            is_toml = locator.endswith(".toml")
            settings = (
                TomlSettings(locator, text) if is_toml else JsonSettings(locator, text, self._found_empty(locator))
            )
            if settings.is_bare() and self._snapshot.read(locator) is not None:
                settings.found_empty.append(())
            self._open[locator], self._unedited[locator] = settings, settings.text
        return self._open[locator]

    def edited(self) -> list[Settings]:
        return [settings for locator, settings in self._open.items() if settings.text != self._unedited[locator]]

    def encoded(self, settings: Settings) -> bytes | None:
        """None if the file holds nothing, and was not the user's."""
        gone = settings.is_bare() and not self._found_empty(settings.locator)
        return None if gone else self._saved(settings.locator).encode(settings.text)

    def mention_us(self, locator: str) -> bool:
        """A file that never named us is none of our business, even if it cannot be parsed."""
        return PROGRAM in decode(self.content(locator) or b"")

    def content(self, locator: str) -> bytes | None:
        """None behind a link too: we never write through one."""
        try:
            return self._snapshot.read(locator)
        except CompoundMemoryError as error:
            if error.code != "UNSAFE_PATH":
                raise
            return None

    def has_hooks(self, provider: Provider) -> bool:
        if not self.mention_us(provider.hooks_file):
            return False
        return has_plugin(provider) or self.json(provider.hooks_file).has_hooks(provider)

    def _saved(self, locator: str) -> SavedText:
        return SavedText(self._snapshot.read(locator) or b"", locator)

    def _found_empty(self, locator: str) -> list[Place]:
        receipts = self._snapshot.ledger.mentioning('"foundEmpty"').values()
        records = [receipt.details.get("foundEmpty") for receipt in receipts]
        lists = [record.get(locator) for record in records if isinstance(record, dict)]
        return [tuple(place) for places in lists if isinstance(places, list) for place in places if type(place) is list]


def has_plugin(provider: Provider) -> bool:
    return provider.hooks_file.endswith(".js")


class SealedFile(NamedTuple):
    kind: str
    shipped_as: str
    comment: str
    """A comment in the file's language, with `{}` for its words."""

    def text(self) -> str:
        body = (SHIPPED / PRODUCT / self.shipped_as).read_text("utf-8").strip()
        return f"{body}\n\n{self._seal(body)}\n"

    def is_unedited(self, content: bytes) -> bool:
        """True of any release's copy, whatever git did to its line ends."""
        body, _, last_line = decode(content).strip().rpartition("\n")
        return last_line == self._seal(body)

    def _seal(self, body: str) -> str:
        return self.comment.format(_SEAL.format(short(digest(" ".join(body.split())))))


SKILL = SealedFile("skill", "SKILL.md", "<!-- {} -->")
OPENCODE_PLUGIN = SealedFile("plugin", "opencode-plugin.js", "// {}")
