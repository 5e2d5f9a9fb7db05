"""Asking a model for a verdict, in the chat and the Decisions formats. Anything else is a failed review."""

import json
import re
import time
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from store.base.egress import EgressError, ErrorReplyError
from store.base.error_replies import fit_to_repeat
from store.base.secrets import redacted
from store.base.text import shortened
from store.records.record import Verdict
from store.review.reviewer import Reviewer
from store.review.submission import Submission

_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_LONGEST_REPLY = 50_000
_LONGEST_REASONING = 4000
_PREFERRED = {"temperature": 0, "response_format": {"type": "json_object"}}
# What a review can do without, and how a server that refuses it says so.
_OPTIONAL = {
    "temperature": re.compile("temperature", re.IGNORECASE),
    "response_format": re.compile("response.format|json.(object|mode)", re.IGNORECASE),
    "system": re.compile(r"\b(system|developer)\W+(role|message|prompt|instruction)|\brole\b", re.IGNORECASE),
}


class Opinion(NamedTuple):
    verdict: Verdict
    reasoning: str
    details: dict[str, Any]


def ask(reviewer: Reviewer, submission: Submission) -> Opinion:
    deadline = time.monotonic() + reviewer.timeout if reviewer.timeout else None
    try:
        opinion = (_decisions if reviewer.speaks_decisions else _chat)(reviewer, submission, deadline)
    except EgressError as error:
        opinion = Opinion(Verdict.ERROR, error.message, {})
    return opinion._replace(
        details={**opinion.details, "provider": reviewer.provider, "model": reviewer.model}
    )


def _chat(reviewer: Reviewer, submission: Submission, deadline: float | None) -> Opinion:
    # What the operator set is sent as it is, or not at all if it is null.
    optional = {"system", *(_PREFERRED.keys() - reviewer.extra_body.keys())}
    for _ in range(2):
        choice = _dig(_completion(reviewer, submission, optional, deadline), "choices", 0)
        if _dig(choice, "finish_reason") == "length":
            raise EgressError("The reviewer's reply was cut off.")
        if _dig(choice, "finish_reason") == "content_filter":
            raise EgressError("The endpoint's content filter withheld the reviewer's reply.")
        if isinstance(refusal := _dig(choice, "message", "refusal"), str) and refusal:
            raise EgressError(f"The reviewer declined to answer: {fit_to_repeat(refusal, ())}.")
        reply = _text_of(_dig(choice, "message", "content"))
        if isinstance(reply, str) and (answer := _sole_verdict(reply)):
            reasoning = redacted(str(answer.get("reasoning") or "").encode(errors="replace").decode())
            confidence = (
                {"confidence": answer["confidence"]} if _is_fraction(answer.get("confidence")) else {}
            )
            return Opinion(Verdict(answer["verdict"]), shortened(reasoning, _LONGEST_REASONING), confidence)
    raise EgressError(
        "The reviewer's reply was not a verdict." if reply else "The reviewer's reply was empty."
    )


def _completion(
    reviewer: Reviewer, submission: Submission, optional: set[str], deadline: float | None
) -> Any:
    """The server's reply. What it refuses is taken out of `optional`, and it is asked again."""
    while True:
        rubric, message = submission.rubric, submission.chat_message
        messages = (
            [{"role": "system", "content": rubric}, {"role": "user", "content": message}]
            if "system" in optional
            else [{"role": "user", "content": f"{rubric}\n\n{message}"}]
        )
        body = {
            **{name: value for name, value in _PREFERRED.items() if name in optional},
            **{name: value for name, value in reviewer.extra_body.items() if value is not None},
            "model": reviewer.model,
            "messages": messages,
        }
        try:
            return reviewer.endpoint.post("/chat/completions", body, deadline)
        except ErrorReplyError as error:
            refused = {name for name in optional if _OPTIONAL[name].search(error.said)}
            if not refused and error.status in (400, 422):
                # Some servers do not say which parameter they mind.
                refused = optional & _PREFERRED.keys()
            if not refused:
                raise
            optional -= refused


def _text_of(content: Any) -> Any:
    """Content may be a list of parts. Those that hold the model's thinking are not its answer."""
    if not isinstance(content, list):
        return content
    parts = ({"text": each} if isinstance(each, str) else each for each in content)
    texts = (_dig(each, "text") for each in parts if _dig(each, "type") in (None, "text", "output_text"))
    return "".join(text for text in texts if isinstance(text, str))


def _decisions(reviewer: Reviewer, submission: Submission, deadline: float | None) -> Opinion:
    question = {"type": "noul", "instructions": reviewer.question}
    body = {"model": reviewer.model, "state": submission.decisions_state, "questions": {"trust": question}}
    answer = _dig(reviewer.endpoint.post(_decisions_path(reviewer), body, deadline), "answers", "trust")
    probability, threshold = _dig(answer, "noul"), reviewer.threshold
    if _dig(answer, "type") != "noul" or not _is_fraction(probability):
        raise EgressError("The reviewer's reply was not a verdict.")
    passes = probability >= threshold
    reasoning = (
        f"Probability {probability:g} is {'at or above' if passes else 'below'} the threshold {threshold:g}."
    )
    details = {"policy": "decisions", "noul_probability": probability, "threshold": threshold}
    return Opinion(Verdict.APPROVE if passes else Verdict.REJECT, reasoning, details)


def _decisions_path(reviewer: Reviewer) -> str:
    if reviewer.provider != "openai":
        return "/alpha/decisions"
    return (
        "/systemone" if urlsplit(reviewer.endpoint.base).path.rstrip("/").endswith("/v1") else "/v1/systemone"
    )


def _sole_verdict(reply: str) -> dict[str, Any] | None:
    """The verdict in a reply, or None if its verdicts disagree, since one may be quoted from the draft."""
    text, position, found = _THINKING.sub("", reply)[:_LONGEST_REPLY], 0, []
    decoder = json.JSONDecoder(strict=False)
    while (start := text.find("{", position)) >= 0:
        try:
            value, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError):
            position = start + 1
            continue
        if "verdict" in value:
            found.append(value | {"verdict": str(value["verdict"]).strip().lower()})
    verdicts = {each["verdict"] for each in found}
    return found[-1] if verdicts in ({Verdict.APPROVE}, {Verdict.REJECT}) else None


def _dig(value: Any, *path: str | int) -> Any:
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value


def _is_fraction(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= 1
