"""A conflict as a page: what the machines started from, and what each made of it."""

from rich.text import Text

from fava_tui.present import records
from fava_tui.present.blocks import Page, Section, notice, quotation
from fava_tui.present.diff import Diff
from fava_tui.present.text import dotted, line, source
from store.api import ACCEPT, RESTORE, Conflict, Disagreement, Side
from store.base.text import counted, shortened

_MOST_LISTED = 50
_LONGEST_QUOTED = 600


def conflict_page(conflict: Conflict, chosen: Side | None = None, side_by_side: bool = False) -> Page:
    page: Page = [notice(conflict.kind.meaning)]
    if conflict.kind is Disagreement.COMMIT:
        return [*page, *_commit_page(conflict, chosen)]
    if conflict.base is not None and conflict.kind is not Disagreement.VERDICT:
        page += [Section("Base", line(conflict.subject, "code")), quotation(source(conflict.base))]
    for side in conflict.sides:
        title = Text.assemble(("▸ " if side == chosen else "", "key"), side_label(side))
        page.append(Section(title, line(side.id, "code")))
        if side.is_rejection or conflict.base in (None, side.text):
            page.append(quotation(source(side.text)))
        else:
            page.append(Diff(conflict.base or "", side.text, side_by_side))
        if side.record and not side.is_rejection and conflict.kind is not Disagreement.VERDICT:
            page += records.differing_fields(conflict.sides[0].record or side.record, side.record)
    return page


def _commit_page(conflict: Conflict, chosen: Side | None) -> Page:
    page: Page = [Section("Commit", line(conflict.subject[:8], "code")), line(conflict.base or "")]
    for loss in conflict.losses[:_MOST_LISTED]:
        page += [
            Section(line(loss.record.trail, "trail"), line(loss.record.short_id, "code")),
            Text(loss.account, "caution"),
            quotation(source(shortened(loss.record.content, _LONGEST_QUOTED))),
        ]
    if more := conflict.losses[_MOST_LISTED:]:
        page.append(Text(f"And {counted(len(more), 'more record')}.", "muted"))
    for side in conflict.sides:
        title = Text.assemble(("▸ " if side == chosen else "", "key"), side_label(side))
        page += [Section(title, line(side.id, "code")), line(side.text)]
    return page


def side_label(side: Side) -> Text:
    if side.id.endswith((RESTORE, ACCEPT)):
        return Text("Restore the verdicts" if side.id.endswith(RESTORE) else "Accept the commit", "heading")
    if side.record is None:
        return Text(f"Side {side.id[-1]}" + (", in effect" if side.id.endswith("a") else ""), "heading")
    if side.is_rejection:
        return Text("✗ the rejection", "danger")
    return dotted([records.mention(side.record), line(side.record.edited_by or side.record.author, "author")])
