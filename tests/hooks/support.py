import textwrap

import pytest
import yaml

from store import Caller, Details, Query
from store.hooks.entries import Point
from tests.support import AGENT, TRAIL, commit_by_hand

PRELUDE = "from fava_trails.hook_types import *\n"


def source(text):
    return PRELUDE + textwrap.dedent(text)


def configure(store, *entries, files=None, trusted=True):
    """Commit a `hooks` list, with files for it."""
    settings = yaml.safe_dump({"trust_gate": "human", "hooks": list(entries)})
    commit_by_hand(store, {"config.yaml": settings, **(files or {})})
    if trusted:
        trust(store)


def install(store, *texts, trusted=True, **fields):
    """One hook for each text, in that order."""
    files = {f"hooks/hook{number}.py": source(text) for number, text in enumerate(texts)}
    configure(store, *({"path": path, **fields} for path in files), files=files, trusted=trusted)


def trust(store):
    store._engine.trust.grant(filter(None, [store.checks.hooks.trust_request()]))


def save(store, text="Store times in UTC.", by=AGENT, **details):
    return store.save(by, TRAIL, text, Details(**details))


def notes(saved):
    return (saved.feedback or {}).get("annotations")


def codes(feedback, kind):
    return [each["code"] for each in (feedback or {}).get(kind, [])]


def reranked(store, records, **query):
    caller = Caller.of(AGENT)
    kept = store.checks.hooks.on_recall(caller, Query(**{"trail": TRAIL, **query}), records)
    return [record.content for record in kept], caller.remarks.from_hooks()


def at_point(store, point, record):
    """The record as the hooks at one point leave it, and their feedback."""
    caller, hooks = Caller.of(AGENT), store.checks.hooks
    outcome = (hooks.guard if point.startswith("before") else hooks.tell)(Point(point), caller, record)
    return outcome, caller.remarks.from_hooks()


each_fail_mode = pytest.mark.parametrize("fail_mode", ["open", "closed"])
