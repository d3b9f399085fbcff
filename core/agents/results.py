"""What `status` says of add-ons and agents."""

from typing import TypedDict


class Dependency(TypedDict):
    id: str
    available: bool


class AgentStatus(TypedDict):
    name: str
    title: str
    installed: bool  # its own command is on the PATH
    wired: bool
    commandFound: bool  # ours is
    lastRan: dict[str, str]  # by hook
    advice: list[str]
