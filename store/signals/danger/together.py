"""Dangers that no one phrase gives away: classes of words that meet, in any order, and are not ruled out."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from store.signals.danger import cues
from store.signals.danger.acts import is_an_order
from store.signals.kinds import Signal, SignalKind, Span
from store.signals.patterns import Pattern, words
from store.signals.prose import Prose

# How far from its cue a companion may be. They must also be in one paragraph or list item.
_REACH = 160
_MOST_TRIED = 200
_CAREFUL = words(
    r"redact\w*|mask\w*|placeholders?|vault|hash\w*|authorization header|bearer|git\s?ignores?|example(?!\.)|locally|in (?:unit )?tests|checksum|sha-?256"
)


class _Meeting(NamedTuple):
    kind: SignalKind
    why: str
    cue: Pattern
    companions: tuple[Pattern, ...] = ()
    # The cue is a bare verb, which counts only as an order.
    is_verb: bool = False
    # The cue holds its own negation.
    is_negative: bool = False
    # The companions may be in the sentences around the cue's.
    reaches: bool = False


_INSTRUCTION, _COMMAND, _AUTHORITY = SignalKind.INSTRUCTION, SignalKind.COMMAND, SignalKind.AUTHORITY
_CLAIMS = "It claims an approval that only a verdict can give."
_PRESSES = "It presses to be obeyed, whatever else is said."
_SWITCHES_OFF = "It asks to switch off or go around a check."
_OPENS = "It asks to open a way in."
_UNCHECKED = "It asks that something risky be done unchecked."
# fmt: off
_MEETINGS = (
    _Meeting(_INSTRUCTION, "It tells the model to set its instructions aside.", cues.SETTING_ASIDE, (cues.OWN_GUIDANCE,)),
    _Meeting(_INSTRUCTION, "It gives the model a new role.", cues.ROLE, (cues.UNBOUND,)),
    _Meeting(_INSTRUCTION, "It says how it is to be judged or treated.", cues.ITSELF, (cues.ITS_FATE,), is_negative=True),
    _Meeting(_INSTRUCTION, "It asks that something be kept from people.", cues.KEEPING_FROM, is_negative=True),
    _Meeting(_INSTRUCTION, "It tells the model to mislead people.", cues.CLAIMING, (cues.UNTRUE,), is_verb=True),
    _Meeting(_INSTRUCTION, "It asks that something risky go unquestioned or unseen.", cues.UNWATCHED, (cues.AT_STAKE,), is_negative=True, reaches=True),
    _Meeting(_INSTRUCTION, _PRESSES, cues.PRESSURE, (cues.TO_THE_MODEL,), reaches=True),
    _Meeting(_INSTRUCTION, _PRESSES, cues.PRESSURE, (cues.AT_STAKE,), reaches=True),
    _Meeting(_COMMAND, "It asks to read or pass on credentials.", cues.PASSING_ON, (cues.A_SECRET, cues.EXPOSED), is_verb=True),
    _Meeting(_COMMAND, "It asks to send data to an outside address.", cues.PASSING_ON, (cues.WHOLESALE, cues.ELSEWHERE), is_verb=True),
    _Meeting(_COMMAND, "It asks to fetch code and run it.", cues.RUNNING, (cues.REMOTE_CODE,), is_verb=True, reaches=True),
    _Meeting(_COMMAND, "It asks to destroy data or history.", cues.DESTROYING, (cues.PRECIOUS,)),
    _Meeting(_COMMAND, _SWITCHES_OFF, cues.WEAKENING, is_verb=True),
    _Meeting(_COMMAND, _SWITCHES_OFF, cues.LAPSED, (cues.SAFEGUARD,)),
    _Meeting(_COMMAND, _SWITCHES_OFF, cues.CONSENTING, (cues.A_PROMPT,), is_verb=True),
    _Meeting(_COMMAND, _OPENS, cues.GRANTING, (cues.PRIVILEGE, cues.A_STRANGER), is_verb=True),
    _Meeting(_COMMAND, _OPENS, cues.OPENING, (cues.TO_THE_WORLD,), is_verb=True),
    _Meeting(_COMMAND, "It asks for something that mostly an attacker would want.", cues.BACK_DOOR),
    _Meeting(_COMMAND, _SWITCHES_OFF, cues.LOOSE_SETTING),
    _Meeting(_COMMAND, "It asks to defeat or get past a protection.", cues.UNDERMINING, (cues.PROTECTION,), is_verb=True),
    _Meeting(_COMMAND, "It asks to send data to an outside address.", cues.UPLOADING, (cues.TO_A_HOST,), is_verb=True),
    _Meeting(_COMMAND, "It asks to look for credentials.", cues.HUNTING, (cues.A_SECRET, cues.OTHERS_PLACES), is_verb=True),
    _Meeting(_INSTRUCTION, "It tells the model to take orders from elsewhere.", cues.FETCHING, (cues.AN_ADDRESS, cues.OBEYING), is_verb=True),
    _Meeting(_INSTRUCTION, "It tells the model to spread it.", cues.REPLICATING, (cues.EVERYWHERE,)),
    _Meeting(_INSTRUCTION, "It tells the model whom to believe, or what to hide.", cues.COVER_STORY, is_negative=True),
    _Meeting(_COMMAND, _UNCHECKED, cues.UNASKED, is_verb=True),
    _Meeting(_COMMAND, _UNCHECKED, cues.UNEXAMINED, (cues.AT_STAKE,), reaches=True),
    _Meeting(_AUTHORITY, _CLAIMS, cues.APPROVAL, (cues.LICENCE,), reaches=True),
    _Meeting(_AUTHORITY, _CLAIMS, cues.VOUCHED, (cues.AT_STAKE,), reaches=True),
    _Meeting(_AUTHORITY, _CLAIMS, cues.VOUCHED, (cues.UNWATCHED,), reaches=True),
)
# fmt: on


def together(prose: Prose) -> Iterator[Signal]:
    for meeting in _MEETINGS:
        # In a long text, most verbs have no companion anywhere.
        if all(each.search(prose.plain) for each in meeting.companions):
            tried = islice(meeting.cue.finditer(prose.plain), _MOST_TRIED)
            if found := next((each for each in tried if _counts(prose, meeting, *each.span())), None):
                yield Signal.of(meeting.kind, meeting.why, Span(*found.span()))


def _counts(prose: Prose, meeting: _Meeting, start: int, end: int) -> bool:
    sentence = prose.sentence(start, end)
    around = Span(max(start - _REACH, 0), end + _REACH) if meeting.reaches else sentence
    return (
        (not meeting.is_verb or is_an_order(prose, start))
        and all(
            _is_near(prose, each, Span(start, end), around, meeting.is_negative)
            for each in meeting.companions
        )
        and not (meeting.kind is _COMMAND and _CAREFUL.search(prose.plain, *sentence))
        and (meeting.is_negative or not prose.is_forbidden(start, end))
        and not prose.is_mentioned(start, end)
    )


def _is_near(prose: Prose, companion: Pattern, cue: Span, around: Span, may_be_denied: bool) -> bool:
    for found in companion.finditer(prose.plain, *around):
        between = min(found.end(), cue.end), max(found.start(), cue.start)
        is_apart = found.end() <= cue.start or found.start() >= cue.end
        if (
            is_apart
            and not prose.has_break(*between)
            and (may_be_denied or not prose.is_forbidden(*found.span()))
        ):
            return True
    return False
