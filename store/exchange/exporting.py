"""Every record, in whatever state, as one document."""

import json

from store.base.progress import Progress, tracked
from store.exchange import own_format, pages
from store.exchange.terms import Export, Format
from store.index.filters import trails_under
from store.index.record_index import RecordIndex
from store.index.selection import Selection
from store.index.snapshot import Snapshot
from store.rules.visibility import EVERYTHING


def export(index: RecordIndex, form: Format, trail: str | None, report: Progress) -> Export:
    def ask(snapshot: Snapshot) -> pages.Contents:
        among = trails_under(trail, snapshot.trails()) if trail else None
        listed = snapshot.oldest_first(Selection(EVERYTHING, among))
        records = list(map(snapshot.load, tracked(listed, "Exporting", report)))
        return pages.Contents(records, snapshot.commit, snapshot.loader.repository.commit(snapshot.commit).at)

    contents = index.read(ask)
    if form is Format.JSON:
        # ASCII, so that no control or bidi character in a record reaches a terminal.
        text = json.dumps(list(map(own_format.record_json, contents.records)), indent=2) + "\n"
    else:
        text = pages.html(contents) if form is Format.HTML else pages.markdown(contents)
    return Export(text, len(contents.records))
