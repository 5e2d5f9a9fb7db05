import textwrap

import pytest
import yaml

from store import Details, Query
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
    store._engine.trust.grant(filter(None, [store.gate.hooks.trust_request()]))


def save(store, text="Store times in UTC.", by=AGENT, **details):
    return store.save(by, TRAIL, text, Details(**details))


def notes(saved):
    return (saved.feedback or {}).get("annotations")


def codes(feedback, kind):
    return [each["code"] for each in (feedback or {}).get(kind, [])]


def reranked(store, records, **query):
    kept, feedback = store.gate.hooks.on_recall(AGENT, Query(**{"trail": TRAIL, **query}), records)
    return [record.content for record in kept], feedback


each_fail_mode = pytest.mark.parametrize("fail_mode", ["open", "closed"])
