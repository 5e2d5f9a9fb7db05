"""What every layer needs and no rule owns: text, limits, names, locks and the network."""
