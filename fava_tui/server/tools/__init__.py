"""The server's tools, with one module for each group."""

from fava_tui.server.tools import federation, memory_reading, memory_writing, operations, reading, writing

_GROUPS = (reading, writing, operations, federation, memory_reading, memory_writing)
TOOLS = {tool.name: tool for group in _GROUPS for tool in group.TOOLS}
