"""What the release is made to write: a store that uses every feature, and all that lies around one."""

import json
import subprocess

TRAIL, REVIEWED = "shop/api", "shop/notes"
AGENT, OTHER, OPERATOR = "agent-one", "agent-two", "operator-one"
LEAK = "The door code is swordfish."

HOOK = """\
import re

from fava_trails.hook_types import Mutate, Reject, ThoughtPatch, Warn
from fava_trails.models import SourceType

settings = {}


def configure(config):
    settings.update(config)


async def before_save(event):
    if "gossip" in event.thought.content and event.thought.frontmatter.source_type is SourceType.OBSERVATION:
        return Reject("No gossip.", code="gossip")
    if tickets := re.findall(settings["pattern"], event.thought.content):
        return [Mutate(ThoughtPatch(metadata={"tickets": tickets})), Warn("Linked.", code="linked")]
"""


def git(program, folder, *arguments):
    done = subprocess.run(
        ["git", "-C", folder, *arguments], env=program.variables, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text if isinstance(text, str) else json.dumps(text), encoding="utf-8")


def commit(program, folder, files):
    write_files(folder, files)
    git(program, folder, "add", "--", *files)
    git(program, folder, "commit", "--message", "Change things")
    return git(program, folder, "rev-parse", "HEAD")


class Story:
    """`ids` names the records, commits and tokens that later questions are about."""

    def __init__(self, release, model_base):
        self.release, self.home, self.ids = release, release.home, {}
        self.memory, self.code = self.home / "memory", self.home / "code"
        self._set_up_the_machine()
        self._set_up_the_store(model_base)
        with release.serving(AGENT, cwd=self.code) as agent:
            # First, since a purge rewrites the commits that follow.
            self.ids["purged"] = agent.drafts(LEAK, TRAIL)
            self.run("purge", self.ids["purged"], "--yes")
        with (
            release.serving(AGENT, cwd=self.code) as agent,
            release.serving(OPERATOR, operator=True) as operator,
        ):
            self._decide(agent, operator)
            self._bind_code(agent)
            self._import()
            self._disagree(agent, operator)
        self.ids["token"] = self.run("agents", "add", OTHER).strip()
        self.ids["revoked_token"] = self.run("agents", "add", "agent-gone").strip()
        self.run("agents", "revoke", "agent-gone")

    def run(self, *arguments):
        return self.release.run(*arguments, cwd=self.code).stdout

    def _set_up_the_machine(self):
        signers = []
        for name in (OPERATOR, "reviewer"):
            subprocess.run(
                ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.home / name], check=True
            )
            signers.append(f"{name}@example.invalid {(self.home / f'{name}.pub').read_text()}")
        files = {
            ".gitconfig": f"[user]\nname = {OPERATOR}\nemail = {OPERATOR}@example.invalid\n"
            f"signingkey = {self.home / OPERATOR}\n[gpg]\nformat = ssh\n[init]\ndefaultBranch = main\n",
            "allowed_signers": "".join(signers),
            ".config/fava-tui/config.yaml": {
                "require_signed_approvals": True,
                "allowed_signers": str(self.home / "allowed_signers"),
                "reviewer_signing_key": str(self.home / "reviewer"),
            },
        }
        write_files(self.home, files)
        git(self.release, self.home, "init", "code")

    def _set_up_the_store(self, model_base):
        self.run("bootstrap", self.memory)
        settings = {
            "trust_gate": "llm-oneshot",
            "trust_gate_provider": "openai",
            "trust_gate_api_base": model_base,
            "trust_gate_model": "small",
            "notes": "shared",
            "hooks": [
                {"path": "hooks/tickets.py", "fail_mode": "closed", "config": {"pattern": r"SHOP-\d+"}}
            ],
        }
        files = {
            "config.yaml": settings,
            "hooks/tickets.py": HOOK,
            "OWNERS": "Nobody\n",
            f"trails/{TRAIL}/.fava-trails.yaml": {"name": TRAIL, "trust_gate_policy": "human"},
        }
        commit(self.release, self.memory, files)
        self.run("trust", "--yes")
        commit(self.release, self.code, {"src/clock.py": "ZONE = 'UTC'\n"})
        self.run("init", "--scope", TRAIL, "--no-hooks")

    def _decide(self, agent, operator):
        ids = self.ids
        for name, text in {
            "superseded": "Retry once.",
            "repealed": "Deploy on Fridays.",
            "asked_to_repeal": "Prices are in cents.",
            "moved": "Ship small changes.",
            "hooked": "Refunds need a receipt, as SHOP-12 says.\n\n---\n\nAlso in the café.",
        }.items():
            ids[name] = operator.approves(agent.drafts(text, TRAIL, metadata={"tags": [name]}), TRAIL)
        ids["current"] = operator.approves(agent.corrects(ids["superseded"], "Retry twice.", TRAIL), TRAIL)
        self.run("supersede", ids["moved"], "--content", "All ship small.", "--trail", "shop", "-m", "Wider.")
        self.run("repeal", ids["repealed"], "--reason", "We deploy daily.")
        agent.call("memory_forget", id=ids["asked_to_repeal"], reason="Not for yen.")
        ids["rejected"] = agent.proposes("The cache is slow.", TRAIL)
        self.run("reject", ids["rejected"], "--reason", "Give a number.")
        ids["proposed"] = agent.proposes("The cache takes 80 ms.", TRAIL, parent_id=ids["rejected"])
        links = [{"type": "DEPENDS_ON", "target_id": ids["current"]}]
        ids["draft"] = agent.drafts("Back off between tries.", TRAIL, relationships=links, confidence=0.9)
        ids["undone"] = operator.approves(agent.proposes("Skip the linter.", TRAIL), TRAIL)
        self.run("undo")
        ids["model_approved"] = agent.proposes("The sandbox resets at midnight.", REVIEWED)
        ids["model_rejected"] = agent.drafts("Some nonsense.", REVIEWED)
        agent.answer("propose_truth", thought_id=ids["model_rejected"], trail_name=REVIEWED)
        ids["midway"] = git(self.release, self.memory, "rev-parse", "HEAD")

    def _bind_code(self, agent):
        ids = self.ids
        ids["bound"] = agent.proposes(
            "Log, never print.",
            TRAIL,
            source_type="decision",
            kind="decision",
            file_paths=["src/**"],
            forbid=["print("],
            topic_key="logging",
            expires_at="2999-01-01",
        )
        self.run("approve", ids["bound"], "--evidence", "pr:12", "--note", "Agreed.")
        ids["note"] = agent.call("memory_save", content="The clock is UTC.", file_paths=["src/clock.py"])[
            "id"
        ]
        agent.call("memory_pack", file_paths=["src/orders.py"])
        agent.recalls(TRAIL, query="retry")
        ids["violation"] = commit(self.release, self.code, {"src/orders.py": "print('placed')\n"})
        self.run("scan")

    def _import(self):
        write_files(self.code, {"AGENTS.md": "# Rules\n\n- Always name the columns in a query.\n"})
        self.run("import", "rules", "--yes")

    def _disagree(self, agent, operator):
        ids, other = self.ids, self.home / "other"
        ids["fork"] = operator.approves(agent.drafts("Keep logs for a week.", TRAIL), TRAIL)
        ids["verdict"] = agent.proposes("Round half up.", TRAIL)
        ids["edit"] = agent.proposes("Pages hold ten rows.", TRAIL)
        git(self.release, self.home, "init", "--bare", "remote.git")
        self.run("bootstrap", self.memory, "--remote", self.home / "remote.git")
        self.run("push")
        self.run("clone", self.home / "remote.git", other)
        self.run("trust", "--yes", "--repo", other)

        with self.release.serving(AGENT, FAVA_TRAILS_DATA_REPO=str(other)) as elsewhere:
            for author, store, word in ((agent, self.memory, "twenty"), (elsewhere, other, "thirty")):
                draft = author.corrects(ids["fork"], f"Keep logs for {word} days.", TRAIL)
                self.run("approve", draft, "--repo", store)
                text = f"Pages hold {word} rows."
                author.call("update_thought", thought_id=ids["edit"], content=text, trail_name=TRAIL)
                commit(self.release, store, {"OWNERS": f"Team {word}\n"})
        operator.approves(ids["verdict"], TRAIL)
        self.run("reject", ids["verdict"], "--reason", "Round half to even.", "--repo", other)
        self.run("push", "--repo", other)
        self.run("sync")
