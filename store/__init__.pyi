from .base.actors import Actor as Actor, Caller as Caller
from .errors import (
    ConflictError as ConflictError,
    DraftChangedError as DraftChangedError,
    InvalidInputError as InvalidInputError,
    NotAllowedError as NotAllowedError,
    NotFoundError as NotFoundError,
    StoreError as StoreError,
    UnavailableError as UnavailableError,
)
from .facade import Store as Store
from .records.binding import Binding as Binding
from .records.record import Record as Record, State as State
from .rules.intake import Details as Details
from .rules.query import Query as Query
from .writing.authoring import Amendment as Amendment
from .writing.verdicts import Grounds as Grounds

__all__: list[str]
