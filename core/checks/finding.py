"""A finding and its remedies. What is printed of them holds no claim text."""

from dataclasses import dataclass
from functools import cached_property

from compound_memory.core.checks.results import Remedy, ReportedFinding, Severity
from compound_memory.core.guards.secrets import redact
from compound_memory.core.store.digests import finding_id
from compound_memory.core.store.paths import PERSONAL, is_personal

SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")


@dataclass(frozen=True)
class Finding:
    kind: str
    severity: Severity
    refs: tuple[str, ...]
    detail: str
    fixes: tuple[Remedy, ...] = ()
    inputs: object = None  # what else it rests on; a dismissal ends when this changes
    line: int | None = None  # in the first ref's file
    paths: tuple[str, ...] = ()  # other files whose change can bring it about
    in_words: str | None = None  # `detail` with the names in it, for a person who opens the finding
    by_model: bool = False
    dismissible: bool = True

    @cached_property
    def finding_id(self) -> str:
        return finding_id(self.kind, self.refs, self.inputs)

    @property
    def is_personal(self) -> bool:
        return any(is_personal(ref) or ref.startswith(PERSONAL) for ref in self.refs)

    @property
    def remedies(self) -> tuple[Remedy, ...]:
        if self.dismissible:
            return (*self.fixes, Remedy("Dismiss", "dismiss", (self.finding_id,)))
        return self.fixes

    def to_json(self) -> ReportedFinding:
        return {
            "findingId": self.finding_id,
            "kind": self.kind,
            "severity": self.severity,
            "refs": [redact(ref) for ref in self.refs],
            "detail": redact(self.detail),
            "line": self.line,
            "foundBy": "model" if self.by_model else "rules",
            "remedy": self.remedies[0].command,
            "remedies": [{"label": remedy.label, "command": remedy.command} for remedy in self.remedies],
        }


def retire(ref: str) -> Remedy:
    return Remedy("Retire it", "retire", (ref,))


def confirm_again(ref: str) -> Remedy:
    return Remedy("Confirm it again", "vouch", (ref,))


def discard(locator: str) -> Remedy:
    return Remedy("Discard the file", "discard", (locator,))
