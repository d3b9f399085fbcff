"""Secrets that can be told by their own shape: provider tokens, private keys, JWTs and URL credentials."""

import re
from collections.abc import Iterator
from functools import cache

from compound_memory.core.guards.secret_values import is_placeholder, looks_random

Found = tuple[str, int, int]

# Kind, the literal prefixes, and what follows one.
_TOKENS = (
    ("github-token", "ghp_ gho_ ghu_ ghs_ ghr_", r"[A-Za-z0-9]{16,}"),
    ("github-token", "github_pat_", r"[A-Za-z0-9_]{22,}"),
    ("gitlab-token", "glpat- gldt- glrt- glptt-", r"[\w-]{20,}"),
    ("slack-token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp-", r"\d[A-Za-z0-9-]{9,}"),
    ("slack-token", "xoxb_ xoxp_ xoxa_ xoxr_ xoxs_", r"[A-Za-z0-9_-]{16,}"),
    ("aws-key", "AKIA ASIA", r"[A-Z0-9]{16}(?![A-Za-z0-9])"),
    ("google-key", "AIza", r"[\w-]{30,}"),
    ("google-key", "ya29. GOCSPX-", r"[\w-]{20,}"),
    ("stripe-key", "sk_live_ sk_test_ rk_live_ rk_test_ whsec_", r"[A-Za-z0-9]{16,}"),
    ("api-key", "sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or-v1-", r"[\w-]{20,}"),
    ("api-key", "sk- sk_", r"(?:[A-Za-z0-9]{1,12}[-_]){0,4}[A-Za-z0-9]{20}[\w-]*"),
    ("api-key", "gsk_ xai- pplx- hf_ r8_ npm_ lin_api_ ntn_ sbp_ shpat_ shpss_ dop_v1_", r"[A-Za-z0-9]{30,}"),
    ("api-key", "pypi-AgE hvs. dckr_pat_ glsa_ sntrys_ tskey-auth- tskey-api- sb_secret_ ATATT3", r"[\w=-]{24,}"),
    ("api-key", "SG.", r"[\w-]{16,40}\.[\w-]{16,}"),
    ("private-key", "AGE-SECRET-KEY-1", r"[A-Z0-9]{40,}"),
    ("jwt", "eyJ", r"[\w-]{8,2000}+\.[\w-]{8,}+\.[\w.-]*(?<!\.)|[\w-]{8,2000}+\.eyJ[\w-]{8,}"),
    ("webhook", "hooks.slack.com/services/", r"T\w{2,20}/B\w{2,20}/\w{16,}"),
    ("webhook", "discord.com/api/webhooks/", r"\d{6,30}/[\w-]{24,}"),
)
_BY_PREFIX = {prefix: (kind, rest) for kind, prefixes, rest in _TOKENS for prefix in prefixes.split()}
_ANCHORS = "_-AJ."
_ESCAPE_BEFORE = re.compile(r"(?:\\[nrt]|%[0-9A-Fa-f]{2}|\[[0-9;]{0,8}m)\Z")

_KEY_HEADER = re.compile(r"-{4,5} ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}")
_KEY_FOOTER = re.compile(r"-{4,5} ?END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}")
_KEY_BODY = re.compile(
    r"""(?:(?:[\s>"',#]|\\+[nr])*+(?:(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*|(?:[A-Za-z0-9+/=]|\\/){16,}+))*+"""
    r"(?:(?:\r?\n|\\+n)[ \t]*+[A-Za-z0-9+/=]{1,15}+(?=[\r\n\\\"]|\Z))?"
)
_QUOTED_IN_PROSE = re.compile(r"""["'`]{1,2} [a-z]{2,12} (?!.{0,300}?[A-Za-z0-9+/]{40})""", re.DOTALL)
_TELEGRAM_TOKEN = re.compile(r"(?<!\d)\d{8,10}+:AA[\w-]{32,}", re.ASCII)
_ID_FIELD = re.compile(r"""(?:Id" ?: ?"|Credential=|AccessKeyId=)\Z""")
_URL_PASSWORD = re.compile(r"://([^\s/:@\"'<>\[\]]{0,200}+)(?::([^\s/\"<>`]{1,300}))?@[\w\[$<{-]")
_LOOPBACK = re.compile(r"(?:localhost|127\.0\.0\.1|\[::1\])(?!\.?[\w-])")


def issued_secrets(text: str) -> Iterator[Found]:
    yield from _private_keys(text)
    yield from _tokens(text)
    if ":AA" in text:
        yield from (("api-key", *match.span()) for match in _TELEGRAM_TOKEN.finditer(text))


def _tokens(text: str) -> Iterator[Found]:
    for pattern in _prefix_patterns():
        position = 0
        while found := pattern.search(text, position):
            start, position = found.span(found.lastindex or 0)
            kind, rest = _BY_PREFIX[text[start:position]]
            if _starts_word(text, start) and (match := re.compile(rest, re.ASCII).match(text, position)):
                position = match.end()
                if not _is_sample_id(text, start, position):
                    yield kind, start, position


def _is_sample_id(text: str, start: int, end: int) -> bool:
    """AWS's sample key id where a log or a request names its caller. Anywhere else it counts: people test with it."""
    return text[start:end].endswith("EXAMPLE") and bool(_ID_FIELD.search(text, max(0, start - 12), start))


@cache
def _prefix_patterns() -> list[re.Pattern[str]]:
    """A pattern for each rare character in the prefixes, since a search for one literal character is the fastest."""
    wordings: dict[str, list[str]] = {}
    for prefix in sorted(_BY_PREFIX, key=len, reverse=True):
        anchor = next(char for char in _ANCHORS if char in prefix)
        after = prefix.rpartition(anchor)[2]
        wordings.setdefault(anchor, []).append(f"{re.escape(after)}(?<=({re.escape(prefix)}))")
    return [re.compile(f"{re.escape(anchor)}(?=[^ ]{{10}})(?:{'|'.join(ways)})") for anchor, ways in wordings.items()]


def _starts_word(text: str, start: int) -> bool:
    before = text[start - 1 : start]
    return not (before.isascii() and before.isalnum()) or bool(_ESCAPE_BEFORE.search(text, max(0, start - 10), start))


def _private_keys(text: str) -> Iterator[Found]:
    if "PRIVATE KEY" not in text:
        return
    headers = list(_KEY_HEADER.finditer(text))
    for header, limit in zip(headers, [*(later.start() for later in headers[1:]), len(text)], strict=False):
        if _QUOTED_IN_PROSE.match(text, header.end()):
            continue
        end = _KEY_FOOTER.search(text, header.end(), limit) or _KEY_BODY.match(text, header.end(), limit) or header
        yield "private-key", header.start(), end.end()


def url_credentials(text: str) -> Iterator[Found]:
    if "@" not in text:
        return
    for match in _URL_PASSWORD.finditer(text):
        user, password = match.groups()
        if password == user and _LOOPBACK.match(text, match.end() - 1):
            continue  # An image's default login, which opens nothing beyond this machine.
        if password and not is_placeholder(password):
            yield "url-credential", *match.span(2)
        elif len(user) >= 20 and looks_random(user):
            yield "url-credential", *match.span(1)
