"""The verdict keys, which work the same wherever a record is selected."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from fava_tui.present.signals import tell_of_a_hold
from fava_tui.ui.dialogs import pages
from fava_tui.ui.dialogs.basic import ConfirmDialog, PromptDialog
from fava_tui.ui.dialogs.binding import BindingDialog, grounds_in
from fava_tui.ui.dialogs.reason import REASONS_TO_KEEP, ReasonDialog, RejectionDialog, Rejections
from fava_tui.ui.views.verdict_writer import VerdictWriter
from fava_tui.ui.views.view import Row
from fava_tui.ui.wording import told
from store import Grounds, Record, State
from store.api import Excerpt, Saved, Step, StockReason, why_not
from store.base.text import counted, shortened

if TYPE_CHECKING:
    from fava_tui.ui.dialogs.editor import Edited, EditorDialog
    from store.api import Proposal

_STEP_OF_KEY = {
    "approve": Step.APPROVE,
    "reject": Step.REJECT,
    **dict.fromkeys(("request_changes", "approve_until", "approve_into"), Step.CHANGE),
    **dict.fromkeys(("keep_one", "merge_drafts"), Step.CHANGE),
    **dict.fromkeys(("edit", "edit_outside", "edit_binding", "approve_as_successor"), Step.CHANGE),
    "review_again": Step.REVIEW_AGAIN,
    "supersede": Step.SUPERSEDE,
    "repeal": Step.REPEAL,
}
_ON_ALL_MARKED = ("approve", "reject", "request_changes", "approve_until", "approve_into")
_KEYS = (*_STEP_OF_KEY, "dismiss", "promote")

# Nobody reads a draft this fast: a second `a` so soon is a key held down, or pressed twice.
_REPEAT_SECONDS = 0.15
# For this long after an approval, the operator may press `a` again without looking.
_NEXT_KEY_SECONDS = 1.0


class DecidingView(VerdictWriter[Row]):
    _approve_pressed_at = float("-inf")

    def draft_appeared(self) -> None:
        """Block verdicts briefly if a draft appears in an empty list just after an approval."""
        if time.monotonic() - self._approve_pressed_at < _NEXT_KEY_SECONDS:
            self.block_verdicts_briefly()

    def why_not(self, action: str) -> str | None:
        if action not in _KEYS:
            return super().why_not(action)
        subjects = self.subjects() if action in _ON_ALL_MARKED else list(filter(None, [self.shown]))
        if not subjects:
            return "No record is selected."
        if self.key_predates_screen:
            return "The screen has just changed. Read it, then press the key again."
        if unfit := [each for each in subjects if not _applies(action, each)]:
            return f"That does not apply to {unfit[0].short_id}, which is {unfit[0].state}."
        if action == "approve" and subjects[1:] and any(each.requested for each in subjects):
            return "A flag or a withdrawal is acted on by itself, not with others."
        return None

    def applies(self, action: str) -> bool:
        return action not in _KEYS or bool(self.shown and _applies(action, self.shown))

    def footer(self) -> list[tuple[str, str]]:
        return [each for each in super().footer() if self.applies(each[0])]

    async def do_approve(self) -> None:
        drafts, session = self.subjects(), self.session
        earlier, self._approve_pressed_at = self._approve_pressed_at, self.session.pressed_at
        if self._approve_pressed_at - earlier < _REPEAT_SECONDS and self.session.previous_action == "approve":
            return
        if _is_request(drafts[0]):
            await self.ask_to_repeal(drafts[:1])
            return
        if drafts[0].requested and drafts[0].state.pending:
            self._grant_withdrawal(drafts[0])
            return

        async def proceed(drafts: list[Excerpt], asked: bool) -> None:
            def job(grounds: Grounds) -> list[Record]:
                return session.live.approve(
                    session.actor, *(each.id for each in drafts), grounds=grounds, seen=seen_as(drafts)
                )

            approve = partial(self.approve, drafts, job, "Approved")
            if asked or (drafts == [self.shown] and drafts[0].state.pending and not drafts[0].has_hidden):
                approve()
            else:
                await self.ask(ConfirmDialog(_question(drafts), pages.batch_page(drafts), approve))

        await self.after_a_look(drafts, proceed)

    async def do_reject(self) -> None:
        drafts, session = self.subjects(), self.session
        changed = partial(self.verdict_refused, drafts)

        def reject(reasons: Mapping[str, StockReason | str]) -> list[Record]:
            return session.live.judging.reject(session.actor, reasons, seen=seen_as(drafts))

        if all(map(_is_request, drafts)):
            dialog = ReasonDialog(
                f"Dismiss the flag, and keep {named(drafts)}",
                lambda answer: reject({each.id: answer for each in drafts}),
                partial(self.verdict_written, drafts, "Kept"),
                changed,
                verb="keep it",
                choices=REASONS_TO_KEEP,
            )
        else:
            compared = self.compared.id if self.compared and drafts == [self.shown] else None
            signals = await self.signals_of(drafts)
            offer = await asyncio.to_thread(
                Rejections, session.live, signals, compared, session.last_typed_reason
            )

            def job(answer: str) -> list[Record]:
                if offer.is_typed(answer):
                    session.last_typed_reason = answer
                return reject(offer.given(answer))

            def rejected(records: list[Record]) -> None:
                ids = {each.id for each in records}
                self.verdict_written([each for each in drafts if each.id in ids], "Rejected", records)

            dialog = RejectionDialog(
                f"Reject {named(drafts)}",
                job,
                rejected,
                changed,
                verb="reject",
                choices=offer.choices,
                preselected=offer.preselected,
                summary=offer.summary,
                explanation=offer.explanation,
            )
        await self.ask(dialog)

    async def do_repeal(self) -> None:
        await self.ask_to_repeal([self._subject])

    async def do_dismiss(self) -> None:
        record, session = self._subject, self.session
        done = partial(self.verdict_written, [record], "Dismissed the violation of")
        explanation = f"{_titles([record])}\n\nWhy does the violation not count?"
        dialog = PromptDialog(
            "Dismiss the violation",
            explanation,
            lambda why: [session.live.attribution.dismiss(session.actor, record.id, why)],
            done,
        )
        await self.ask(dialog)

    async def do_edit(self) -> "EditorDialog":
        store, actor, draft = self.session.live, self.session.actor, self._subject
        found = await asyncio.to_thread(store.review.signals, [draft], neighbours=False)
        despite_hold = tell_of_a_hold(found[draft.id])

        def job(edited: "Edited") -> list[Record]:
            base = edited.base
            return store.approve(
                actor,
                base.id,
                change=edited.content,
                grounds=replace(grounds_in(edited.evidence), despite_hold=despite_hold),
                seen=seen_as([base]),
            )

        title = "Despite the quarantine, edit and approve" if despite_hold else "Edit and approve"
        return await self._open_editor(title, job, "Edited and approved", successor=False)

    async def do_edit_outside(self) -> None:
        editor = await self.do_edit()
        editor.call_after_refresh(editor.action_outside)

    async def do_supersede(self) -> None:
        store, actor = self.session.live, self.session.actor

        def job(edited: "Edited") -> list[Record]:
            base, content, reason, trail, evidence = edited
            saved = store.supersede(
                actor,
                base.id,
                content,
                reason,
                trail=trail,
                approve=grounds_in(evidence),
                seen=seen_as([base]),
            )
            return [saved.record]

        await self._open_editor("Supersede", job, "Superseded by", successor=True)

    async def do_edit_binding(self) -> None:
        shown, session = self._subject, self.session
        record = await asyncio.to_thread(session.live.review.load, shown)
        update = partial(session.live.update, session.actor, shown.id)

        def changed(saved: Saved) -> None:
            # The operator's own change needs no reading.
            if (shown.id, shown.digest) in self.detail.read and saved.record.content == record.content:
                self.detail.read.add((shown.id, saved.record.digest))
            self.reveal_change(shown)

        await self.ask(BindingDialog(record, update, changed))

    def do_review_again(self) -> None:
        shown, session = self._subject, self.session

        def reviewed(proposal: "Proposal") -> None:
            review = proposal.record.review
            said = f"{review.reviewer_name}: {review.verdict}. {review.reasoning}" if review else ""
            self.host.say(proposal.obstacle or said, "caution" if proposal.obstacle else "model")
            self.host.store_changed()

        self.host.say(f"Asking the model about {shown.short_id}...", lasting=True)
        ask = partial(session.live.proposals.propose, session.actor, shown.id, again=True)
        self.run_slow(ask, reviewed, lambda error: self.host.say(told(error), "danger"))

    def do_promote(self) -> None:
        def promoted(proposal: Record) -> None:
            self.host.say(f"✓ The note is in the queue, as {proposal.short_id}.", "good")
            self.host.store_changed()

        self.write(partial(self.session.live.memory.promote, self.session.actor, self._subject.id), promoted)

    def _grant_withdrawal(self, draft: Excerpt) -> None:
        def removed(_: Record) -> None:
            self.host.say(f"✓ Removed {draft.short_id}, as was asked. It was not approved.", "good")
            self.decided([draft], refused=False)
            self.host.store_changed()

        job = partial(self.session.live.request_repeal, self.session.actor, draft.id)
        self._decide([draft], job, removed, partial(self.verdict_refused, [draft]))

    @property
    def _subject(self) -> Excerpt:
        assert self.shown is not None
        return self.shown

    async def ask_to_repeal(self, records: Sequence[Excerpt]) -> None:
        session, ids = self.session, [each.id for each in records]

        def job(reason: str) -> list[Record]:
            return session.live.repeal(session.actor, *ids, reason=reason, seen=seen_as(records))

        resting = await asyncio.to_thread(session.live.tending.dependents, ids)
        parts = [_titles(records)] if records[1:] else []
        parts += [f"What depends on it stays as it is:\n{_titles(resting)}"] if resting else []
        explanation = "\n\n".join(
            [*parts, "Agents stop being served it, and no earlier version comes back. Why?"]
        )
        done = partial(self.verdict_written, records, "Repealed")
        await self.ask(PromptDialog(f"Repeal {named(records)}", explanation, job, done))

    async def _open_editor(
        self, title: str, job: Callable[["Edited"], list[Record]], verb: str, *, successor: bool
    ) -> "EditorDialog":
        from fava_tui.ui.dialogs.editor import EditorDialog  # Its text area is slow to load.

        shown = self._subject
        record = await asyncio.to_thread(self.session.live.review.load, shown)
        editor = EditorDialog(
            f"{title} {shown.short_id}",
            record,
            job,
            partial(self.verdict_written, [shown], verb),
            successor=successor,
        )
        await self.app.push_screen(editor)
        return editor


def named(records: Sequence[Excerpt]) -> str:
    noun = "draft" if all(each.state.pending for each in records) else "record"
    return counted(len(records), noun) if records[1:] else f"“{shortened(records[0].title, 28)}”"


def _applies(key: str, record: Excerpt) -> bool:
    if key not in _STEP_OF_KEY:
        return record.violated if key == "dismiss" else record.state is State.NOTE
    return (key == "approve" and _is_request(record)) or why_not(_STEP_OF_KEY[key], record) is None


def _is_request(record: Excerpt) -> bool:
    return record.requested and record.state is State.APPROVED


def _question(drafts: Sequence[Excerpt]) -> str:
    alone = {
        State.REJECTED: "Overrule the model, and approve?",
        State.APPROVED: "Confirm the model's approval as your own?",
        State.UNVERIFIED: "Approve it, with your signature?",
    }
    return (None if drafts[1:] else alone.get(drafts[0].state)) or f"Approve {counted(len(drafts), 'draft')}?"


def seen_as(records: Sequence[Excerpt | Record]) -> dict[str, str]:
    return {each.id: each.digest for each in records}


def _titles(records: Sequence[Excerpt]) -> str:
    more = [f"and {len(records) - 3:,} more"] * (len(records) > 3)
    return "\n".join([*(shortened(each.title, 66) for each in records[:3]), *more])
