"""The work that a server does when it starts, which no request has to wait for."""

import logging
import threading
from collections.abc import Callable

from store import Store, StoreError

log = logging.getLogger(__name__)


def start_background_work(store: Store) -> None:
    """Startup hooks run first and in the foreground, since one of them may refuse the start."""
    for warning in store.checks.hooks.start():
        log.warning("%s", warning)
    threading.Thread(target=_work, args=[store], daemon=True).start()


def _work(store: Store) -> None:
    _attempt(lambda: _announce_egress(store))
    _attempt(lambda: _announce_embedder(store))
    _attempt(store.attribution.catch_up)
    _attempt(store.semantic.catch_up_soon)


def _announce_egress(store: Store) -> None:
    explanations = (each.egress["explanation"] for each in store.checks.reviewers())
    for notice in filter(None, [store.checks.why_proposals_wait(), *explanations]):
        log.warning("%s", notice)


def _announce_embedder(store: Store) -> None:
    if store.semantic.enabled:
        log.warning("Embedding: %s.", store.semantic.describe())


def _attempt(task: Callable[[], object]) -> None:
    try:
        task()
    except StoreError as error:
        log.warning("%s", error)
