"""What auditors read: history, lineage and `verify`. Nothing here writes."""
