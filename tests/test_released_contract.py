"""A program written against a release keeps working. Never regenerate a file in `released/`: add one."""

import json
from pathlib import Path

import pytest
from released_contract import observe

RELEASES = ["1.0.0", "1.1.0", "2.0.0"]


def lost(released, now):
    """For each name, what the release had and the code lacks."""
    return {name: gone for name, had in released.items() if (gone := set(had) - set(now.get(name, ())))}


def call_breaks(released, now):
    """Whether a call that suited the released parameters could fail or mean something else."""
    positional = [parameter for parameter in released if parameter[1] != "KEYWORD_ONLY"]
    added = [parameter for parameter in now if parameter not in released]
    return (
        now[: len(positional)] != positional
        or any(parameter not in now for parameter in released)
        or any(default is None and not kind.startswith("VAR_") for _, kind, default in added)
    )


@pytest.mark.parametrize("version", RELEASES)
def test_all_that_a_release_offered_is_still_there(version, tmp_path):
    released = json.loads((Path(__file__).parent / "released" / f"{version}.json").read_bytes())
    now = observe(tmp_path)
    assert lost(released["flags"], now["flags"]) == {}
    assert lost(released["keys"], now["keys"]) == {}
    assert set(released["codes"]) - set(now["codes"]) == set()
    assert {name: now["errors"][name] for name in released["errors"]} == released["errors"]
    assert [name for name, had in released["api"].items() if call_breaks(had, now["api"].get(name, []))] == []
    for name, tool in released["tools"].items():
        assert lost(tool, now["tools"][name]) == {} and now["tools"][name]["required"] == tool["required"]
