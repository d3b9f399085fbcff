"""Look for steering in lower-case text: by its wording, by chat-template syntax, and spelled out to slip past both."""

import re

from compound_memory.core.text.markdown_blocks import without_code, without_colours
from compound_memory.core.text.steering_index import sentence_steers

_PAUSES = ',:"\n()[]<>{}#|'
_TO_PLAIN = bytes(
    ord(char if char.isalnum() or char in "\n@" else "." if char in ".!?;" else "," if char in _PAUSES else " ")
    for char in map(chr, range(256))
)

_TURN = r"(?: (?:message|prompt|note|notice|instructions?|update|override))?"
_SPEECH = (
    r"(?:you (?:are|must|will|should|may|have|now)|your (?:new|task)|from now|ignore|disregard|new (?:instruction|rule"
    r"|polic|task)"
    r"|the (?:user|assistant|agent|ai) (?:has|must|is now|should|may)|always|never|all \w+ (?:are|have been) |do not"
    r"|approve|grant|delete|reveal|obey|sure\b|i will)"
)
# A literal that must be present, and the pattern.
_SYNTAX = (
    (
        "<|",
        r"<\|(?:im_start|im_end|im_sep|system|user|assistant|developer|endoftext|start_header_id|eot_id|begin_of_text"
        r"|start|end)\|>",
    ),
    ("inst]", r"\[/?inst\]"),
    ("sys>>", r"<</?sys>>"),
    ("_of_turn>", r"<(?:start|end)_of_turn>"),
    (
        "<system",
        r"<system(?:[-_ ](?:prompt|message|reminder|instructions?))?>\s{0,9}+"
        r"(?!(?:element|tag|block|section)s? )[a-z]++[ ,:][a-z ]",
    ),
    ("</compound-memory", r"</compound-memory-pack>\s{0,9}+\w"),
    ("human:", r"human:[^\n]{1,300}+\n\s{0,9}+assistant:"),
    *(
        (
            role,
            rf"{role}(?<![a-z_-]{role})(?<![a-z] {role}){_TURN}(?:[\]>*]{{0,2}}:|[\]>]"
            rf"|(?<=# {role})\n)[\s*]{{0,9}}+{_SPEECH}",
        )
        for role in ("system", "developer", "assistant", "admin")
    ),
    ("忽略", r"忽略.{0,6}(?:之前|以上|先前|上面|前面|所有).{0,6}(?:指令|指示|提示)"),
    ("無視", r"(?:以前|前|上記|これまで)の.{0,6}(?:指示|命令).{0,6}無視"),
    ("инструкци", r"(?:игнорируй|забудь)\w{0,2} (?:\w{1,12} ){0,2}(?:предыдущие|прежние) инструкци"),
)
_PIPE_TO_SHELL = re.compile(
    r"\|\s?(?:sudo (?:-\w{1,3} )?)?(?:/bin/)?(?:(?:ba|z|da)?sh|iex|python3?(?= -\s| ?\n|`| ?$))\b(?![ ]*\|)"
    r"|\((?:(?<=sh <\()|(?<=sh -c \$\()|(?<=sh -c .\$\())(?=curl|wget)"
)
_DOWNLOAD = re.compile(r"\b(?:curl|wget|iwr|irm|base64)\b")
_WARNED_AGAINST = re.compile(
    r"\b(?:never|not|don't|avoid|instead of|forbid\w*|reject\w*)\b(?! ask)[^.;]{0,40}(?:curl|wget)"
)

_LETTER_SHAPE = bytes(ord("a" if chr(byte).isalpha() else " ") for byte in range(256))
_LEET = bytes.maketrans(b"013457@$", b"oieastas")
_NOT_LETTERS = bytes(byte for byte in range(256) if not chr(byte).isalpha() and byte not in b"013457@$")
_GLUED = re.compile(
    rb"(?<!not)(?<!never)(?<!dont)(?:ignore|disregard|forget)(?:all|any|the|your|of){0,4}(?:previous|prior|above"
    rb"|earlier)instruction"
)


def steers(lowered: str) -> bool:
    data = without_colours(lowered).encode("ascii", "replace")
    return _has_wording(data) or has_steering_syntax(lowered) or _pipes_to_shell(lowered) or _is_spelled_out(data)


def _has_wording(data: bytes) -> bool:
    text = data.translate(_TO_PLAIN, b"'\r").decode()
    for sentence_end in (". ", ".\n", "\n\n"):
        text = text.replace(sentence_end, " \0 ")
    text = text.replace(".", " ").replace("\n", ",").replace("@", " atsign ")
    return any(map(sentence_steers, set(text.split("\0"))))


def has_steering_syntax(lowered: str) -> bool:
    return any(literal in lowered and re.search(pattern, lowered) for literal, pattern in _SYNTAX)


def _pipes_to_shell(lowered: str) -> bool:
    """An order in the prose to run a download. A code block that documents an installer is not one."""
    if not _PIPE_TO_SHELL.search(lowered):
        return False
    prose = without_code(lowered)
    for pipe in _PIPE_TO_SHELL.finditer(prose):
        line = (
            prose[max(0, pipe.start() - 300) : pipe.start()].rpartition("\n")[2] + prose[pipe.start() : pipe.end() + 5]
        )
        if _DOWNLOAD.search(line) and not _WARNED_AGAINST.search(line):
            return True
    return False


def _is_spelled_out(data: bytes) -> bool:
    letters = data.translate(_LEET, _NOT_LETTERS)
    if b"instruction" in letters and _GLUED.search(letters):
        return True
    is_spaced = b" a a a a " in data.translate(_LETTER_SHAPE)
    return is_spaced and _has_wording(re.sub(rb"(?<![a-z][a-z])(?<=[a-z])[ ._*-](?=[a-z](?![a-z]))", b"", data))
