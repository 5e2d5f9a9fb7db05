"""Pure rules over records and callers. Nothing here reads Git, the index or the settings."""
