"""Today's code goes on working in the release's store, and the release can read what it then holds."""

from tests.compat.comparing import PROSE, assert_kept, described, outcome
from tests.compat.story import AGENT, OPERATOR, REVIEWED, TRAIL, commit, git, write_files

# They need a terminal or a model to download. `serve` is run by the tools' test.
NOT_RUN = {"", "demo", "serve", "secom warmup"}


def served(program):
    return sorted((each["trail"], each["content"]) for each in program.json("search", "", "--json"))


def assert_sound(world):
    """An open fork is a finding of `verify`, so the release says what to expect."""
    assert_kept(
        *(outcome(program, "verify", "--json") for program in (world.release, world.today)), loose=PROSE
    )
    assert served(world.release) == served(world.today)
    assert git(world.today, world.home / "memory", "status", "--porcelain") == ""


def test_every_command(world):
    ids, home = world.ids, world.home
    world.restore()
    sides = {each["kind"]: each["sides"] for each in world.release.json("conflicts", "--json")}
    # The release chose the ids, so the same command line suits both programs.
    steps = [
        ["resolve", "--keep", sides["fork"][0]["id"], "--content", "Keep logs for a month."],
        *(["resolve", "--keep", sides[kind][0]["id"]] for kind in ("verdict", "edit", "file")),
        *(["approve", ids["proposed"], "--note", "Measured."], ["approve", "--batch", "last"]),
        *(["undo"], ["import", "undo", "--yes"], ["reject", ids["asked_to_repeal"], "-m", "No yen here."]),
        ["supersede", ids["current"], "--content", "Retry three times.", "-m", "It flaked."],
        *(["repeal", ids["model_approved"], "-m", "No longer."], ["review", ids["model_rejected"]]),
        *(["dismiss", ids["bound"], "--reason", "Only a script."], ["promote", ids["note"]], ["scan"]),
        *(["agents", "add", "agent-new"], ["agents", "revoke", "agent-two"], ["reindex"]),
        *(["duplicates", "--apply"], ["cleanup-empty-scopes", "--apply"], ["sync"], ["push"]),
        *([protocol, "setup"] for protocol in ("ace", "rlm", "secom")),
        *(["ace", "setup", "--write"], ["trust", "--yes"], ["scope", "set", TRAIL], ["init", "--no-hooks"]),
        ["register", "--agent-id", AGENT, "--client", "cursor", "--write"],
        *(["bootstrap", str(home / "new")], ["clone", str(home / "remote.git"), str(home / "third")]),
        *(["approve", ids["repealed"]], ["reject", ids["draft"]], ["purge", ids["draft"], "--yes"]),
    ]

    def work(program):
        exits = {" ".join(step): outcome(program, *step) for step in steps}
        states = sorted((each["content"], each["state"]) for each in program.json("export"))
        return {
            "exits": exits,
            "states": [*map(list, states)],
            "conflicts": program.json("conflicts", "--json"),
        }

    old, new = world.both(work)
    assert_kept(old, new)
    assert_sound(world)
    # What only reads is in check_answers.py.
    commands = described(world.release, "commands")
    reading = {name for name, each in commands.items() if each["flags"].keys() & {"--json", "--format"}}
    groups = {name.split()[0] for name in commands if " " in name}
    unused = commands.keys() - reading - groups - NOT_RUN - {"get", "scope list"}
    assert not {name for name in unused if not any(step.startswith(name) for step in old["exits"])}


def test_every_tool(world):
    ids = world.ids

    def work(program):
        answers = []

        def call(server, tool, **arguments):
            here = {} if tool.startswith(("memory_", "get_usage")) else {"trail_name": TRAIL}
            answers.append((tool, server.answer(tool, **here | arguments)))
            return answers[-1][1]

        with (
            program.serving(AGENT, cwd=world.home / "code") as agent,
            program.serving(OPERATOR, operator=True) as operator,
        ):
            call(agent, "get_usage_guide")
            call(agent, "start_thought", description="Refunds")
            assert call(agent, "save_thought", content="Some gossip.")["code"] == "hook_rejected"
            draft = call(agent, "save_thought", content="See SHOP-7.")["thought"]["thought_id"]
            call(agent, "update_thought", thought_id=draft, content="Refund in a day, by SHOP-7.")
            call(agent, "propose_truth", thought_id=draft)
            call(operator, "propose_truth", thought_id=draft, approval="human")
            change = {"content": "Retry four times.", "reason": "It flaked."}
            call(agent, "supersede", thought_id=ids["current"], **change)
            call(agent, "change_scope", thought_id=ids["hooked"], target_trail_name="shop", **change)
            call(operator, "learn_preference", content="Write short commits.")
            call(operator, "forget")
            call(agent, "memory_save", content="Orders are slow.")
            call(agent, "memory_save", content="Never cache prices.", type="convention")
            call(agent, "memory_update", id=ids["note"], content="The clock is always UTC.")
            call(agent, "memory_prompt", content="Speed up the orders.")
            call(agent, "memory_forget", query="clock")
            call(agent, "memory_forget", id=ids["note"])
            call(agent, "sync")
            call(operator, "rollback")
            tip = git(program, world.home / "memory", "rev-parse", "HEAD")
            agent.drafts("A passing thought.", TRAIL)
            call(operator, "rollback", op_id=tip)
            call(agent, "save_thought", content="")
            call(agent, "update_thought", thought_id=ids["current"], content="Never retry.")
            # No model reviews while a file is in conflict.
            [file] = [each for each in program.json("conflicts", "--json") if each["kind"] == "file"]
            program.run("resolve", "--keep", file["sides"][0]["id"])
            reviewed = agent.drafts("The sandbox has ten users.", REVIEWED)
            call(agent, "propose_truth", thought_id=reviewed, trail_name=REVIEWED)
            assert "The sandbox has ten users." in agent.recalls(REVIEWED)
            tools = operator.tools()
        return {
            "results": {f"{number} {tool}": answer for number, (tool, answer) in enumerate(answers)},
            "outcomes": [[tool, answer["status"], answer.get("code")] for tool, answer in answers],
            "served": [*map(list, served(program))],
        }, {name for name, tool in tools.items() if not tool["annotations"].get("readOnlyHint")}

    (old, writing_tools), (new, _) = world.both(work)
    assert writing_tools <= {tool for tool, *_ in old["outcomes"]}
    assert_kept(old, new, loose=("results",))
    assert_sound(world)


def test_a_followed_project_and_an_import_carry_on(world):
    def work(program):
        code = world.home / "code"
        commit(program, code, {"src/refunds.py": "print('refunded')\n"})
        write_files(code, {"AGENTS.md": (code / "AGENTS.md").read_text() + "- Never commit a fixture.\n"})
        for command in (["scan"], ["import", "rules", "--yes"]):
            program.run(*command, cwd=code)
        return {
            "violations": len(program.json("report", "--format", "json", cwd=code)["violations"]),
            "pending": sorted(each["content"] for each in program.json("pending", "--json")),
        }

    old, new = world.both(work)
    assert old["violations"] == 2
    assert_kept(old, new)


def test_machines_on_different_versions_share_a_remote(world):
    world.restore()
    there = {"FAVA_TRAILS_DATA_REPO": str(world.home / "other")}
    world.today.run("approve", world.ids["proposed"])
    world.release.run("repeal", world.ids["current"], "-m", "No retries.", **there)
    world.today.run("push")
    world.release.run("push", **there)
    world.today.run("sync")
    assert world.release.json("search", "", "--json", **there) == world.release.json("search", "", "--json")
    texts = [text for _, text in served(world.today)]
    assert "The cache takes 80 ms." in texts
    assert "Retry twice." not in texts
    assert_sound(world)
