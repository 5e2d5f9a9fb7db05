"""Has the real FAVA Trails write `store.fast-import` and give `answers.json`. Run `make sample-store`."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from tests.compat.model import chat_endpoint
from tests.compat.story import AGENT, OPERATOR, OTHER, write_files
from tests.programs import Program

HERE = Path(__file__).parent
API, WEB = "shop/api", "shop/web"
# FAVA Trails' own prose, which `bootstrap` copies into each store.
TEMPLATES = ("README.md", "AGENTS.md", "CLAUDE.md", "trails/trust-gate-prompt.md")


def write(agent, other, operator):
    """Returns the ids of a superseded, a current and a rejected record, and of a draft."""
    about = {"project": "shop", "branch": "main", "tags": ["webhooks"], "extra": {"ticket": "SHOP-12"}}
    first = agent.drafts("Retry a webhook once.", API, source_type="decision", confidence=0.9, metadata=about)
    operator.approves(first, API)
    current = operator.approves(agent.corrects(first, "Retry a webhook twice.", API), API)
    links = [{"type": "DEPENDS_ON", "target_id": current}]
    other.proposes("Back off between tries.\n\n---\n\nSo does the café's till.", API, relationships=links)
    rejected = agent.drafts("Some nonsense.", API)
    agent.answer("propose_truth", thought_id=rejected, trail_name=API)
    narrow = operator.approves(other.drafts("The site logs in UTC.", WEB), WEB)
    wide = other.corrects(narrow, "Everything logs in UTC.", WEB, "change_scope", target_trail_name="shop")
    operator.approves(wide, "shop")
    preference = operator.call("learn_preference", content="Show prices with tax.", trail_name=WEB)
    operator.approves(preference["thought"]["thought_id"], WEB)
    draft = agent.drafts("The cache is slow.", API)
    agent.call("update_thought", thought_id=draft, content="The cache takes 80 ms.", trail_name=API)
    return first, current, rejected, draft


def questions(first, current, rejected, draft):
    here, everywhere = {"trail_name": API}, {"trail_name": API, "trail_names": ["**"]}
    history = {"mode": "history", "include_superseded": True}
    return [
        (OTHER, "recall", everywhere),
        (OTHER, "recall", here | {"query": "webhook"}),
        (OTHER, "recall", here | {"query": "back off", "include_relationships": True}),
        (OTHER, "recall", here | {"scope": {"tags": ["webhooks"]}}),
        (OTHER, "recall", everywhere | {"namespace": "preferences"}),
        (OTHER, "recall", here | {"mode": "authoring"}),
        (AGENT, "recall", here | {"mode": "authoring"}),
        (OPERATOR, "recall", everywhere | history),
        (OTHER, "get_thought", here | {"thought_id": current}),
        *(
            (OPERATOR, "get_thought", here | history | {"thought_id": each})
            for each in (first, rejected, draft)
        ),
    ]


def main(home, model):
    store = home / "memory"
    theirs = Program(
        Path(shutil.which("fava-trails")).parent, home, FAVA_TRAILS_DATA_REPO=str(store), REVIEW_KEY="unused"
    )
    reviewer = {
        "trust_gate": "llm-oneshot",
        "trust_gate_provider": "openai",
        "trust_gate_api_base": f"http://127.0.0.1:{model.server_port}/v1",
        "trust_gate_model": "small",
        "trust_gate_api_key_env": "REVIEW_KEY",
    }
    write_files(home, {".config/fava-trails/config.yaml": reviewer})
    theirs.run("bootstrap", store, script="fava-trails")
    server = {"script": "fava-trails-server", "arguments": ()}
    with (
        theirs.serving(AGENT, **server) as agent,
        theirs.serving(OTHER, **server) as other,
        theirs.serving(OPERATOR, operator=True, **server) as operator,
    ):
        callers = {AGENT: agent, OTHER: other, OPERATOR: operator}
        answers = [
            {
                "caller": who,
                "tool": tool,
                "arguments": arguments,
                "answer": callers[who].call(tool, **arguments),
            }
            for who, tool, arguments in questions(*write(agent, other, operator))
        ]
    text = json.dumps(answers, indent=1, ensure_ascii=False)
    (HERE / "answers.json").write_text(f"{text}\n", encoding="utf-8")
    subprocess.run(["git", "-C", store, "tag", "sample", "HEAD"], check=True)
    export = ["git", "-C", store, "fast-export", "sample", "--", ".", *(f":!{each}" for each in TEMPLATES)]
    (HERE / "store.fast-import").write_bytes(subprocess.check_output(export))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chat_endpoint() as endpoint:
        main(Path(folder), endpoint)
