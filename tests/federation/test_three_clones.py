"""Random work on three clones. They converge, lose no verdict, and never bring withdrawn text back.

SEEDS=200 runs that many seeds in place of a few.
"""

import contextlib
import os
import random
import shutil
from collections import defaultdict

import pytest

from store import Actor, Amendment, Grounds, Query, State, Store, StoreError
from tests.federation.support import assert_either_order_agrees, converge, merge_with_git
from tests.support import AGENT, OPERATOR, READER, draft, recalled

STEPS = 70
GIT_MERGES = (("-X", "ours"), ("-X", "theirs"), ("-s", "ours"))


class Team:
    """Keeps its own account of what people decided, by text and by commit, from what each call returned."""

    def __init__(self, seed, stores):
        self.chance, self.stores = random.Random(seed), stores
        self.withdrawals, self.approvals = defaultdict(set), defaultdict(set)
        self.undos = defaultdict(set)
        self.ids, self.verdicts, self.undone = set(), set(), set()
        # Odd seeds also merge with Git itself, which may drop what the other side did.
        self.uses_git = seed % 2 == 1

    def step(self, number):
        here = self.chance.choice(self.stores)
        if self.chance.random() < 0.22:
            self.exchange(here)
        else:
            with contextlib.suppress(StoreError):
                self.act(here, number)
        self.check(here)

    def exchange(self, here):
        other = self.chance.choice([each for each in self.stores if each is not here])
        assert_either_order_agrees(here, other)
        if self.uses_git and self.chance.random() < 0.4:
            merge_with_git(here, other.tip, *self.chance.choice(GIT_MERGES))
        else:
            here.sync.push(OPERATOR)

    def act(self, here, number):
        known = sorted(here.desk.search("", limit=99).excerpts, key=lambda each: (each.title, each.trail))
        live = [each for each in known if each.state is State.APPROVED or each.state.pending]
        if not live:
            return self.wrote(draft(here, f"Saved {number}"))
        target, trail = self.chance.choice(live[:3]).id, self.chance.choice(["moved", "shop/api"])
        at_once = {"approve": Grounds(), "reason": "Why."}
        agents = [
            lambda: draft(here, f"Saved {number}"),
            lambda: here.update(AGENT, target, f"Edited {number}").record,
            lambda: here.supersede(AGENT, target, f"Corrected {number}", "Why.").record,
            lambda: here.supersede(AGENT, target, Amendment(), "Moved.", trail=trail).record,
            lambda: here.propose(AGENT, target),
            lambda: here.request_repeal(Actor("another-agent"), target, "Out of date."),
        ]
        people = [
            lambda: here.approve(OPERATOR, target),
            lambda: here.approve(OPERATOR, target),
            lambda: here.reject(OPERATOR, target, reason=f"No {number}"),
            lambda: here.repeal(OPERATOR, target, reason=f"Old {number}"),
            lambda: [here.supersede(OPERATOR, target, f"Replaced {number}", **at_once).record],
            lambda: [here.supersede(OPERATOR, target, Amendment(), trail=trail, **at_once).record],
        ]
        action = self.chance.choice([*agents, *people, self.undo, self.undo, self.resolve])
        if action in agents:
            return self.wrote(action())
        before = set(recalled(here, limit=999))
        meant = self.decided(here, action()) if action in people else action(here)
        after = set(recalled(here, limit=999))
        assert after - before <= meant, "a verdict brought back a text that it was not about"
        for text in meant & after:
            self.approvals[text].add(here.tip)
        self.withdrew(here, before - after)
        return None

    def wrote(self, record):
        self.ids.add(record.id)

    def decided(self, here, records):
        self.verdicts |= {(each.id, each.review.verdict, each.review.at) for each in records if each.review}
        rejected = {each.content for each in records if each.state is State.REJECTED}
        self.withdrew(here, rejected - set(recalled(here, limit=999)))
        return {each.content for each in records if each.state is State.APPROVED}

    def withdrew(self, here, texts):
        for text in texts:
            self.withdrawals[text].add(here.tip)

    def undo(self, here):
        recent = here.history.log(limit=6)
        operation = here.history.undo(OPERATOR, self.chance.choice([None, self.chance.choice(recent).commit]))
        self.undos[operation.commit].add(here.tip)
        self.undone |= {change.record_id for change in operation.changes}
        # To undo an action is to ask for what it took away.
        return {each.before.content for each in here.history.differences(operation.changes) if each.before}

    def resolve(self, here):
        conflicts = sorted(here.conflicts.open(), key=lambda each: [side.text for side in each.sides])
        if not conflicts:
            return set()
        conflict = self.chance.choice(conflicts)
        side = self.chance.choice(sorted(conflict.sides, key=lambda each: each.text))
        records = [side.record] if side.record else [loss.record for loss in conflict.losses]
        earlier = {each.content for record in records for each in here.desk.case(record.id).predecessors}
        here.conflicts.keep(OPERATOR, side.id)
        return {each.content for each in records} | earlier

    def check(self, here):
        """A withdrawn text is served only on a person's later word, or one shown to clash with it."""
        contains, contested = here._engine.repository.contains, here.conflicts.contested()
        for record in here.recall(READER, Query(limit=999)).records:
            approvals = [each for each in self.approvals[record.content] if contains(here.tip, each)]
            assert approvals, f"nobody approved {record.content}"
            for withdrawal in self.withdrawals[record.content]:
                answers = [each for each in (*approvals, *self.undos[withdrawal]) if contains(here.tip, each)]
                if contains(here.tip, withdrawal) and not any(contains(each, withdrawal) for each in answers):
                    elsewhere = [each for each in approvals if not contains(withdrawal, each)]
                    assert elsewhere, f"{record.content} is back after {withdrawal}"
                    assert record.id in contested or self.is_no_clash(here, withdrawal), (
                        record.id,
                        withdrawal,
                    )

    def is_no_clash(self, here, withdrawal):
        """An undo says nothing against another person's approval. A dropped verdict is shown apart."""
        operation = here.history.operation(withdrawal)
        dropped = {loss.record.id for conflict in here.conflicts.open() for loss in conflict.losses}
        return operation.action == "undo" or any(each.record_id in dropped for each in operation.changes)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 4))))
def test_three_clones_converge_lose_nothing_and_revive_nothing(store, clone, seed):
    team = Team(seed, [store, clone("second"), clone("third")])
    for number in range(STEPS):
        team.step(number)
    converge(*team.stores)
    team.check(store)

    def answers(each):
        return sorted(recalled(each, limit=999)), sorted(conflict.key for conflict in each.conflicts.open())

    assert answers(store) == answers(team.stores[1]) == answers(team.stores[2])
    shutil.rmtree(store.path / ".git/fava-tui")
    with Store.open(store.path) as afresh:
        assert answers(afresh) == answers(team.stores[1])
    if not team.uses_git:
        verdicts = {each for each in team.verdicts if each[0] not in team.undone}
        kept = [
            store.get(OPERATOR, each) for each in (team.ids | {each[0] for each in verdicts}) - team.undone
        ]
        assert verdicts <= {(each.id, review.verdict, review.at) for each in kept for review in each.reviews}
        assert {finding.fault for finding in store.history.verify()} <= {"fork", "verdict taken back"}
