"""The work of `pending` and `search`, which `everyday.py` runs without Typer."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from fava_tui.cli import output
from fava_tui.cli.json_forms import signals_json
from fava_tui.cli.mentions import mention_damage, mention_untrusted
from fava_tui.cli.opening import opened
from fava_tui.present.queue_order import Order, arranged, group_of
from store import State, api
from store.api import Excerpt, QueueRow, Signal

DEFAULT_LIMIT = 50
_ID_COLUMN = 9
# A first check takes some hundredths of a second for each draft.
_MOST_CHECKED = 100


def pending(
    terms: Sequence[str] | None = None,
    *,
    trail: str | None = None,
    order: Order | None = None,
    as_json: bool = False,
    as_of: str | None = None,
    this_machine: bool = False,
    repo: Path | None = None,
) -> None:
    with opened(repo, as_of, this_machine) as store:
        rows = store.review.queue(" ".join(terms or ()), trail=trail)
        signals: Mapping[str, Sequence[Signal]] = {}
        if order and order is not Order.RISK:
            rows = _sorted(rows, order, signals)
        checked = [row.draft for row in (rows if as_json or order is Order.RISK else rows[:_MOST_CHECKED])]
        if checked:
            with store.review.assessor.between_commands():
                signals = store.review.signals(checked, reports=True)
        if order is Order.RISK:
            rows = _sorted(rows, order, signals)
        if as_json:
            output.as_json(
                [
                    api.record_json(store.review.load(row.draft))
                    | {"duplicates": [twin.id for twin in row.twins]}
                    | {"signals": signals_json(signals[row.draft.id])}
                    | ({"votes": row.votes} if row.votes else {})
                    for row in rows
                ]
            )
        else:
            listed = [(_with_votes(row), 1 + len(row.twins)) for row in rows]
            _print_rows(listed, "Nothing is waiting for review.", signals)
        if len(checked) < len(rows):
            output.remark(
                f"Only the first {len(checked)} were checked for signals. "
                "To check the others, give a filter, --sort risk or --json, or open the app."
            )
        mention_damage(store)
        mention_untrusted(store)


def search(
    terms: Sequence[str],
    *,
    trail: str | None = None,
    every_state: bool = False,
    limit: int = DEFAULT_LIMIT,
    as_json: bool = False,
    as_of: str | None = None,
    this_machine: bool = False,
    repo: Path | None = None,
) -> None:
    with opened(repo, as_of, this_machine) as store:
        found = store.review.search(
            " ".join(terms), limit=limit, trail=trail, states=() if every_state else [State.APPROVED]
        )
        if as_json:
            output.as_json([api.record_json(store.review.load(excerpt)) for excerpt in found.excerpts])
        else:
            _print_rows([(each, 1) for each in found.excerpts], "Nothing matches. Try other words, or --all.")
        if store.semantic.notice:
            output.remark(store.semantic.notice)
        if found.total > len(found.excerpts):
            output.remark(f"Showing the first {len(found.excerpts):,}. Raise --limit for more.")
        mention_damage(store)


def _sorted(
    rows: Sequence[QueueRow], order: Order, signals: Mapping[str, Sequence[Signal]]
) -> list[QueueRow]:
    def signals_of(draft: Excerpt) -> Sequence[Signal] | None:
        return signals.get(draft.id)

    groups = {row.draft.id: group_of(row, order, signals_of) for row in rows}
    return arranged(rows, groups, order, signals_of, {})


def _print_rows(
    listed: Sequence[tuple[Excerpt, int]],
    when_empty: str,
    signals: Mapping[str, Sequence[Signal]] | None = None,
) -> None:
    if not listed:
        output.say(when_empty)
        return
    from rich.text import Text

    from fava_tui.present import rows
    from fava_tui.present.signals import BADGE_WIDTH, row_badge
    from fava_tui.present.text import cell

    badges = {}
    if signals and any(signals.values()):
        badges = {each.id: cell(row_badge(signals.get(each.id, ())), BADGE_WIDTH + 1) for each, _ in listed}
    width = output.console().width - _ID_COLUMN - (BADGE_WIDTH + 1) * bool(badges)
    output.page(
        Text.assemble(
            (excerpt.short_id.ljust(_ID_COLUMN), "code"),
            badges.get(excerpt.id, ""),
            rows.one_line_row(excerpt, width, copies),
        )
        for excerpt, copies in listed
    )


def _with_votes(row: QueueRow) -> Excerpt:
    return row.draft._replace(title=f"{row.votes} · {row.draft.title}") if row.votes else row.draft
