"""The dialog that asks for the reason of a verdict, and the reasons that it offers."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from fava_tui.ui.dialogs.choice import Choice, ChoiceDialog, numbered
from store import DraftChangedError, Store, StoreError
from store.api import Signal, StockReason
from store.base.text import one_line

_TO_KEEP = (
    "It is still true.",
    "That case is an exception; the rule stands.",
    "No evidence: say how you know.",
)
REASONS_TO_KEEP = numbered(*((each, each) for each in _TO_KEEP))
_DIGITS = "123456789"
_EARLIER_REASONS = 50
# An operator who answers sooner than this is not made to wait for history.
_HISTORY_AFTER_SECONDS = 1.0
_OWN_SIGNAL = "Each for its own signal"
_NO_OWN_SIGNAL = "No signal says which of these should go. To reject them all, give a reason."


class Rejections:
    """The reasons on offer for some drafts, and what each draft is told once one is chosen."""

    def __init__(
        self, store: Store, signals: Mapping[str, Sequence[Signal]], compared: str | None, typed_last: str
    ) -> None:
        judging = store.judging
        self._stock = judging.reasons_for_each(signals, compared)
        self._own = {
            key: each for key, reasons in self._stock.items() for each in reasons if each.preselected
        }
        self._each = self.summary = self.explanation = ""
        several = len(signals) > 1
        listed = judging.reasons() if several else next(iter(self._stock.values()))
        self._texts = [each.text for each in listed]
        self.choices = [Choice(text, text, _DIGITS[at : at + 1]) for at, text in enumerate(self._texts)]
        self.preselected: int | None = next((at for at, each in enumerate(listed) if each.preselected), 0)
        if several and self._own:
            left = len(signals) - len(self._own)
            self._each = f"{_OWN_SIGNAL}{f'; {left:,} with none will stay' * bool(left)}."
            counts = Counter(each.text for each in self._own.values())
            self._add(Choice(self._each, self._each, "0"), preselect=True)
            self.summary = " ".join(f"{count:,}× {text}" for text, count in counts.most_common())
            return
        if typed_last:
            self._add(Choice(typed_last, typed_last, "0"), preselect=not self._own)
        # Otherwise the keys that clear a group would close every copy of a fact, and for a false reason.
        if several and (any(signals.values()) or not typed_last):
            self.preselected, self.explanation = None, _NO_OWN_SIGNAL

    def given(self, answer: str) -> Mapping[str, StockReason | str]:
        if answer and answer == self._each:
            return self._own
        if answer in self._texts:
            return {key: reasons[self._texts.index(answer)] for key, reasons in self._stock.items()}
        return dict.fromkeys(self._stock, answer)

    def is_typed(self, answer: str) -> bool:
        return answer not in (self._each, *self._texts)

    def _add(self, choice: Choice, *, preselect: bool) -> None:
        self.choices.append(choice)
        if preselect:
            self.preselected = len(self.choices) - 1


class ReasonDialog(ChoiceDialog):
    """If the draft changes meanwhile, the dialog closes, and the next one starts with what was typed."""

    preview = "The author reads: "

    def __init__(
        self,
        title: str,
        job: Callable[[str], Any],
        done: Callable[[Any], object],
        changed: Callable[[StoreError], object],
        *,
        verb: str,
        choices: Sequence[Choice],
        preselected: int | None = 0,
        summary: str = "",
        explanation: str = "",
    ) -> None:
        super().__init__(
            title,
            job,
            done,
            verb=verb,
            placeholder="or type your own",
            choices=choices,
            preselected=preselected,
            explanation=explanation,
        )
        self._changed, self._summary = changed, summary
        self._unsent, self.session.unsent_reason = self.session.unsent_reason, ""
        if self._unsent and self.picked(self._unsent) is None:
            kept = [each for each in choices if each.digit != "0"]
            self.choices, self.preselected = [*kept, Choice(self._unsent, self._unsent, "0")], len(kept)

    def in_full(self, choice: Choice) -> str:
        return self._summary if choice.answer.startswith(_OWN_SIGNAL) else choice.answer

    def refused(self, error: StoreError) -> None:
        if isinstance(error, DraftChangedError):
            self.session.unsent_reason = one_line(self.input.value)
            self.action_close()
            self._changed(error)
        else:
            super().refused(error)


class RejectionDialog(ReasonDialog):
    """If `0` is free, it gets a reason from history. That can be slow to read, so the dialog opens first."""

    def on_mount(self) -> None:
        store = self.session.live

        def earlier() -> list[str]:
            return store.judging.not_stock(store.history.rejection_reasons(_EARLIER_REASONS))

        def arrived(reasons: list[str]) -> None:
            self.choices = [*self.choices, *(Choice(each, each, "0") for each in reasons[:1])]
            self.show_choices()

        if all(each.digit != "0" for each in self.choices):
            self.fetch("reasons", earlier, arrived, after=_HISTORY_AFTER_SECONDS)
