"""Each format gives the text that its reader sees, and nothing else. "Unseen" marks what must not come out."""

import sys

import pytest
from pdf_files import GREY_PIXEL, pdf, text_at

from compound_memory.core.documents.converters import reading_notes, to_markdown
from compound_memory.core.errors import CompoundMemoryError


def converted(name, content):
    text = to_markdown(name, content.encode() if isinstance(content, str) else content)
    assert "unseen" not in text.lower()
    return text


def refusal(name, content):
    with pytest.raises(CompoundMemoryError) as caught:
        to_markdown(name, content)
    assert name in caught.value.message
    return caught.value.message


def test_restructuredtext_with_sphinx_markup():
    text = converted(
        "a.rst",
        """\
======
Deploy
======

.. unseen comment

.. |app| replace:: Quokka

Roll |app| back with :func:`~ops.undo`, see :ref:`the guide <unseen-label>` and `this <https://example.com/x>`_.

.. toctree::

   unseen

.. warning::
   Never on a Friday.

.. versionadded:: 2.0
   The ``--force`` flag.

.. code-block:: sh
   :linenos:

   make undo

Limits
------

#. One

   - nested

====  =====
Key   Value
====  =====
size  5
====  =====
""",
    )
    assert text.split("\n\n") == [
        "# Deploy",
        "Roll Quokka back with `ops.undo`, see the guide and [this](https://example.com/x).",
        "**Warning:**\nNever on a Friday.",
        "**Versionadded:** 2.0\nThe `--force` flag.",
        "```sh\nmake undo\n```",
        "## Limits",
        "1. One",
        "   - nested",
        "| Key | Value |\n| --- | --- |\n| size | 5 |\n",
    ]


def test_asciidoc_keeps_its_line_numbers():
    lines = {
        "= Deploy": "# Deploy",
        ":app: Quokka": "",
        "// unseen": "",
        "////\nunseen\n////": "\n\n",
        "ifdef::draft[]\nunseen\nendif::[]": "\n\n",
        "[comment]\nunseen\n": "\n\n",
        "== Rollback": "## Rollback",
        "{app} uses `a::b[c]`, see xref:ops.adoc[Ops].": "Quokka uses `a::b[c]`, see [Ops](ops.adoc).",
        "* one\n** two": "- one\n   - two",
        "[source,c]\n----\n// kept\n----": "\n````\n// kept\n````",
        "|===\n|Key |Value\n\n|size\n|5\n|===": "| Key | Value |\n| --- | --- |\n\n| size | 5 |\n\n",
    }
    assert converted("a.adoc", "\n".join(lines)) == "\n".join(lines.values())


def test_mdx_loses_its_code_and_keeps_its_examples():
    page = """\
---
title: Tabs
---
import {
  Unseen,
} from './unseen'
export const unseen = {

  a: 1 }

{/* unseen
draft */}
<Tabs values={[{label: 'unseen > 1'}]}
  id="unseen">Shown words.</Tabs>

We
import data nightly, as `<Job />`.

```js

import kept from 'kept'
```
"""
    text = converted("a.mdx", page)
    assert text.count("\n") == page.count("\n") and text.startswith("---\ntitle: Tabs\n---\n")
    assert all(words in text for words in ("Shown words.", "import data nightly, as `<Job />`", "import kept"))


def test_html_as_a_browser_shows_it():
    page = """<!DOCTYPE html><html><head><title>Runbook</title>
    <style>.note, p::after { display: none } @media print { .wide { display: none } }</style><script>unseen()</script>
    </head><body><nav>unseen</nav><!-- unseen --><h2>Retry<a class="headerlink" href="#r">unseen</a></h2>
    <p class="wide">Set <code>max_tries</code> &amp; wait_for&nbsp;it.</p><p class="note">unseen</p>
    <p hidden>unseen</p><div style="color: red; DISPLAY: none"><p>unseen</p></div><template>unseen</template>
    <img src="data:unseen"><ul><li><a href="javascript:unseen()">One</a></ul>"""
    assert converted("a.html", page) == "# Runbook\n\n## Retry\n\nSet `max_tries` & wait_for it.\n\n- One\n"


@pytest.mark.parametrize(
    ("declared", "actual"), [("windows-1251", "cp1251"), ("windows-1251", "utf-8"), ("utf-8", "utf-16")]
)
def test_html_in_the_encoding_that_it_has(declared, actual):
    content = f'<meta charset="{declared}"><p>Суммы хранятся в копейках.</p>'.encode(actual)
    assert converted("a.html", content) == "Суммы хранятся в копейках.\n" and reading_notes("a.html", content) == []


def test_a_pdf_has_its_pages_and_paragraphs():
    first = text_at("One line") + text_at("goes on.", 686) + text_at("# Not a heading", 640)
    hidden = text_at("unseen", 600, "3 Tr") + text_at("unseen", 500, "1 g") + text_at("unseen", 2000)
    on_black = "0 g 0 690 600 40 re f " + text_at("White on black.", 700, "1 g")
    recognised = GREY_PIXEL + text_at("Read by OCR.", 600, "3 Tr")
    assert converted("a.pdf", pdf(first + hidden, "", on_black, recognised)) == (
        "## Page 1\n\nOne line\ngoes on.\n\n\\# Not a heading\n\n"
        "## Page 3\n\nWhite on black.\n\n## Page 4\n\nRead by OCR.\n"
    )


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.pdf", lambda: pdf(GREY_PIXEL), "scanned"),
        ("a.pdf", lambda: pdf(text_at("Locked"), encrypted=True), "encrypted"),
        ("a.pdf", lambda: b"%PDF-1.4 and no more", "damaged"),
        ("a.pdf", lambda: pdf(*[""] * 2001), "2,001 pages"),
        ("a.rst", lambda: b"word\n" * 500_000, "over 2 MB"),
        ("a.html", lambda: b"<div>" * 2000 + b"deep", "nested too deeply"),
        ("a.html", lambda: b"<div id=app></div><script>run()</script>", "scripts"),
        ("a.adoc", lambda: b"\x89PNG\0\0", "not text"),
    ],
)
def test_a_refusal_names_the_cause(name, content, cause):
    assert cause in refusal(name, content())


@pytest.mark.parametrize(
    ("name", "markup"),
    [
        ("a.rst", ".. include:: {0}\n\n.. raw:: html\n   :file: {0}\n\n.. csv-table::\n   :file: {0}\n"),
        ("a.rst", ".. literalinclude:: {0}\n\n.. csv-table::\n   :url: file://{0}\n"),
        ("a.adoc", "include::{0}[]\n\n----\ninclude::{0}[]\n----\n"),
        ("a.html", '<iframe src="{0}"></iframe><link rel=stylesheet href="{0}"><object data="{0}"></object>'),
        ("a.mdx", "import Other from '{0}'\n\n<Other />\n"),
    ],
)
def test_no_other_file_is_read(name, markup, tmp_path):
    (other := tmp_path / "other.txt").write_text("unseen")
    assert converted(name, f"Own words.\n\n{markup.format(other)}").strip("`\n") == "Own words."


def test_without_the_extra_the_message_names_the_install_command(monkeypatch):
    monkeypatch.delitem(sys.modules, "compound_memory.core.documents.converters.pdf", raising=False)
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    assert '"pypdfium2' in refusal("a.pdf", pdf(text_at("Not yet converted")))
