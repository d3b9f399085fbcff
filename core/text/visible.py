"""Text on its way to a terminal or a prompt: the one sanitiser, and the one way to write a count."""

import unicodedata

_HIDDEN_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Zl", "Zp"})
_JOINERS = "\u200c\u200d"
# Arabic, Syriac, the Indic scripts and Mongolian spell with joiners.
_JOINING_SCRIPTS = (range(0x0600, 0x0E00), range(0x1800, 0x18B0))


def visible(text: str) -> str:
    """Show control, format and separator characters as escapes such as `\\x1b` and `\\u202e`.

    Newlines and tabs stay, as does a joiner inside an emoji or inside a word of a script that needs it.
    """
    if text.isprintable() or text.replace("\n", "").replace("\t", "").isprintable():
        return text
    hidden = {char for char in set(text) if unicodedata.category(char) in _HIDDEN_CATEGORIES} - {"\n", "\t"}
    if hidden.isdisjoint(_JOINERS):
        return text.translate({ord(char): _escape(char) for char in hidden})
    return "".join(
        _escape(char) if char in hidden and not _is_needed_joiner(text, index) else char
        for index, char in enumerate(text)
    )


def counted(number: int, one: str, many: str = "") -> str:
    """The number with its noun, as in "1 fact" and "2 facts". `many` is for a plural that is not just an s."""
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def _escape(char: str) -> str:
    code = ord(char)
    if code <= 0xFF:
        return f"\\x{code:02x}"
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def _is_needed_joiner(text: str, index: int) -> bool:
    if text[index] not in _JOINERS or not 0 < index < len(text) - 1:
        return False
    before, after = text[index - 1], text[index + 1]
    if _spells_with_joiners(before) and _spells_with_joiners(after):
        return True
    return text[index] == "\u200d" and (before == "\ufe0f" or _is_emoji(before)) and _is_emoji(after)


def _spells_with_joiners(char: str) -> bool:
    return unicodedata.category(char)[0] in "LM" and any(ord(char) in script for script in _JOINING_SCRIPTS)


def _is_emoji(char: str) -> bool:
    return "\U0001f300" <= char <= "\U0001faff" or "\u2600" <= char <= "\u2bff" or char in "\u2194\u2195"
