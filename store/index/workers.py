"""Reading many files on the machine's other cores.

`multiprocessing` would either fork a process that has threads, or run the caller's main script again.
"""

import gc
import json
import logging
import os
import pickle
import queue
import subprocess
import sys
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

from store.git.repository import Blob, Repository
from store.index import rows, text_index
from store.index.loader import RecordLoader
from store.records.layout import Layout, Place

log = logging.getLogger(__name__)

Files = list[tuple[Place, Blob]]
Results = list[tuple[rows.Indexed | rows.Rows, text_index.Text] | rows.Damaged]

# The process that writes the rows cannot keep up with more.
_MOST_WORKERS = 4
_START = "import json, sys; sys.path[:] = json.loads(sys.argv[1]); import store.index.workers as w; w.work()"


def results_of(
    loader: RecordLoader, batches: Iterable[Files], *, with_records: bool
) -> Generator[Results, None, None]:
    """Yield each batch's results in order. If a worker fails, this process does its batches.

    A record is slow to keep and to send, so it comes beside its rows only if asked for.
    """
    count = min(os.cpu_count() or 1, _MOST_WORKERS)
    idle: queue.SimpleQueue[subprocess.Popen[bytes] | None] = queue.SimpleQueue()

    def done(files: Files) -> Results:
        worker = idle.get()
        try:
            return _ask(worker, files, with_records) if worker else _read(loader, files, with_records)
        except (OSError, EOFError, pickle.PickleError) as error:
            log.debug("An indexing process has failed: %r", error)
            worker = None
            return _read(loader, files, with_records)
        finally:
            idle.put(worker)

    with ThreadPoolExecutor(count) as threads, ExitStack() as stack:
        for _ in range(count):
            idle.put(_started(loader, stack) if count > 1 else None)
        ahead: deque[Future[Results]] = deque()
        for files in batches:
            ahead.append(threads.submit(done, files))
            if len(ahead) > count:
                yield ahead.popleft().result()
        yield from (each.result() for each in ahead)


def work() -> None:
    """Run in a worker, until the process that started it closes the pipe or dies."""
    repository = Repository.open(Path(sys.argv[2]))
    assert repository is not None
    loader = RecordLoader(repository, Layout(sys.argv[3]), most_kept=0)
    gc.set_threshold(100_000)
    while True:
        pickle.dump(_read(loader, *pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.flush()


def _read(loader: RecordLoader, files: Files, with_records: bool) -> Results:
    found = (rows.read(loader, *each) for each in files)
    return [
        each
        if isinstance(each, rows.Damaged)
        else (each if with_records else each.rows, text_index.text_of(each.record))
        for each in found
    ]


def _ask(worker: "subprocess.Popen[bytes]", files: Files, with_records: bool) -> Results:
    assert worker.stdin is not None
    assert worker.stdout is not None
    pickle.dump((files, with_records), worker.stdin)
    worker.stdin.flush()
    results: Results = pickle.load(worker.stdout)
    return results


def _started(loader: RecordLoader, stack: ExitStack) -> "subprocess.Popen[bytes] | None":
    # With `-P`, a folder named `store` in the working folder is not imported.
    paths = json.dumps([str(Path(__file__).parents[2]), *filter(None, map(str, sys.path))])
    command = [
        sys.executable,
        "-P",
        "-c",
        _START,
        paths,
        str(loader.repository.folder),
        loader.layout.trails_dir,
    ]
    try:
        worker = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
    except OSError:
        return None
    stack.callback(_end, worker)
    return worker


def _end(worker: "subprocess.Popen[bytes]") -> None:
    worker.kill()
    with suppress(OSError, ValueError), worker:
        pass
