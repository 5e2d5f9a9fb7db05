"""Knows where each MCP client keeps its settings, and how to add the server to them."""
