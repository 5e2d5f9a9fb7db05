"""Saves and repeals beside a person who loops `git commit`. It exits with 1 if any is lost or revived.

python -m tests.benchmarks.soak [SECONDS [RECORDS [OPTIONS OF GIT COMMIT]]]
"""

import random
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path

from store import NotFoundError, State, Store, StoreError
from tests.benchmarks import stores
from tests.support import OPERATOR, commit_by_hand, draft, git


def keep_committing(path, options, stop, counts):
    while not stop.is_set():
        (path / "notes.txt").write_text(str(time.time()))
        failure = git(path, "commit", "--quiet", "--allow-empty", *options, "-m", "Mine", check=False)
        counts["commits refused by Git" if failure else "commits by hand"] += 1


def astray(store, expected):
    """The ids that are not in the state in which they were acknowledged."""

    def state(record_id):
        try:
            return store.get(OPERATOR, record_id).state
        except NotFoundError:
            return None

    return {record_id for record_id, wanted in expected if state(record_id) is not wanted}


def soak(path, seconds, records, options):
    current = stores.of_records(path, records)
    counts, expected, wrong, stop = Counter(), [], set(), threading.Event()
    person = threading.Thread(target=keep_committing, args=[path, options, stop, counts])
    with Store.open(path) as store, Store.open(path, read_only=True) as reader:
        commit_by_hand(store, {"notes.txt": "Mine."})
        store.get(OPERATOR, current[0])
        person.start()
        try:
            end = time.monotonic() + seconds
            while time.monotonic() < end:
                try:
                    if current and random.random() < 0.5:
                        store.repeal(OPERATOR, record_id := current.pop(), reason="Wrong.")
                        expected.append((record_id, State.REPEALED))
                    else:
                        saved = draft(store, f"Fact {len(expected)}")
                        expected.append((saved.id, saved.state))
                except StoreError as error:
                    counts[f"writes refused with {error.code}"] += 1
                # Often enough to meet a stale commit before the next write puts it right.
                next_write = time.monotonic() + random.uniform(0.1, 0.4)
                while time.monotonic() < next_write:
                    wrong |= astray(reader, expected[-3:])
                    time.sleep(0.03)
        finally:
            stop.set()
            person.join()
    with Store.open(path) as store:
        draft(store, "The last.")
    git(path.parent, "clone", "--quiet", path, "clone")
    with Store.open(path.parent / "clone") as clone:
        wrong |= astray(clone, expected)
    for record_id, state in expected:
        counts["repeals" if state is State.REPEALED else "saves"] += 1
        counts["revived" if state is State.REPEALED else "lost"] += record_id in wrong
    counts["restorations"] = int(git(path, "rev-list", "--count", "--grep=^Fava-Action: restore", "HEAD"))
    return counts


def main(seconds=300, records=3000, *options):
    with tempfile.TemporaryDirectory() as folder:
        counts = soak(Path(folder, "store"), float(seconds), int(records), options or ["--all"])
    print(*(f"{count:>7,} {name}" for name, count in sorted(counts.items())), sep="\n")
    return bool(counts["lost"] or counts["revived"])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
