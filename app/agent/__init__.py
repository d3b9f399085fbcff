"""The MCP server and the hooks."""
