import json

from hypothesis import given
from hypothesis import strategies as st

from compound_memory.core.agents.json_text import delete, insert

WORDS = st.text('ab{}[],:"\\\n é', max_size=5)
VALUES = st.recursive(
    st.none() | st.integers() | WORDS, lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner), max_leaves=6
)
INDENTS = st.sampled_from([None, 0, 2, "\t"])


@given(st.dictionaries(WORDS, VALUES, max_size=3), st.lists(VALUES, max_size=3), VALUES, INDENTS)
def test_deleting_what_was_inserted_restores_the_text(table, items, value, indent):
    text = json.dumps({"table": table, "items": items}, indent=indent)
    added = insert(insert(text, ("table",), "new", value), ("items",), None, value)
    assert json.loads(added) == {"table": table | {"new": value}, "items": [*items, value]}
    assert delete(delete(added, ("table", "new")), ("items", len(items))) == text


@given(st.lists(VALUES, min_size=1, max_size=4), st.data(), INDENTS)
def test_any_item_can_be_deleted(items, data, indent):
    at = data.draw(st.integers(0, len(items) - 1))
    assert delete(json.dumps(items, indent=indent), (at,)) == json.dumps(items[:at] + items[at + 1 :], indent=indent)
