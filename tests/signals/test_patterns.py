"""Patterns are compiled at their first use, so an import does not show a faulty one."""

import gc
import importlib

from store.signals.patterns import Pattern


def test_every_pattern_compiles():
    importlib.import_module("store.signals.of_text")
    patterns = [each for each in gc.get_objects() if type(each) is Pattern]
    assert len(patterns) > 100
    assert all(each.compile() for each in patterns)
