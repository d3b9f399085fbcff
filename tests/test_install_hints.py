"""On PyPI our name belongs to another program, so no hint or page may have anyone fetch it by that name."""

import re
import sys
import tomllib
from pathlib import Path

import pytest

from compound_memory.core.errors import install_advice

TOP = Path(__file__).parents[1]
FETCHES_BY_NAME = re.compile(
    r"""\b(?:install|uvx|inject|(?:pipx|tool)\ (?:run|upgrade)|(?:uv|poetry|pdm)\ add|--with|--from|--spec)
    (?:\ +-[\w-]+(?:[ =][\w.]+)?)*\ +\\?["']?(?:compound[-_.]memory(?![\w/-]|\ ?@\ ?(?:git|file|http))|\{PROGRAM\})""",
    re.VERBOSE | re.IGNORECASE,
)


@pytest.mark.parametrize(
    ("command", "fetches"),
    [
        ("pip install 'compound-memory[documents]'", True),
        ("pipx install --force compound-memory", True),
        ("uv tool install --python 3.12 compound_memory==1.1", True),
        ("uvx compound-memory hook start", True),
        ("pipx run compound-memory", True),
        ("pipx install '.[documents]'", False),
        ("pip install compound_memory-1.1.0-py3-none-any.whl", False),
    ],
)
def test_the_scan_knows_an_install_by_name(command, fetches):
    assert bool(FETCHES_BY_NAME.search(command)) is fetches


def test_no_source_file_or_page_installs_us_by_name():
    files = [*TOP.glob("*.md"), TOP / "Makefile"]
    files += [path for folder in ("app", "core", "widgets", "docs", ".ci") for path in (TOP / folder).rglob("*")]
    texts = {path: path.read_text("utf-8", "replace") for path in files if path.is_file() and path.suffix != ".pyc"}
    assert len(texts) > 100
    assert [f"{path}: {hint}" for path, text in texts.items() for hint in FETCHES_BY_NAME.findall(text)] == []


@pytest.mark.parametrize("extra", ["documents", "semantic"])
def test_a_hint_names_this_python_and_the_libraries_of_the_extra(extra):
    wanted = tomllib.loads((TOP / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"][extra]
    advice = install_advice(extra)
    assert sys.executable in advice
    assert sorted(re.findall(r'"([\w-]+)[<>=]', advice)) == sorted(re.match(r"[\w-]+", one)[0] for one in wanted)
