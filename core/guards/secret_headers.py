"""Secrets in HTTP headers, signed URLs and the arguments of well-known commands."""

import re
from collections.abc import Iterator

from compound_memory.core.guards.secret_values import is_description, is_placeholder, is_reference, looks_made_up

_HEADER = rb"""authorization[\\"'\]]{0,4}[ ]?[:=,][ ]?[\\"'`]{0,4}"""
_ARGUMENT = rb"""["']?([^\s"'`]{3,200}+)"""
_PIPED = rb"echo (?:-n )?" + _ARGUMENT + rb"""["']? ?\| ?"""
_USER_THEN_PASSWORD = rb"""\(["'][^\s"']{1,80}+["'], ?["']([^\s"']{3,200}+)["']\)"""
# Kind, a literal that must be present, the pattern whose group is the secret, and whether a plain word counts.
_RULES = (
    ("bearer-token", b"bearer", rb"bearer[ :]{1,3}([\w.~+/=-]{6,}+)", False),
    ("bearer-token", b"authorization", _HEADER + rb"(?:bearer|token|bot|api-?key) ([\w.~+/=-]{6,}+)(?! [a-z])", True),
    ("basic-auth", b"authorization", _HEADER + rb"(?:basic|negotiate|ntlm) ([a-z0-9+/]{8,}+=*+)(?! [a-z])", True),
    ("bearer-token", b"authorization", _HEADER + rb"(?:token|bot|api-?key|basic) ([\w.~+/=-]{8,}+)", False),
    (
        "credential",
        b"cookie",
        rb"cookie: (?:[^\s=]{1,40}+=[^\s;]{0,99}+; ){0,9}?[\w.-]{0,30}(?:sess|sid)\w{0,20}=([\w.%+/=-]{12,}+)",
        False,
    ),
    ("url-credential", b"sig", rb"sig(?<=[?&;-]sig)(?:nature)?=([\w%+/=-]{20,}+)", False),
    ("credential", b"curl ", rb"curl [^\n]{0,200}?(?<= )(?:-u ?|--user[ =])[\"']?[^\s:]{1,80}+:" + _ARGUMENT, True),
    ("credential", b"mysql", rb"mysql(?:dump|admin)? [^\n|;&]{0,200}?(?<= )-p(?!ort|rint)" + _ARGUMENT, False),
    ("credential", b"sshpass", rb"sshpass -p ?" + _ARGUMENT, True),
    ("credential", b" login ", rb" login (?=-|\S{1,80}+ -)[^\n|;&]{0,200}?(?<= )-p " + _ARGUMENT, False),
    ("credential", b"identified ", rb"identified (?:with \w{1,40} )?by [\"']([^\s\"']{3,200}+)", True),
    ("credential", b"redis-cli ", rb"redis-cli (?:[^\n|;&]{0,200}? )?-a " + _ARGUMENT, False),
    ("credential", b"mongo", rb"mongo(?:sh|dump|restore)? [^\n|;&]{0,200}?(?<= )-p " + _ARGUMENT, False),
    ("credential", b"sqlcmd ", rb"sqlcmd [^\n|;&]{0,200}?(?<= )-p " + _ARGUMENT, False),
    ("credential", b"secret set ", rb"secret set \w{1,80}+ (?:--body|-b)[ =]" + _ARGUMENT, False),
    ("credential", b"-stdin", _PIPED + rb"[^\n|]{0,200}?--password-stdin", False),
    ("credential", b"sudo -s", _PIPED + rb"sudo -s ", False),
    ("url-credential", b"jdbc:oracle", rb"jdbc:oracle:\w{1,9}:\w{1,60}+/([^\s@]{3,200}+)@", True),
    # A line of .pgpass: host, port, database, user, password.
    ("credential", b":5432:", rb":5432:[\w*-]{1,63}+:[\w*.-]{1,63}+:(\S{3,200}+)", False),
    # A user's name and then the password, as the arguments of a call or in a note to a colleague.
    ("credential", b"auth", rb"auth(?: ?= ?)?" + _USER_THEN_PASSWORD, False),
    ("credential", b"login", rb"login" + _USER_THEN_PASSWORD, False),
    ("credential", b"credential", rb"credentials?" + _USER_THEN_PASSWORD, False),
    *(
        (
            "credential",
            cue,
            cue + rb"(?::| with| as| is| are):? [\w.@-]{2,60}+ ?/ ?(?=\S{6})([^\s/,]{6,80}+)(?!/)",
            False,
        )
        for cue in (b"login", b"log in", b"sign in", b"creds", b"credentials")
    ),
)
_LITERALS = {literal for _, literal, _, _ in _RULES}
# These rules read a command's option, so a text without one is spared the search for each.
_COMMANDS = {literal for _, literal, pattern, _ in _RULES if _ARGUMENT in pattern}
_NOT_COMMANDS = _LITERALS - _COMMANDS


def header_secrets(text: str, lowered: bytes) -> Iterator[tuple[str, int, int]]:
    present = {literal for literal in (_LITERALS if b" -" in lowered else _NOT_COMMANDS) if literal in lowered}
    if not present:
        return
    for kind, literal, pattern, words_count in _RULES:
        if literal not in present:
            continue
        for match in re.finditer(pattern, lowered):
            value = text[match.start(1) : match.end(1)].rstrip(".")
            sample = value[:200]
            if is_placeholder(sample) or is_reference(sample) or is_description(sample):
                continue
            if words_count or looks_made_up(sample) or (len(sample) >= 20 and sample.isalnum()):
                yield kind, match.start(1), match.start(1) + len(value)
