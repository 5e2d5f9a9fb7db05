"""Widgets that know nothing of records. They are given plain data, and post typed messages."""
