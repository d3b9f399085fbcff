"""Secrets that are told by the name they are given: `API_KEY=...`, `--password ...`, "the password is ..."."""

import re
import string
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Literal

from compound_memory.core.guards import secret_values as values

Strength = Literal["password", "token", "weak"]
# How a value is tied to its name: `NAME=x`, `name=x`, `name: x` or `name = x`, `--name x`, "name is x", "name x".
Form = Literal["env", "pair", "setting", "flag", "prose", "beside"]

_KEYWORDS = (b"pass", b"pw", b"secret", b"token", b"key", b"credential", b"auth")
_AFTER_KEYWORD = rb"""(?P<tail>[\w-]{0,30}+)(?:\\{0,3}["']\]?|[*`]{1,2})?+(?:
    (?P<value_line>\r?\n[ \t]{1,40}+value:[ ]|,\s{0,40}+"value":[ ]?|[ ]value=(?=["'])
        |[ ]\{[^{}]{0,200}?\sdefault[ ]{1,20}+=[ ](?="))
    |(?P<fallback>\)?[ ](?:\|\||\?\?|or)[ ](?=["'])|\((?=["'][^\s"']{1,200}+["']\)))
    |(?P<sign>(?::[ ]?&?[a-z]{3,9}|[ ]string)?[ \t]{0,40}+(?::=|=>|\?=|=(?!=))|[ ]?:(?!:))(?:\*\*)?[ \t]{0,40}+
    |(?P<element>>)(?=[^<>\s]{1,200}+</)
    |(?P<verb>(?:[ ](?:for|of|to|on|in)(?:[ ][\w.@-]{1,30}+){1,4}?)?
        [ ](?:is|was|(?:set[ ]|changed[ ]|reset[ ])?to)(?:[ ](?:now|still|just|set[ ]to))?:?
        |[ ]for(?:[ ][\w.@-]{1,30}+){1,4}:)[ ]
    |(?P<space>[ ]\|[ ]|[ ]|,[ ](?=["']))(?=["'`]|[a-z_-]{0,40}+[0-9@!$])
    )(?=\S)"""
_FLAG = rb"""--(?=[a-z])(?P<name>[a-z-]{0,30}(?:password|passwd|passphrase|pass|secret|token|key))[ ](?=[^\s-])"""
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"
_FIRST_WORDS = ("api", "access", "secret", "private", "license", "signing", "encryption", "next", "block", "page")
_QUOTED = re.compile(r"""(?:[bru]|\*\*)?(\\{0,3}["'`]|[“‘]|\*\*)((?:(?!\1)(?:\\.|[^\n”’])){0,300}+)(?:\1|[”’])""")
_BARE_CHARACTER = r"""(?:[^\s"'`<,;&\\\x1b]|[<,;&](?=[^\s"'`/])(?![\w ]{1,30}=))"""
_BARE_START = re.compile(rf"""(?:\\{{0,3}}["'`])?({_BARE_CHARACTER}{{1,200}}+)""")
_BARE_REST = re.compile(f"{_BARE_CHARACTER}*+")
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,30}m")
_LINE_END = re.compile(r"""[ \t]{0,40}+(?:[\r\n#]|\\n|\Z)""")

_PASSWORD_ENDINGS = (
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "requirepass",
    "storepass",
    "keypass",
    "masterauth",
)
_TOKEN_ENDINGS = ("token", "apikey", "secretkey", "accesskey", "privatekey", "authkey")
_SECRET_KEY_KINDS = re.compile(
    "api|access|secret|private|encryption|signing|master|license|auth|account|shared|app|client|subscription|service"
)
# Words that make a name say something about a secret, or name a token that opens nothing.
_ABOUT_A_SECRET = re.compile(
    r"(?:file|path|dir|url|uri|endpoint|name|id|arn|type|length|len|size|count|limit|usage|ttl|policy|prefix|pattern"
    r"|regex|header|field|env|var|ref|version|time|at|date|expiry|expiration|hash|sha|digest|fingerprint|algorithm"
    r"|pair|commit)s?"
)
_HARMLESS_KINDS = re.compile(
    r"next|page|pagination|continuation|starting|idempotency|request|change|lock|cancellation|sequence|forward|backward"
    r"|max|min|num|total|input|output|eos|bos|pad|unk|stop|design|public|pub|object|s|cache|sort|partition|primary"
    r"|foreign|unexpected|block|creation|result|socket"
)
# An idempotency token (unlike Vault's `client_token`) and a .NET assembly's identity.
_HARMLESS_NAME = re.compile(r"(?i:client-?token|publickeytoken)$")
# In a signed AWS request, `Credential=` holds a key's id, a date and a region.
_SIGNING_SCOPE = re.compile(r"[\w-]{1,40}+(?:/|%2F)(?:\d{8}|(?i:y{3,4}mmdd))(?:/|%2F)")
_UNBROKEN = re.compile(rb"""[^\s"'`<,;&]{200}""")


def assigned_secrets(text: str, lowered: bytes) -> Iterator[tuple[str, int, int]]:
    for keyword in filter(lowered.__contains__, _KEYWORDS):  # Each pattern is slow to compile.
        pattern, position, chained = _pattern(keyword + _AFTER_KEYWORD), 0, 0
        while match := pattern.search(lowered, position):
            if span := _assigned_value(text, match):
                position = span[1]
                yield "credential", *span
                continue
            # In `token=token=...` each value is the last one shifted a little, so after a few, read in strides.
            chained = chained + 1 if _UNBROKEN.match(lowered, match.end()) else 0
            position = match.end() + (100 if chained > 8 else 0)
    for match in _pattern(_FLAG).finditer(lowered) if b"--" in lowered else ():
        strength = _strength(match["name"].decode())
        span = _value(text, match.end(), strength, "flag") if strength else None
        if span and not values.repeats_name(text[span[0] : span[1]], match["name"].decode()):
            yield "credential", *span


def opens_nothing(before: list[str], after: list[str]) -> bool:
    """Whether the words around "key" or "token" make it a harmless one, or say that the value is only about it."""
    return any(map(_HARMLESS_KINDS.fullmatch, before)) or any(map(_ABOUT_A_SECRET.fullmatch, after))


@cache
def _pattern(source: bytes) -> re.Pattern[bytes]:
    return re.compile(source, re.VERBOSE)


def _assigned_value(text: str, match: re.Match[bytes]) -> tuple[int, int] | None:
    name = _head(text[max(0, match.start() - 24) : match.start()]) + text[match.start() : match.end("tail")]
    strength = _strength(name)
    is_test_verdict = name == "PASS" and match["sign"] != b"="
    is_resource_name = text.startswith(":secret:", match.start() - 1)
    if strength is None or is_test_verdict or is_resource_name:
        return None
    if _SIGNING_SCOPE.match(text, match.end()):
        return None
    form: Form
    if match["fallback"]:
        is_lookup = match["fallback"] == b"(" and not name.rpartition(".")[2].lower().startswith(("set", "with"))
        if is_lookup:
            return None
        form = "beside"
    elif match["verb"]:
        form = "prose" if match["verb"].endswith((b"is", b":")) else "beside"
    elif match["space"]:
        form = "beside"
    elif match["sign"] == b"=" and match.end("sign") == match.end():
        form = "env" if name.isupper() or name.startswith("-") else "pair"
    elif match["sign"] == b"=" and name.isupper():
        form = "beside"  # `TOKEN= command` sets nothing.
    else:
        form = "setting" if match["sign"] else "env"
    span = _value(text, match.end(), strength, form)
    return None if span and values.repeats_name(text[span[0] : span[1]], name) else span


def _head(before: str) -> str:
    """The part of a name that stands before its keyword: `DB_` of `DB_PASSWORD`, `API ` of `API key`."""
    rest = before.rstrip(_NAME_CHARACTERS)
    if rest.endswith(" ") and (lowered := rest[:-1].lower()).endswith(_FIRST_WORDS):
        return before[len(rest) - 1 - len(next(filter(lowered.endswith, _FIRST_WORDS))) :]
    return before[len(rest) :]


@lru_cache(maxsize=1024)
def _strength(name: str) -> Strength | None:
    """How surely a name announces a secret: any literal, any literal unlike a word, or only a long random one."""
    words = [word for word in values.words_of(name) if not word.isdigit()]
    *earlier, last = words or [""]
    previous = earlier[-1] if earlier else ""
    if opens_nothing([previous], [last]) or _HARMLESS_NAME.search(name):
        return None
    if last.endswith(_PASSWORD_ENDINGS) or (last in ("pass", "pwd", "pw", "secret") and earlier and "_" in name):
        return "password"
    if last.endswith(("secret", *_TOKEN_ENDINGS)) or last in ("pwd", "pw", "pass", "credential", "credentials"):
        return "token"
    if last == "key" and _SECRET_KEY_KINDS.fullmatch(previous):
        return "token"
    if any(word in ("secret", "token", *_PASSWORD_ENDINGS) for word in earlier) or earlier[-2:] == ["api", "key"]:
        return "token" if name.isupper() else "weak"
    return "weak" if last in ("key", "auth", "authorization") or (previous, last) == ("key", "data") else None


def _value(text: str, position: int, strength: Strength, form: Form) -> tuple[int, int] | None:
    """The span of the value at `position`, if it is a secret."""
    if colour := _COLOUR.match(text, position):
        position = colour.end()
    if quoted := _QUOTED.match(text, position):
        return quoted.span(2) if _is_secret_literal(quoted[2], strength, form) else None
    bare = _BARE_START.match(text, position)
    if not bare:
        return None
    value = bare[1].rstrip(".:)]}>|?") if form != "env" else bare[1].rstrip(".)")
    if values.is_placeholder(bare[1]) or values.is_placeholder(value) or values.is_reference(bare[1].rstrip(".")):
        return None
    ends_line = bool(_LINE_END.match(text, bare.end())) and (value == bare[1] or form == "prose")
    if not _is_secret_word(value, strength, form, ends_line):
        return None
    rest = _BARE_REST.match(text, bare.end())
    return bare.start(1), rest.end() if rest and rest[0] else bare.start(1) + len(value)


def _is_secret_literal(value: str, strength: Strength, form: Form) -> bool:
    if len(value) < 4 or value != value.strip() or values.is_placeholder(value):
        return False
    if " " in value:
        is_message = re.search(r"(?i)pass|secret|token|[:=,+]|^(?-i:[A-Z][a-z]* )", value)
        return strength == "password" and form != "beside" and not is_message
    if values.is_reference(value) or (value.isupper() and values.is_name(value)):
        return False
    if strength == "password" and form != "beside":
        return not values.is_description(value) or form == "env"
    if strength == "token" and form in ("env", "pair", "setting") and len(value) >= 8:
        return not values.is_description(value)
    return _is_secret_word(value, strength, form, ends_line=False)


def _is_secret_word(value: str, strength: Strength, form: Form, ends_line: bool) -> bool:
    if len(value) < 4 or not (value.isascii() or values.looks_made_up(value)):
        return False
    if strength == "weak":
        is_hash = re.fullmatch(r"[0-9a-fA-F-]+", value) and form != "env"
        return len(value) >= 20 and bool(re.fullmatch(r"[\w+/=-]+", value)) and not is_hash and _is_dense(value)
    if form == "env":
        return (strength == "password" or len(value) >= 6) and not (value.isupper() and values.is_name(value))
    if values.is_description(value) or values.is_name(value):
        return False
    if strength == "token" and (form == "prose" or not ends_line) and values.is_slug(value):
        return False  # Running text names a design token or a Kubernetes secret far more often than it gives one.
    if form == "beside" and strength == "token":
        return (
            len(value) >= 16
            and (value.isalnum() or (bool(re.fullmatch(r"[\w+/=-]+", value)) and _is_dense(value)))
            and values.looks_made_up(value)
            and not re.fullmatch(r"[0-9a-f]{40}", value)
        )
    if values.looks_made_up(value):
        return len(value) >= 6 or (strength == "password" and form != "beside")
    if strength == "token":
        return value.isalnum() and len(value) >= (6 if form == "pair" and ends_line else 16)
    if form == "prose":
        return ends_line and len(value) >= 6 and value.isalnum()
    return form != "beside" and ends_line


def _is_dense(value: str) -> bool:
    """Whether it looks random, and is not a row of short words and numbers such as `us-east-1a-2024-01`."""
    return values.looks_random(value) and sum(map(value.count, "-_/")) * 7 < len(value)
