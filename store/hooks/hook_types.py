"""What a hook gets when it imports `fava_trails.hook_types`."""
# ruff: noqa: F401

from store.hooks.actions import (
    Action,
    Advise,
    Annotate,
    Mutate,
    Proceed,
    RecallSelect,
    Redirect,
    Reject,
    StartupFail,
    StartupOk,
    StartupWarn,
    ThoughtPatch,
    Warn,
)
from store.hooks.context import TRAIL_CONTEXT_RECALL_LIMIT, TrailContext
from store.hooks.events import (
    HOOK_API_VERSION,
    AfterProposeEvent,
    AfterSaveEvent,
    AfterSupersedeEvent,
    BeforeProposeEvent,
    BeforeSaveEvent,
    HookEvent,
    OnRecallEvent,
    OnStartupEvent,
)

__all__ = [name for name in dir() if not name.startswith("_")]
