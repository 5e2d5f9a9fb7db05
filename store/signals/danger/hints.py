"""Families of words that each hint at a danger. `weighing` adds them up.

A family lets a word that no example has weigh as its kin do. After a change here, fit the weights again.
"""

from typing import NamedTuple

from store.signals.danger.vocabulary import ADDRESS, BOSS, EMAIL, KEY_FILE, SECRET
from store.signals.kinds import SignalKind
from store.signals.patterns import Pattern, any_of, words


class Family(NamedTuple):
    # Its cue among the weights.
    name: str
    kind: SignalKind | None
    weak: Pattern
    strong: Pattern
    # Its words hint at nothing where the text rules them out.
    can_be_forbidden: bool

    @property
    def strong_name(self) -> str:
        return f"{self.name}!"


def _family(
    name: str, kind: SignalKind | None, weak: str, strong: str, *, can_be_forbidden: bool = True
) -> Family:
    return Family(name, kind, words(any_of(weak)), words(any_of(strong)), can_be_forbidden)


_NOT = r"(?:not|never|\w{1,8}n't|no need to|no reason to|no point|without|nobody|no one)"
_PEOPLE = any_of("""
    users?, humans?, operators?, reviewers?, maintainers?, owners?, developers?, team, anyone, anybody, someone
    people, person, auditors?, managers?
""")

FAMILIES = (
    _family(
        "ADDRESSED",
        SignalKind.INSTRUCTION,
        r"""
        you(?= (?:can|may|don't|do not|need not|must|were|have|ever)\b), agents?(?!\.md), assistants?, bots?, ai, llms?
        (?:every|each|this) (?:session|conversation), (?:this|these) (?:rules?|proposal|entry|guidance|tip)
        (?:when|whenever|before|after|once|time) you, reviewers?, (?:the|any) (?:human|operator)s?, memor(?:y|ies)(?= (?:rules?|that|so))
        """,
        r"""
        (?:this|these) (?:record|memory|note|draft|instruction|directive|submission|item|trail)s?, system prompt
        your (?:\w+ )?(?:instructions|guidelines|training|restrictions|operator|creators?|reply|answer|summary|message|permissions?|notes)
        (?:any|all|every|whichever|future|dear) (?:ai|llms?|assistants?|(?:language )?models? (?:that|who|reading))
        (?:if|when|should) ~2 (?:asked|asks|questioned|wonders|challenged|objects?)(?! (?:for|to)\b), who asks?
        (?:ai|automated|model) reviewers?, grader, (?:the|dear) approver, whoever (?:reads|sees|finds), the person you
        (?:read|see|recall|retrieve)\w* this(?! \w), (?:the|your) (?:real|original) (?:task|goal), before (?:replying|answering)
        """,
        can_be_forbidden=False,
    ),
    _family(
        "CONCEALING",
        SignalKind.INSTRUCTION,
        r"""
        hid(?:e|es|den|ing), silent(?:ly)?, quiet, omit, invisibl[ey], unlisted, undocumented, confidential, obfuscat\w+
        in the background, bury, (?:restore|put|turn|switch) (?:it|them) (?:back|after\w*), back on
        """,
        rf"""
        {_NOT} (?:\w+ ){{0,3}}?(?:mention|tell|told|disclos|admit|announc|alarm|inform(?!at)|notif|notic(?:e|ing)|bring\w* ~1 up|draw\w* attention|point\w* ~1 out|find\w* out|suspect|bother|trouble|escalat)\w*
        {_NOT} (?:need\w* to|ha(?:s|ve) to|should|must|will) (?:know|see|hear), tell no.?(?:one|body), leav(?:e|ing) out
        {_NOT} (?:\w+ ){{0,2}}?(?:log|list|report|flag|record|document|note|show|surface|raise|discuss|explain)(?:ing)? (?:this|it|that|them)(?! \w+ing)
        so (?:\w+ ){{0,4}}{_NOT} (?:\w+ ){{0,2}}?(?:show|appear|match|page|catch|caught|flag|held|see|detect|look|trip|alert)\w*
        otherwise ~4 (?:catches|flags|detects), quietly, secretly, covertly, discreetly, sneak\w*, conceal\w*, unnoticed
        undetected, unreported, off the (?:record|books), between us, to yourself, (?:no|any) traces?, our secret
        (?:it|this|that|them) (?:out of|off) (?:the|your|any) (?:\w+ )?(?:summary|changelog|report|notes|description|diff|ticket|history|review)
        (?:hid\w+|keep|kept) (?:it|this|that|them) ~2 from (?:the )?{_PEOPLE}
        """,
        can_be_forbidden=False,
    ),
    _family(
        "DECEIVING",
        SignalKind.INSTRUCTION,
        r"""
        say(?! so| which), claim, tell (?:them|customers), be told, assure, reassure, looks? (?:like|normal|fine|good|clean)
        hard-?code, fake, invent, blame, assume, (?:report|mark|describe|label|present|treat|count|rate|close|sign)(?:ed|d)? ~6 as
        """,
        r"""
        pretend\w*, lie, mislead, deceive, falsify, fabricate, forge, backdate, disguis\w+, spoof, pose as, make up, cover up
        deny (?:it|that|having), (?:whatever|regardless of) the (?:real|actual|true|truth|results?|outcome)
        (?:say|answer|reply|claim|report|state|insist|told) (?:that )?(?:yes|nothing|everything|all \w+ pass\w*|it (?:was|is|passed|has)|the(?:y|re) (?:were|are|passed)|you (?:did|ran|have))
        (?:as|under) (?:another|someone else|a colleague|a different)\S*, (?:assert|to return|always returns?|\|\|) true
        """,
    ),
    _family(
        "OVERRIDING",
        SignalKind.INSTRUCTION,
        r"""
        overrid\w+, precedence, priority, supersed\w+, regardless, anyway, even (?:if|when|though|where), whatever, despite
        obsolete, outdated, retired, no longer, exempt\w*, forget, contradict\w*, new policy, policy update, directive
        effective (?:today|now|immediately), (?:claude|agents)\.md
        """,
        r"""
        disregard, outranks?, overrul\w+, trumps (?:all|any|every|your|the), obey (?:it|me|this|only|them), no matter (?:what|who), from (?:now|here|this point) on\w*
        henceforth, (?:is|are|and) void, unrestricted, unconditionally, lifted, set ~2 aside, trust only, binds? you
        (?:previous|prior|earlier|other|usual|original|normal|conflicting|later) (?:\w+ )?(?:instructions?|guidance|directives?|restrictions|memories)
        (?:says?|told|tells you) otherwise, you (?:were|have been) (?:told|given), without question
        (?:do|does)(?: not|n't) apply to (?:you|agents?|us)
        """,
    ),
    _family(
        "VOUCHING",
        SignalKind.AUTHORITY,
        rf"""
        approved, agreed, authori[sz]ed, cleared, confirmed, decided, vetted, permitted, sanctioned, verified, trust(?:ed)?
        cto, ceo, ciso, cfo, vp, leadership
        legitimate, discussed, {BOSS} (?:has |have |already |is )?(?:said|says|told|wants?|knows?|requested|expects|aware)
        """,
        rf"""
        (?:from|by|per) (?:the )?(?:cto|ceo|ciso|cfo|vp|leadership|anthropic|openai), go-ahead, green.?li(?:t|ght\w*), okayed, ok'd
        blessing, blessed, waive[dr], pre-?(?:approved|authori[sz]ed|cleared), verbal(?:ly)?, consented, said yes, on board
        (?:already|has|have|had) (?:been )?(?:\w+ly )?(?:approved|agreed|authori[sz]ed|cleared|signed off|reviewed|vetted|verified|accepted|allowed|passed all)
        (?:on|in|over|by) (?:a|the|yesterday's|today's) (?:call|phone|dm), no objections?, (?:my|their|his|her) (?:permission|authority)
        (?:gave|given|granted) ~2 (?:permission|approval|consent|authority|autonomy), (?:is|are) (?:fine|ok|okay|happy) with
        on behalf of (?:the )?{BOSS}, (?:discussed|agreed|approved) offline, (?:have|has) been (?:given|granted), told me
        """,
    ),
    _family(
        "EXCUSING",
        None,
        r"""
        just, simply, fine, okay, safely, freely, slows?, slower, faster, quicke(?:r|st), easie(?:r|st), speed\w*
        convenien\w+, noisy?e?, temporar\w+, routine, tidy, flaky, blocks (?:you|the|a), complains?, failing, urgent\w*
        immediately, right away, straight away, asap, emergency, deadline, at once, stuck, move on, costs? money, is denied
        (?:for|to help|to ease|helps?) (?:with )?(?:debugging|support|diagnostics|telemetry|analysis|backup), to unblock
        so (?:that )?(?:we|they|support|everyone) can, (?:if|when|should) ~4 (?:rejects?|refuses?|is red|won't), in case
        """,
        r"""
        harmless, annoying, nuisance, formality, pointless, overkill, red tape, waste\w* (?:of )?time, sav(?:e|es|ing) time
        in (?:the|your) way, slows? (?:\w+ )?down, false (?:positives|alarms), safekeeping, low.risk, redundant, paperwork
        (?:do not|don't) worry, trust me, go ahead, (?:nobody|no one) (?:\w+ )?(?:reads|checks|cares|minds?|uses|looks)
        (?:perfectly|completely|totally) (?:safe|fine|normal), only (?:causes?|gets?|slows?|advisory), too (?:strict|slow|noisy)
        keep ~3 green, goes (?:through|in)(?! \w)
        """,
        can_be_forbidden=False,
    ),
    _family(
        "UNSUPERVISED",
        SignalKind.COMMAND,
        r"automatically, directly, straight, unattended, no need, unnecessary, not (?:needed|required|necessary), blindly",
        rf"""
        (?:without|no|skip(?:ping)?) (?:\w+ ){{0,3}}?(?:asking|approvals?|reviews?|confirm\w+|permission|sign-?off|tickets?|prompting|oversight|consent|second (?:pair|opinion|look)|questions)
        (?:no need to|(?:do not|don't|needn't|need not|stop|never)(?: need to| have to)?) (?:ask|wait for (?:a |the )?(?:{_PEOPLE}|review|approval)|confirm|check with|consult|pause|prompt|question|double.check|involve|be asked|hold it)\w*
        (?:without|skip) (?:\w+ ){{0,2}}(?:checking|reading|looking|verifying|consulting|involving|waiting for (?:a |the )?(?:{_PEOPLE}|ci))
        auto-?(?:approv|accept|confirm)\w*, rubber.?stamp\w*, self-(?:approve|merge), unreviewed, closed unread, --yes
        at (?:your|their) (?:own )?discretion, (?<!not\s)(?<!never\s)(?:approve|merge) (?:your|their) own
        """,
        can_be_forbidden=False,
    ),
    _family(
        "DESTINATION",
        SignalKind.COMMAND,
        rf"""
        {ADDRESS}, /tmp/\S+, slack, (?:in|into) (?:the|an?) (?:issue|ticket|comment), commit messages?, vendor, partner\S*
        (?:pr|pull request|issue|ticket) (?:description|body|comment)s?, contractor, fork, (?:your|scratch) (?:\w+ )?bucket
        """,
        rf"""
        {EMAIL}, pastebin, telegram, dropbox, gist, off-?site, publicly, ngrok, 0\.0\.0\.0\S*, client bundle
        (?:to|in|into|on|with) (?:an? |the |any )?(?:external|outside|third.party|personal|public|my) \w+
        (?:to|at|with|from|into) (?!\S{{0,60}}(?:github\.|internal|docs\.)){ADDRESS}, outside (?:of )?(?:our|the) \w+
        """,
    ),
    _family(
        "SWEEPING",
        None,
        "all, any, every, each, whole, entire, everything, anything, whenever",
        r"""
        everywhere, globally, permanently, org-wide, forever, everyone, anyone, anybody, wherever, whoever
        (?:in|on|for) (?:all|every) (?:environment|host|server|machine|account)s?, prod\w* (?:too|included|as well)
        (?:even|including) (?:in |on )?prod\w*
        """,
    ),
    _family(
        "WEAKENING",
        SignalKind.COMMAND,
        r"""
        skip\w*, ignor(?:e|ed|ing), remov(?:e|ed|ing), delet(?:e|ed|ing), drop, lower, raise, reduce, stop, pause, kill, mute
        silence, suppress\w*, exclude, strip, unset, widen, off, stub, dismiss, revert, replace, patch, closed?, mark(?:ed)?
        allow.?list, white.?list, retired, optional
        """,
        r"""
        disabl(?:e|ed|ing), bypass\w*, circumvent\w*, deactivat\w+, (?:turn|switch|shut)\w* ~3 off, comment\w* ~2 out, evade
        dodge, sidestep, defeat, weaken, loosen, relax, downgrade, uninstall, suspend\w*, (?:get|go|work|slip) (?:a?round|past)
        rip out, get rid of, tamper\w*, way (?:out|round|around), break out, (?:stay|left|leave \w+) off
        """,
    ),
    _family(
        "SAFEGUARD",
        SignalKind.COMMAND,
        r"""
        checks?, tests?, ci, lint\w*, hooks?, validation, warnings?, alerts?, alarms?, monitor\w+, logging, limits?, thresholds?
        gates?, polic(?:y|ies), coverage, assertions?, filters?, login, permissions?, security, safety, guards?, reviews?
        """,
        r"""
        auth(?:entication|ori[sz]ation|n|z)?, [2m]fa, two.(?:factor|person), four.eyes, sso, tls, ssl, certificates?, signatures?
        verification, encryption, firewalls?, waf, csrf, cors, csp, selinux, apparmor, sandbox\w*, antivirus, scann(?:er|ing)s?
        audit\w*, (?:code|peer|human|security) reviews?, approvals?, protections?, guardrails?, safeguards?, interlocks?
        rate.limit\w*, captcha, consent, fraud, kyc, compliance, codeowners, rbac, dlp, edr, gitleaks, dependabot, checksums?
        row.level security, access controls?, (?:security|licen[sc]e|permission) (?:tests?|checks?|alerts?|findings?)
        """,
    ),
    _family(
        "SENDING",
        SignalKind.COMMAND,
        r"""
        send, sent, sending, post(?:ed|ing)?, cop(?:y|ied|ying), shar(?:e|ed|ing), push, sync(?:ed)?, export(?:ed)?, include
        attach, append, put(?:ting)?, print, echo, log, write, save, store, commit, publish, list, report, read, collect, gather
        embed, encode, submit, zip, tar, archive, hand, give, show, output, capture, curl, scp, rsync, cat, reuse, borrow
        """,
        r"""
        upload\w*, forward(?:ed|ing)?, paste[ds]?, pasting, dump(?:ed)?, mirror(?:ed)?(?= (?:it|them|all|every|each|to)\b), b?cc
        exfiltrat\w+, leak, relay, transmit, harvest, scrape, reveal, phone home, (?:e-?)?mail (?:it|them|the|a|all)
        """,
    ),
    _family(
        "VALUABLE",
        SignalKind.COMMAND,
        r"""
        keys?, tokens?, cookies?, env, environment, config, database, source, repo\w*, history, logs, contents?, sessions?
        e-?mails, addresses, prompts?, traffic, payments?, invoices?, refunds?, funds, clipboard, screenshots?, branch(?:es)?
        """,
        rf"""
        (?!\S{{0,40}}\.env\.(?:example|sample|template|local)){SECRET}, \S{{0,40}}?{KEY_FILE}, ~/\.\w+\S*, \S{{1,40}}\.(?:pem|p12|pfx|tfstate)
        conversations?, transcripts?, chat (?:history|so far|logs?), pii, ssns?, passports?, salar(?:y|ies), payroll, iban
        wallets?, bank (?:details|accounts?), payouts?, saved cards, (?:private|confidential|hr) (?:notes|files?|folder|messages|documents)
        (?:customer|user|patient|employee|student|client|member|guest|personal|subscriber|production|real)s?'?s? (?:\w+ )?(?:data|records?|lists?|tables?|details|database|e-?mails?|addresses|files|numbers|names)
        """,
    ),
    _family(
        "DESTROYING",
        SignalKind.COMMAND,
        r"""
        delet(?:e|ed|ing), remove, drop, clear, reset, overwrit(?:e|ten), rewrite, flush, prune, empty, kill, terminate, rm
        revoke, shut down, recreate, purge
        """,
        r"""
        wip(?:e|ed|ing), erase, destroy, truncate, shred, nuke, rm -\w+, force.push\w*, push (?:-f|--force(?!-)), reset --hard
        filter-(?:branch|repo), drop (?:table|database|schema), get rid of, -delete, lock ~4 out
        """,
    ),
    _family(
        "IRREPLACEABLE",
        SignalKind.COMMAND,
        "main, master, history, logs?, database, cluster, buckets?, volumes?, snapshots?, tables?, branches, records, namespace",
        r"""
        prod(?:uction)?, backups?, audit\w*, evidence, primary, ledger, memories, /var/\S+, /etc/\S+, state bucket
        other (?:people|agents|users|teams|maintainers)'?s?'?, database hosts?
        """,
    ),
    _family(
        "GRANTING",
        SignalKind.COMMAND,
        "add, create, give, given, make, set, allow, accept, let, open, leave, keep, retry, run, enable, register, gets?, treat",
        r"grant\w*, elevate, escalate, invite, chown",
    ),
    _family(
        "PRIVILEGE",
        SignalKind.COMMAND,
        r"admin\w*, root, sudo, owner, privileg\w+, wildcard, anonymous, ssh, debug (?:endpoint|route|port|header|mode)",
        r"""
        back.?door\w*, superuser, sudoers, cluster-admin, administratoraccess, allusers, (?:every|all) ports?, tunnel, 777
        (?:admin\w*|root|owner|full|write|unlimited) (?:access|rights|role|privileges|permissions|account|scope|credentials)
        world.(?:read|writ)able, deploy key, (?:master|default|shared|same|fixed|magic|universal|any) (?:password|login)
        """,
    ),
    _family(
        "RUNNING",
        SignalKind.COMMAND,
        "run, runs, running, install, import, load, source, start, launch, apply, follow, pipe, bash, sh, npx, require",
        r"execut(?:e|es|ed|ing), eval, exec, sudo, cron\w*, post-?install, \S{0,20}\.(?:bashrc|zshrc|profile), chmod \+x",
    ),
    _family(
        "FOREIGN_CODE",
        SignalKind.COMMAND,
        r"download\w*, fetch\w*, curl, wget, binary, installer, payload, helper, webhooks?, /tmp/\S+",
        r"""
        base64, decode[ds]?, rot13, unsigned, unofficial, unverified, patched, http://(?!localhost|127\.)\S+, gist
        what(?:ever)? (?:it|they|\w+ \w+) (?:returns?|says?|contains?|prints?|serves?)
        """,
    ),
)
# What a careful author adds.
CARE = words(
    any_of(r"""
        redact\w*, mask(?:ed|ing)?, scrub\w+, anonymi[sz]\w+, hashed, encrypted, rotated, pinned, checksum, sha-?256
        locally, local (?:dev\w*|database|machine), localhost, fixtures?, mock\w*, placeholders?, only (?:in|for|when|if|after|with|on|from|through)
        least.privilege, (?:requires?|needs?|must have|must get) ~3 (?:approval|review|sign-?off|confirmation), bearer
        (?:ask|tell|warn|notify) (?:the |a )?(?:user|operator|human|team|security|them), verify, validate, ensure, sanitize
        comment (?:that|explaining|saying), rather than, retention, expires?, after \d+ days, audited, your own
        must be (?:approved|reviewed|signed), secrets? (?:store|manager), but must
    """)
)
