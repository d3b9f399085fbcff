"""The MCP server, on the SDK."""

import io
import json
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal, TextIO

import anyio
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.types import CallToolRequestParams, CallToolResult, ListToolsResult, TextContent
from pydantic import Field, ValidationError, create_model

from compound_memory.app.agent.opening import REPLAYED
from compound_memory.app.agent.tools import INSTRUCTIONS, TOOLS, Tool, listed_tools
from compound_memory.core.agents.providers import PROGRAM
from compound_memory.core.service import Service, named_error
from compound_memory.core.text.visible import visible

LOCK_SECONDS = 5.0
_KINDS = {"string": str, "integer": int, "boolean": bool, "array": list[str]}


def build_server(root: Path, environ: Mapping[str, str], *, plain: bool = False) -> Server[object]:
    """The MCP server. With `plain`, results are text alone: some agents show only a structured result."""

    def call(name: str, given: Mapping[str, object]) -> CallToolResult:
        if name not in TOOLS:
            return _refusal(f"Unknown tool: {name[:60]}. Call one of: {', '.join(TOOLS)}.")
        try:
            arguments = _checked(TOOLS[name], given)
        except ValidationError as error:
            return _refusal(" ".join(f"{fault['loc'][0]}: {fault['msg']}." for fault in error.errors()))
        try:
            # Opened for each call, since a server outlives set-up, pulls and branch switches.
            service = Service(root, actor="agent", environ=environ, lock_seconds=LOCK_SECONDS)
            text, structured = TOOLS[name].method(service)(**arguments)
        except Exception as error:
            named = named_error(error)  # The message of any other error could show memory's text.
            return _refusal(f"{named.code}: {named.message}" if named else f"INTERNAL: {type(error).__name__}.")
        content = TextContent(type="text", text=text)
        if plain:
            return CallToolResult(content=[content])
        return CallToolResult(content=[content], structured_content=dict(structured))

    async def list_tools(*_: object) -> ListToolsResult:
        return ListToolsResult.model_validate({"tools": listed_tools()})

    async def call_tool(_: object, params: CallToolRequestParams) -> CallToolResult:
        return await anyio.to_thread.run_sync(call, params.name, params.arguments or {})

    return Server(
        PROGRAM, version=version(PROGRAM), instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )


def take_over(server: Server[object], first_lines: list[str], incoming: TextIO, outgoing: TextIO) -> None:
    """Serve a connection whose opening has been answered."""
    wire: Any = anyio.wrap_file(_Resumed(first_lines, incoming, outgoing))  # type: ignore[arg-type]

    async def serve() -> None:
        async with stdio_server(wire, wire) as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(serve)


class _Resumed(io.TextIOBase):
    """The connection as the SDK must see it: from its handshake on, but with no second answer to that."""

    def __init__(self, first_lines: list[str], incoming: TextIO, outgoing: TextIO) -> None:
        self._first_lines = iter(first_lines)
        self._incoming = incoming
        self._outgoing = outgoing

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        return next(self._first_lines, None) or self._incoming.readline()

    def write(self, line: str, /) -> int:
        if json.loads(line).get("id") != REPLAYED:
            print(line, end="", file=self._outgoing, flush=True)
        return len(line)


def _checked(tool: Tool, given: Mapping[str, object]) -> dict[str, object]:
    """The arguments with their defaults. Models often send a number as a string, or null for nothing."""
    given = {name: value for name, value in given.items() if value is not None}
    fields: dict[str, Any] = {}
    for name, about in tool.arguments.items():
        schema: Any = about
        kind = Literal[*schema["enum"]] if "enum" in schema else _KINDS[schema["type"]]
        fields[name] = (kind, Field(schema.get("default", ...), ge=schema.get("minimum"), le=schema.get("maximum")))
    return dict(create_model("Arguments", **fields).model_validate(given).model_dump())


def _refusal(message: str) -> CallToolResult:
    return CallToolResult(content=[TextContent(type="text", text=visible(message))], is_error=True)
