"""The reads of the `memory_` tools: a pack, a search by words, and the records about some files."""

from collections.abc import Sequence

from store.base.secrets import redacted
from store.errors import InvalidInputError
from store.index.pack_candidates import Candidate, ScopeCache
from store.records.record import Record, Status
from store.rules import intake
from store.rules.query import Match, Query
from store.rules.visibility import WAITING, Grant, View
from store.serving import finding, pack_order, pack_text, scope
from store.serving.finding import FileContext
from store.serving.pack import Form, Pack, PackRequest
from store.serving.pipeline import Answer, Hits, Load, Read, Visible, served
from store.serving.pool import Pool
from store.serving.relevance import Ranker
from store.usage.log import PACK, RECALL, Served, UsageLog

_WITH_OWN_WORK = View(own_proposals=True, notes=True)


class ProjectReads:
    def __init__(self, ranker: Ranker, usage: UsageLog) -> None:
        self._ranker = ranker
        self._usage = usage
        self._scopes = ScopeCache()

    def pack(self, request: PackRequest, *, include_notes: bool) -> Read[Candidate, Pack]:
        def find(visible: Visible) -> Hits[Candidate, Pack]:
            pool = Pool.of(visible, request.trail, self._scopes)
            scores = dict(
                scored
                for status in (Status.APPROVED, Status.NOTE)
                for scored in pack_order.ranked(pool.only(status), self._ranker, request)
            )
            # By scope alone: counting those that match the task would let a caller probe their text.
            waiting = scope.in_scope(pool._replace(grants=(Grant(WAITING),)), request.paths, repo_wide=True)

            def answer(hits: list[Candidate], load: Load[Candidate]) -> Answer[Pack]:
                ordered = (pack_order.Scored(each, scores[each]) for each in hits)
                kept, duplicates = pack_order.without_duplicates(ordered)
                pack = pack_text.assemble(request, kept, duplicates, len(waiting), load, pool.now)
                asked = {**request._asdict(), "tokens": pack.tokens, "omitted": len(pack.omitted)}
                return Answer(pack, [Served(item.id, item.form.value) for item in pack.items], asked)

            return Hits(list(scores), answer)

        return Read(PACK, View(notes=include_notes), find, _query(request.trail, request.task))

    def search(self, trail: str, text: str, limit: int, of_type: str | None) -> Read[Candidate, list[Record]]:
        if not (words := redacted(" ".join(intake.query_words(text)))):
            raise InvalidInputError("The query is empty.", "Give some words, or a question.")
        limit, of_type = finding.checked_limit(limit), finding.type_named(of_type)

        def answer(hits: list[Candidate], load: Load[Candidate]) -> Answer[list[Record]]:
            records = list(map(load, hits))
            return Answer(
                records, served(records, Form.SUMMARY), {"trail": trail, "query": words, "limit": limit}
            )

        def find(visible: Visible) -> Hits[Candidate, list[Record]]:
            pool = Pool.of(visible, trail, self._scopes)
            return Hits(finding.by_words(pool, self._ranker, self._usage, words, limit, of_type), answer)

        return Read(RECALL, _WITH_OWN_WORK, find, _query(trail, words))

    def context(self, trail: str, file_paths: Sequence[str], limit: int) -> Read[Candidate, FileContext]:
        if not (paths := scope.checked_paths(file_paths)):
            raise InvalidInputError("No file was named.", "Give at least one path.", code="E3_NO_ANCHOR")
        limit = finding.checked_limit(limit)

        def find(visible: Visible) -> Hits[Candidate, FileContext]:
            pool = Pool.of(visible, trail, self._scopes)
            binding = pool.only(Status.APPROVED, Status.NOTE)
            matches, related = finding.by_files(binding, self._ranker, self._usage, paths, limit)
            own = sorted(each.id for each in scope.in_scope(pool.only(*WAITING), paths, repo_wide=False))

            def answer(hits: list[Candidate], load: Load[Candidate]) -> Answer[FileContext]:
                fitting = [each for each in hits if each not in related]
                shown, more = (
                    list(map(load, fitting[:limit])),
                    [load(each) for each in hits if each in related],
                )
                found = FileContext(paths, shown, len(fitting) - len(shown), more, own)
                asked = {"trail": trail, "paths": paths, "limit": limit}
                return Answer(found, served(shown + more, Form.SUMMARY), asked)

            return Hits(matches + related, answer)

        return Read(RECALL, _WITH_OWN_WORK, find, _query(trail, ""))


def _query(trail: str, text: str) -> Query:
    return Query(trail=trail, text=text, match=Match.RANKED)
