"""One store behind a real server, the command line and the Python API, with an adapter for each way in."""

import contextlib
import io
import json
import re
import uuid
from functools import partial

import pytest

from fava_tui.cli import main
from store import Binding, Details, Query, StoreError
from store.writing.notes import NoteFields
from tests.support import AGENT, OPERATOR, approved, connected

FILE, WORD = "src/clock.py", "clocks"


class RefusedError(Exception):
    def __init__(self, told, committed):
        super().__init__(told)
        self.committed = committed


class Surfaces:
    """Each call either answers, or raises `RefusedError` with all that the caller was told."""

    def __init__(self, store, project, call_tool):
        self.store = store
        self.project = project
        self.agent = connected(store)
        self._call_tool = call_tool

    def tool(self, name, **arguments):
        tip, result = self.store.tip, self._call_tool(name, _given(**arguments))
        if result.is_error:
            self._refused(tip, json.dumps(result.structured_content, ensure_ascii=False))
        return result.structured_content | {"said": result.content[0].text}

    def command(self, *arguments):
        tip, output = self.store.tip, io.StringIO()
        with (
            contextlib.redirect_stdout(output),
            contextlib.redirect_stderr(output),
            pytest.raises(SystemExit) as stop,
        ):
            main([*arguments, "--repo", str(self.store.path)])
        if stop.value.code:
            self._refused(tip, " ".join(output.getvalue().split()))
        return output.getvalue()

    def api(self, method, *arguments):
        tip = self.store.tip
        try:
            return method(self.agent, *arguments)
        except StoreError as error:
            return self._refused(tip, f"{error.code} {error.message} {error.next_step}")

    def _refused(self, tip, told):
        raise RefusedError(told, committed=self.store.tip != tip)


def new_trail():
    return f"shop/{uuid.uuid4().hex[:16]}"


def _given(**arguments):
    return {name: value for name, value in arguments.items() if value is not None}


def _options(name, values):
    return [f"--{name}={value}" for value in values or ()]


# Each writer offers a text for review, or keeps it as a note, and returns the id that it is told.


def save_thought(on, trail, content, tags=None, files=None, topic_key=None, forbid=None, evidence=None):
    saved = on.tool(
        "save_thought",
        trail_name=trail,
        content=content,
        metadata=_given(tags=tags),
        file_paths=files,
        topic_key=topic_key,
        forbid=forbid,
        evidence=evidence,
    )
    return _propose_truth(on, trail, saved["thought"])


def supersede(on, trail, content, files=None, evidence=None, reason="It changed."):
    saved = on.tool(
        "change_scope",
        thought_id=_predecessor(on).id,
        trail_name=_predecessor(on).trail,
        target_trail_name=trail,
        content=content,
        reason=reason,
        file_paths=files,
        evidence=evidence,
    )
    return _propose_truth(on, trail, saved["new_thought"])


def memory_decision(on, trail, content, tags=None, files=None, topic_key=None, forbid=None, evidence=None):
    more = {"tags": tags, "file_paths": files, "topic_key": topic_key, "forbid": forbid, "evidence": evidence}
    return on.tool("memory_save", type="decision", trail_name=trail, content=content, **more)["id"]


def memory_note(on, trail, content, tags=None, files=None, topic_key=None):
    more = {"tags": tags, "file_paths": files, "topic_key": topic_key}
    return on.tool("memory_save", trail_name=trail, content=content, **more)["id"]


def cli_supersede(on, trail, content, evidence=None, reason="It changed."):
    options = [f"--trail={trail}", f"--content={content}", f"--reason={reason}"]
    options += _options("evidence", evidence)
    return on.command("supersede", _predecessor(on).id, "--draft", *options).split()[1]


def cli_promote(on, files=None):
    note = on.store.memory.save_note(AGENT, new_trail(), NoteFields(content="A note.")).note
    return re.search(r"Proposed (\w+)", on.command("promote", note.id, *_options("scope", files)))[1]


def api_save(on, trail, content, tags=(), files=(), topic_key=None, forbid=(), evidence=()):
    binding = Binding(files=tuple(files), topic_key=topic_key, forbid=tuple(forbid))
    saved = on.api(on.store.save, trail, content, Details(tags=tags, binding=binding, evidence=evidence))
    return on.api(on.store.propose, saved.record.id).id


def _propose_truth(on, trail, thought):
    return on.tool("propose_truth", trail_name=trail, thought_id=thought["thought_id"])["thought"][
        "thought_id"
    ]


def _predecessor(on):
    """Return an approved record to supersede. Drafts share one, since they leave it as it is."""
    found = on.store.recall(OPERATOR, Query(trail="old/rules")).records
    return found[0] if found else approved(on.store, "An old rule.", "old/rules")


WRITERS = {
    "save_thought": save_thought,
    "change_scope": supersede,
    "memory_save": memory_decision,
    "memory_save note": memory_note,
    "cli supersede": cli_supersede,
    "cli promote": cli_promote,
    "Store.save": api_save,
}


# Each reader looks for a record that has `WORD` and binds `FILE`.


def _thought(on, trail, record_id, **more):
    return on.tool("get_thought", trail_name=trail, thought_id=record_id, **more)


READERS = {
    "recall": lambda on, trail, _: on.tool("recall", trail_name=trail, query=WORD),
    "get_thought": _thought,
    "get_thought authoring": partial(_thought, mode="authoring"),
    "memory_recall": lambda on, trail, _: on.tool("memory_recall", trail_name=trail, query=WORD),
    "memory_context": lambda on, trail, _: on.tool("memory_context", trail_name=trail, file_paths=[FILE]),
    "memory_pack": lambda on, trail, _: on.tool("memory_pack", trail_name=trail, file_paths=[FILE]),
    "memory_get": lambda on, _, record_id: on.tool("memory_get", id=record_id),
    "cli pack": lambda on, trail, _: on.command("pack", FILE, "--trail", trail),
    "cli search": lambda on, trail, _: on.command("search", WORD, "--trail", trail, "--json"),
    "cli show": lambda on, _, record_id: on.command("show", record_id, "--json"),
    "Store.recall": lambda on, trail, _: on.api(on.store.recall, Query(text=WORD, trail=trail)),
    "Store.get": lambda on, _, record_id: on.api(on.store.get, record_id),
}


def read(on, reader, trail, record_id):
    """All that a reader is told, as text, be it an answer or a refusal."""
    try:
        return repr(READERS[reader](on, trail, record_id))
    except RefusedError as refusal:
        return str(refusal)
