"""The log of what was served to whom. Unlike an index, it cannot be rebuilt."""
