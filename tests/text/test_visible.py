import pytest

from compound_memory.core.text.visible import visible


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\x1b[2J\r\x9b", r"\x1b[2J\x0d\x9b"),
        ("a\u202eb\u2028", r"a\u202eb\u2028"),
        ("\ud800\U000e0041", r"\ud800\U000e0041"),
        ("pass\u200dword", r"pass\u200dword"),
        ("👩\u200d\u200d💻", r"👩\u200d\u200d💻"),
    ],
    ids=["controls", "bidi", "surrogate and tag", "joiner in Latin", "joiner run"],
)
def test_hidden_characters_become_escapes(text, shown):
    assert visible(text) == shown


@pytest.mark.parametrize(
    "text", ["one\n\ttwo\u00a0", "迁移 é", "👩\u200d💻 🏳\ufe0f\u200d🌈", "می\u200cخواهم", "क्\u200dष"]
)
def test_ordinary_text_is_untouched(text):
    assert visible(text) == text
