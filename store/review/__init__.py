"""Judging proposals: the queue, review policies, and the models that they call."""
