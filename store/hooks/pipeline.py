"""The hook points, as the rest of the store calls them. What runs hooks is imported only if there are any."""

import threading
from typing import TYPE_CHECKING, Any, NamedTuple

from store.base.actors import Actor
from store.engine import Engine
from store.errors import InvalidInputError
from store.hooks.configured import HookConfig, Member, configured_at
from store.hooks.entries import UNTRUSTED, HookError, Point
from store.hooks.protocols.catalog import PROTOCOLS, Protocol
from store.records.operation import Action, Message
from store.records.record import Record
from store.serving.recall import Query
from store.settings import config_edit
from store.settings.config import CONFIG_FILE
from store.settings.trust import TrustRequest
from store.writing.transaction import Transaction, transact

if TYPE_CHECKING:
    from store.hooks.chain import Chain
    from store.hooks.hook import Hook


class Outcome(NamedTuple):
    record: Record
    # FAVA Trails' `hook_feedback`.
    feedback: dict[str, Any] | None


class Hooks:
    """Thread-safe. Each call follows the config at the tip and this machine's trust as they then are."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._configured: HookConfig | None = None
        self._lock = threading.Lock()
        self._loaded: dict[str, Hook] = {}

    def trust_request(self) -> TrustRequest | None:
        """What the hooks ask of this machine: running code, or reading its environment."""
        return self._current().trust_request

    def withheld(self) -> bool:
        return self._withholds(self._current())

    def start(self) -> list[str]:
        """Load the hooks now, and not on first use. Returns warnings; raises if a closed hook fails."""
        warnings = []
        if self.withheld():
            warnings.append("The store's hooks do not run until you allow them with `fava-tui trust`.")
        for hook in self._running():
            try:
                warnings += [f"Hook {hook.entry.name}: {warning}." for warning in hook.start()]
            except HookError as error:
                from store.hooks.chain import closed_failure

                entry = hook.entry
                if not entry.closed:
                    warnings.append(f"Hook {entry.name} is skipped: {error}.")
                elif entry.problem == UNTRUSTED and Point.ON_STARTUP not in entry.points:
                    # Trust takes effect without a restart, and until then each refusal says what to do.
                    warnings.append(f"Hook {entry.name} refuses what it guards: {error}.")
                else:
                    raise closed_failure(hook, str(error)) from None
        return warnings

    def before_save(self, actor: Actor, draft: Record, *, verdict: bool = False) -> Outcome:
        """In an operator's `verdict` a hook may still reject, but one that fails is skipped."""
        return self._guard(Point.BEFORE_SAVE, actor, draft, verdict)

    def before_propose(self, actor: Actor, record: Record, *, verdict: bool = False) -> Outcome:
        return self._guard(Point.BEFORE_PROPOSE, actor, record, verdict)

    def after_save(self, actor: Actor, record: Record) -> dict[str, Any] | None:
        return self._tell(Point.AFTER_SAVE, actor, record)

    def after_propose(self, actor: Actor, record: Record) -> dict[str, Any] | None:
        return self._tell(Point.AFTER_PROPOSE, actor, record)

    def after_supersede(self, actor: Actor, new: Record, original: Record) -> dict[str, Any] | None:
        return self._tell(Point.AFTER_SUPERSEDE, actor, new, original)

    def on_recall(
        self, actor: Actor, query: Query, records: list[Record]
    ) -> tuple[list[Record], dict[str, Any] | None]:
        if not (chain := self._chain(actor)):
            return records, None
        return chain.recall(query, records), chain.feedback.as_dict()

    def check(self) -> list[str]:
        """What is wrong with the `hooks` list, found without running any of the store's code."""
        problems = []
        for member in self._members().values():
            entry, problem = member.entry, member.entry.problem
            try:
                config = entry.filled_config()
                if entry.protocol and not problem:
                    problem = entry.protocol.create(config).problem()
            except HookError as error:
                problem = problem or str(error)
            if problem:
                problems.append(f"Hook {entry.name}: {problem}.")
        return problems

    def enable(self, actor: Actor, protocol: Protocol) -> bool:
        """Add a built-in protocol to `config.yaml`, in one commit. False if it is there already."""
        actor.require_operator("Setting up a protocol")

        def rule(work: Transaction) -> bool:
            configured = configured_at(self._engine, work.snapshot.commit, None)
            if any(entry.protocol is protocol for entry in configured.entries):
                return False
            old = self._engine.repository.read(configured.config.id) if configured.config else b""
            work.files[CONFIG_FILE] = config_edit.with_list_item(old, "hooks", protocol.entry)
            subject = f"Turn on the {protocol.name.upper()} protocol"
            work.message = Message(action=Action.SET_UP, subject=subject, role=actor.role)
            return True

        return transact(self._engine, actor, rule)

    def warm_up_secom(self) -> str:
        """Download the model that SECOM would use here, and try it. Returns its name."""
        from store.hooks.protocols.secom import Secom

        entries = [each.entry for each in self._members().values()]
        entry = next((each for each in entries if each.protocol is PROTOCOLS["secom"]), None)
        try:
            return Secom(entry.filled_config() if entry else {}).warm_up()
        except HookError as error:
            raise InvalidInputError(
                f"Cannot set up SECOM: {error}.", "Correct its entry in config.yaml.", code="invalid_config"
            ) from error

    def _guard(self, point: Point, actor: Actor, record: Record, verdict: bool) -> Outcome:
        if not (chain := self._chain(actor, verdict=verdict and actor.operator)):
            return Outcome(record, None)
        return Outcome(chain.guard(point, record), chain.feedback.as_dict())

    def _tell(
        self, point: Point, actor: Actor, record: Record, original: Record | None = None
    ) -> dict[str, Any] | None:
        if not (chain := self._chain(actor)):
            return None
        chain.tell(point, record, original)
        return chain.feedback.as_dict()

    def _chain(self, actor: Actor, *, verdict: bool = False) -> "Chain | None":
        if not (hooks := self._running()):
            return None
        from store.hooks.chain import Chain

        return Chain(self._engine, actor, hooks, verdict=verdict)

    def _running(self) -> "list[Hook]":
        """A hook whose code and settings have not changed stays loaded, and keeps its state."""
        members = self._members()
        if not members and not self._loaded:
            return []
        from store.hooks.hook import Hook

        with self._lock:
            self._loaded = {
                key: self._loaded.get(key) or Hook(self._engine, *member) for key, member in members.items()
            }
            return list(self._loaded.values())

    def _members(self) -> dict[str, Member]:
        configured = self._current()
        return configured.untrusted if self._withholds(configured) else configured.trusted

    def _withholds(self, configured: HookConfig) -> bool:
        return configured.trust_request is not None and not self._engine.trust.allows(
            configured.trust_request
        )

    def _current(self) -> HookConfig:
        configured, tip = self._configured, self._engine.tip()
        if configured is None or configured.commit != tip:
            configured = self._configured = configured_at(self._engine, tip, configured)
        return configured
