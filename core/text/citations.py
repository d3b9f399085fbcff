"""Reading a source reference as people write it."""

import re

_PLACE_IN_FILE = re.compile(r"(?<=\.)(\w{1,8})(?::\d+){1,2}(?:-\d+)?$")


def cited_name(source: str) -> str:
    """What a reference names, less `file:`, `./`, a fragment and line numbers."""
    name = source.partition("#")[0].removeprefix("file:").removeprefix("./")
    return _PLACE_IN_FILE.sub(r"\1", name)
