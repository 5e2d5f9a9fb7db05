"""Real code repositories, and decisions that bind them."""

import os
import subprocess
from datetime import UTC, datetime, timedelta

from store import Binding, Grounds
from store.usage.log import PACK, Served
from tests.support import OPERATOR, TRAIL, draft, git

START = datetime(2026, 3, 1, 9, tzinfo=UTC)


class Clock:
    """Shared by the store and the code repository. Each commit takes a minute."""

    def __init__(self):
        self.now = START

    def __call__(self):
        return self.now or datetime.now(UTC)

    def run(self):
        self.now = None

    def passes(self, **time):
        self.now += timedelta(**time)


class Code:
    def __init__(self, root, clock=None):
        self.root, self.clock = root, clock
        git(root.parent, "init", "--quiet", "--initial-branch=main", root.name)

    def git(self, *arguments):
        """Returns HEAD afterwards. Nothing, a hook included, may write to standard error."""
        dates = {}
        if self.clock:
            self.clock.passes(minutes=1)
            dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), self.clock().isoformat())
        identity = ["-c", "user.name=A Coder", "-c", "user.email=coder@example.invalid"]
        done = subprocess.run(
            ["git", *identity, *arguments],
            cwd=self.root,
            env=os.environ | dates,
            capture_output=True,
            check=True,
        )
        assert done.stderr == b""
        return git(self.root, "rev-parse", "HEAD")

    def commit(self, files, *options, message="Change things"):
        for name, data in files.items():
            file = self.root / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.unlink() if data is None else file.write_bytes(
                data.encode() if isinstance(data, str) else data
            )
        git(self.root, "add", "--all")
        return self.git("commit", "--quiet", "--message", message, *options)

    def revert(self, commit, *options):
        return self.git("revert", "--no-edit", *options, commit)


def decided(store, text="Log, never print.", trail=TRAIL, evidence=("pr:1",), files=("src/**",), **binding):
    record = draft(store, text, trail, binding=Binding(files=tuple(files), **{"kind": "decision", **binding}))
    return store.approve(OPERATOR, record.id, grounds=Grounds(evidence=evidence, force=True))[0]


def session_with(store, *records, via=PACK, by=None):
    """An open session that has been served these records."""
    session = store.start_session(by or OPERATOR)
    engine = store._engine
    engine.usage.served(session, via, [Served(each.id) for each in records], {}, engine.clock())
    return session


def latest(store, record):
    return store.get(OPERATOR, record.id)


def open_commits(store, record):
    return [each.commit for each in latest(store, record).open_violations]
