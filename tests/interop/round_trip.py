"""One store, written in turn by us and by the real FAVA Trails. `make interop` runs this."""

import shutil
import subprocess
from contextlib import asynccontextmanager

import pytest
from mcp import Client, StdioServerParameters

from store import Store
from store.memory import NoteFields
from store.records.binding import Binding, Kind
from store.records.record import State
from tests import support
from tests.server.clients import environment, over_stdio
from tests.support import AGENT, FAVA_TUI, OPERATOR, TRAIL, approved, corrected, git, proposed

EVERYWHERE = {"trail_name": TRAIL, "trail_names": ["**"], "limit": 100}
BINDING = Binding(kind=Kind.CONVENTION, files=("src/db/**",), topic_key="sql", forbid=("SELECT *",))


@pytest.fixture(autouse=True)
def peers(own_home):
    missing = [name for name in ("fava-trails", "fava-trails-server", "jj") if not shutil.which(name)]
    assert not missing, f"Not on PATH: {', '.join(missing)}. Run `make interop`."


class FavaTrails:
    """An operator's connection. Every approval is `human`, so no reviewer is ever contacted."""

    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        result = await self.client.call_tool(tool, {"trail_name": TRAIL} | arguments)
        assert not result.is_error, result.content
        assert result.structured_content["status"] == "ok", result.structured_content
        return result.structured_content

    async def approves(self, thought):
        await self.call("propose_truth", thought_id=thought["thought_id"], approval="human")
        return thought["thought_id"]

    async def adds(self, content):
        return await self.approves((await self.call("save_thought", content=content))["thought"])

    async def corrects(self, record_id, content):
        saved = await self.call("supersede", thought_id=record_id, content=content, reason="It changed.")
        return await self.approves(saved["new_thought"])


@asynccontextmanager
async def fava_trails(path):
    server = StdioServerParameters(
        command="fava-trails-server", env=environment(path, OPERATOR), cwd=path.parent
    )
    async with Client(server) as client:
        yield FavaTrails(client)


def run(*command, cwd, status=0):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def jj(path, *arguments):
    return run("jj", *arguments, cwd=path)


async def assert_both_recall(path, theirs, texts):
    """The two servers give the same records, with the same value for every key that FAVA Trails has."""
    async with over_stdio(path, OPERATOR) as ours:
        mine = {each["thought_id"]: each for each in (await ours.call("recall", **EVERYWHERE))["thoughts"]}
    found = (await theirs.call("recall", **EVERYWHERE))["thoughts"]
    assert sorted(each["content_preview"] for each in found) == sorted(texts)
    assert mine.keys() == {each["thought_id"] for each in found}
    for each in found:
        each.get("metadata", {}).get("extra", {}).pop("fava_tui", None)
        assert {key: mine[each["thought_id"]].get(key) for key in each} == each


def assert_sound(path):
    run(*FAVA_TUI, "verify", "--repo", path, cwd=path.parent)
    support.assert_clean(path)


def merge_in_a_record(store, folder, text):
    git(folder, "clone", "--quiet", "--bare", str(store.path), "remote.git")
    Store.bootstrap(store.path, remote=str(folder / "remote.git"))
    Store.clone(str(folder / "remote.git"), folder / "other")
    with Store.open(folder / "other") as other:
        approved(other, text)
        other.sync.push(OPERATOR)
    proposed(store, "Nobody has reviewed this.")
    store.sync.sync(OPERATOR)
    assert git(store.path, "rev-list", "--merges", "HEAD")


async def test_fava_trails_works_in_our_store(store, tmp_path):
    first = approved(store, "Retry once.")
    third = corrected(store, corrected(store, first, "Retry twice."), "Retry three times.")
    corrected(store, approved(store, "Log in UTC."), "Everyone logs in UTC.", trail="shop")
    withdrawn = corrected(store, approved(store, "Deploy on Mondays."), "Deploy on Fridays.")
    store.repeal(OPERATOR, withdrawn.id, reason="We deploy daily.")
    store.reject(OPERATOR, proposed(store, "Skip the tests.").id, reason="No --- never.")
    store.memory.save_note(AGENT, TRAIL, NoteFields(content="The build was slow today."))
    bound = approved(store, "Name the columns.", binding=BINDING, evidence=["pr:12"])
    dashed = approved(store, "Above.\n\n---\n\nBelow, café.", tags=["before---after"])
    waiting = proposed(store, "Cache prices for a minute.")
    merge_in_a_record(store, tmp_path, "Written elsewhere.")
    untouched = ["Everyone logs in UTC.", dashed.content, "Written elsewhere."]

    async with fava_trails(store.path) as theirs:
        await assert_both_recall(store.path, theirs, [*untouched, third.content, bound.content])
        tagged = await theirs.call("recall", scope={"tags": ["before---after"]})
        assert [each["thought_id"] for each in tagged["thoughts"]] == [dashed.id]
        added = await theirs.adds("Prices are in cents.")
        fourth = await theirs.corrects(third.id, "Retry four times.")
        rebound = await theirs.corrects(bound.id, "Always name the columns.")
        await theirs.approves({"thought_id": waiting.id})
        untouched += [waiting.content, "Always name the columns."]
        await assert_both_recall(
            store.path, theirs, [*untouched, "Prices are in cents.", "Retry four times."]
        )

    assert support.state(store, third) is State.SUPERSEDED
    assert [pointer.id for pointer in store.get(OPERATOR, fourth).predecessors] == [third.id]
    inheritor = store.get(OPERATOR, rebound)
    assert (inheritor.binding, inheritor.evidence) == (BINDING, ())
    assert [each.note.content for each in store.memory.notes(OPERATOR)] == ["The build was slow today."]
    assert_sound(store.path)

    corrected(store, store.get(OPERATOR, fourth), "Retry five times.")
    store.repeal(OPERATOR, added, reason="Not for yen.")
    async with fava_trails(store.path) as theirs:
        await theirs.adds("Still writable.")
        await assert_both_recall(store.path, theirs, [*untouched, "Retry five times.", "Still writable."])
    assert_sound(store.path)


async def test_we_work_in_a_store_of_fava_trails_while_it_runs(tmp_path):
    path = tmp_path / "theirs"
    run("fava-trails", "bootstrap", path, cwd=tmp_path)
    async with fava_trails(path) as theirs:
        second = await theirs.corrects(await theirs.adds("Retry once."), "Retry twice.")
        waiting = (await theirs.call("save_thought", content="Log in UTC."))["thought"]["thought_id"]
        await assert_both_recall(path, theirs, ["Retry twice."])
        assert_sound(path)

        run(*FAVA_TUI, "approve", waiting, "--repo", path, cwd=tmp_path)
        with Store.open(path) as store:
            third = corrected(store, store.get(OPERATOR, second), "Retry three times.")
            approved(store, "Ship small.", trail="shop/web")
        await assert_both_recall(path, theirs, ["Retry three times.", "Log in UTC.", "Ship small."])

        await theirs.corrects(third.id, "Retry four times.")
        await assert_both_recall(path, theirs, ["Retry four times.", "Log in UTC.", "Ship small."])
    assert_sound(path)


async def test_a_conflicted_jj_commit_is_explained_until_it_is_resolved(store):
    path = store.path
    file = path / approved(store, "Retry once.").path
    store.close()
    base, text, sides = git(path, "rev-parse", "HEAD"), file.read_text(), []
    jj(path, "git", "init", "--colocate")
    for word in ("twice", "thrice"):
        jj(path, "new", base)
        file.write_text(text.replace("once", word))
        jj(path, "commit", "--message", word)
        sides.append(git(path, "rev-parse", "HEAD"))
    jj(path, "new", *sides)
    jj(path, "commit", "--message", "Both")
    assert "JJ-CONFLICT-README" in git(path, "ls-tree", "--name-only", "HEAD")

    search = (*FAVA_TUI, "search", "retry", "--repo", path)
    said = " ".join(run(*search, cwd=path.parent, status=1).split())
    assert "unresolved jj conflict" in said
    assert "jj resolve" in said
    assert "Retry" not in said

    jj(path, "resolve", "--revision", "@-", "--tool", ":ours")
    assert "Retry twice." in run(*search, cwd=path.parent)
