"""Reviewed shared memory in a Git repository. These names are the public API; the rest is internal."""

from store.base.actors import Actor
from store.errors import (
    ConflictError,
    DraftChangedError,
    InvalidInputError,
    NotAllowedError,
    NotFoundError,
    StoreError,
    UnavailableError,
)
from store.facade import Store
from store.records.binding import Binding
from store.records.record import Record, State
from store.rules.intake import Details
from store.serving.recall import Query
from store.writing.authoring import Amendment
from store.writing.verdicts import Grounds

__all__ = [
    "Actor",
    "Amendment",
    "Binding",
    "ConflictError",
    "Details",
    "DraftChangedError",
    "Grounds",
    "InvalidInputError",
    "NotAllowedError",
    "NotFoundError",
    "Query",
    "Record",
    "State",
    "Store",
    "StoreError",
    "UnavailableError",
]
