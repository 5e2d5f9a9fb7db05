"""What the comparing of texts knows about words. Each line of a list is one group."""

from store.index.words import stems_of

# Words that mean the same, in a rule about software. The first stands for them all.
_SYNONYMS = """
    money currency amount monetary
    timestamp datetime
    database db
    repository repo
    configuration config setting
    dependency package library lib dep
    directory folder dir
    delete remove purge erase drop discard prune
    store keep kept save persist retain hold held
    error exception failure
    request req call
    response reply respond
    log logger
    authentication auth authenticate login
    production prod
    development dev
    environment env
    documentation docs doc document
    function func method
    parameter argument param arg
    variable var
    secret credential
    deploy deployment release ship rollout
    retry reattempt
    limit cap maximum max exceed
    minimum min
    check verify validate validation verification
    create generate build built produce
    change modify edit alter mutate amend rewrite
    send sent emit publish transmit dispatch
    get fetch retrieve load obtain
    show display render present
    start begin launch boot
    stop halt terminate kill abort
    run execute ran invoke
    write written wrote
    approve approval approver signoff
    customer client tenant
    image picture photo
    job task
    message msg
    identifier id
    fast quick
    large big huge
    small tiny
    float floating
    integer int whole
    leak leakage
    expire expiry expiration ttl
    postgres postgresql
    kubernetes k8s
    javascript js
    typescript ts
    application app
    live reside belong located
    contain include
    notify notification alert
    select choose pick chose
    second sec
    minute mins
    hour hr hourly
    day daily
    week weekly
    month monthly
    night nightly overnight
    year yearly annual annually
    split partition
    email mail
    phone mobile
    user person people
    encrypt encryption
    index indices indexes
    column field
    endpoint route
    immutable readonly
"""
_PHRASES = {
    ("pull", "request"): "pr",
    ("pull", "requests"): "pr",
    ("merge", "request"): "pr",
    ("merge", "requests"): "pr",
    ("continuous", "integration"): "ci",
    ("end", "to", "end"): "e2e",
    ("hold", "out"): "split",
    ("held", "out"): "split",
    ("time", "zone"): "timezone",
    ("time", "out"): "timeout",
    ("times", "out"): "timeout",
    ("e", "mail"): "email",
    ("back", "off"): "backoff",
    ("backed", "up"): "backup",
    ("back", "up"): "backup",
    ("roll", "back"): "rollback",
    ("rolled", "back"): "rollback",
    ("sign", "off"): "approve",
    ("log", "in"): "login",
    ("sign", "in"): "login",
    ("at", "most"): "limit",
    ("up", "to"): "limit",
    ("no", "more", "than"): "limit",
    ("no", "longer", "than"): "limit",
    ("not", "exceed"): "limit",
    ("never", "exceed"): "limit",
    ("at", "least"): "minimum",
    ("no", "less", "than"): "minimum",
    ("no", "fewer", "than"): "minimum",
    ("rather", "than"): "not",
    ("instead", "of"): "not",
    ("no", "longer"): "not",
    ("has", "to"): "must",
    ("have", "to"): "must",
    ("turned", "off"): "disable",
    ("turn", "off"): "disable",
    ("turned", "on"): "enable",
    ("turn", "on"): "enable",
    ("prs",): "pr",
}
PHRASES = _PHRASES

# Choices of which a project makes one.
_CHOICES = """
    npm pnpm yarn bun
    pip poetry uv pipenv conda pdm
    postgres mysql mariadb sqlite mongodb dynamodb oracle cassandra
    redis memcached
    kafka rabbitmq sqs nats pulsar
    jest vitest mocha jasmine
    pytest unittest nose
    playwright cypress selenium puppeteer
    react vue angular svelte
    redux zustand mobx recoil jotai
    webpack vite rollup esbuild parcel
    django flask fastapi
    maven gradle bazel
    terraform pulumi cloudformation cdk
    aws gcp azure
    tab space
    rebase squash
    fp16 bf16 fp32 int8
    float integer decimal
    cent dollar
    cookie localstorage sessionstorage
    black ruff flake8 pylint
    eslint biome
    bcrypt argon2 scrypt md5 sha1 pbkdf2
    tcp udp
    jenkins circleci gitlab github buildkite
    uuid ulid serial bigint
"""
# These exclude each other too, but one project has several of them, each in its place.
_VALUES = """
    rest graphql grpc soap
    json yaml toml xml csv parquet protobuf avro
    camelcase snake_case pascalcase kebab
    utc local
    http https
    python java kotlin swift rust golang ruby javascript typescript
    linux windows macos
    android ios
    monday tuesday wednesday thursday friday saturday sunday
    millisecond second minute hour day week month year
    kb mb gb tb
    debug info warn
    red green blue yellow amber orange
"""
# On each line, the words before the slash are the opposite of those after it.
_OPPOSITES = """
    enable on / disable off
    before prior / after
    above over greater more higher / below under less fewer lower
    minimum / limit
    sync synchronous synchronously / async asynchronous asynchronously
    public / private internal
    internal / external
    contain / exclude omit
    ascending / descending
    first oldest earliest / last newest latest
    manual manually hand / automatic automatically automated
    mutable / immutable
    accept / reject refuse
    open / closed
    increase raise / decrease reduce
    single / double multiple
    uppercase upper / lowercase lower
    absolute / relative
    server backend / browser frontend
    inside within / outside
    soft / hard
    eager eagerly / lazy lazily
    static / dynamic
    optimistic / pessimistic
    true / false
    left / right
    top / bottom
    start / stop end
    shared / separate dedicated own
    store / delete
    add / delete
    show visible / hide hidden
    encrypt / plaintext unencrypted
    parallel concurrently / sequential sequentially serially
    named / default
    singular / plural
    pinned exact / range unpinned
    light / dark
    inclusive / exclusive
    stateless / stateful
    online / offline
    up / down
    lock / unlock
    horizontal / vertical
    mock / real
"""
# Words that rules on any subject have. They count for little.
_COMMON = """
    use make get set go run store new add need want work way thing like also just only one all every each
    any other same such via per through within out up than more most less well still even here always never
    code file project system user data value name time team app application service support provide ensure
    able ability follow based prefer default good best first case change create write contain live come take
    give put let because since so instead rather now ever via etc own everything anything something whenever
    while until once both either between
"""
NEGATIONS = frozenset("not no never cannot nor without avoid none nobody nothing neither stop dont".split())
# These rule out what stands before them, as in "X is banned".
BANS = frozenset(
    "banned forbidden prohibited disallowed deprecated discouraged unsupported forbid ban".split()
)
OBLIGING = frozenset("must shall always required require requires mandatory need needs".split())
ALLOWING = frozenset(
    "may can optional optionally allowed permitted fine ok okay acceptable might could".split()
)
NUMBER_WORDS = {
    word: str(number)
    for numbers in (
        enumerate("zero _ two three four five six seven eight nine ten eleven twelve".split()),
        zip(
            (15, 20, 30, 40, 50, 60, 90),
            "fifteen twenty thirty forty fifty sixty ninety".split(),
            strict=True,
        ),
        ((2, "twice"), (100, "hundred"), (1000, "thousand")),
    )
    for number, word in numbers
}


def _groups(text: str) -> list[list[str]]:
    return [stems_of(line.split()) for line in text.strip().splitlines()]


# One call for all the words is several times quicker than one for each line, and the stems are remembered.
stems_of(f"{_SYNONYMS} {_COMMON} {_CHOICES} {_VALUES} {_OPPOSITES}".replace("/", " ").split())
_SAME = {stem: group[0] for group in _groups(_SYNONYMS) for stem in group}
# The index is searched by stems, so a search needs all the stems of a meaning.
STEMS_OF_MEANING = {group[0]: group for group in _groups(_SYNONYMS)}


def meaning_of_stem(stem: str) -> str:
    return _SAME.get(stem, stem)


def meanings_of(words: list[str]) -> list[str]:
    """Return one key for each word, which its other forms and its synonyms share."""
    return [_SAME.get(stem, stem) for stem in stems_of(words)]


def _against(sides: list[tuple[list[str], list[str]]]) -> dict[str, frozenset[str]]:
    found: dict[str, set[str]] = {}
    for first, second in sides:
        for these, those in ((first, second), (second, first)):
            for meaning in meanings_of(these):
                found.setdefault(meaning, set()).update(set(meanings_of(those)) - {meaning})
    return {meaning: frozenset(others) for meaning, others in found.items()}


COMMON = frozenset(meanings_of(_COMMON.split()))
CHOICES = frozenset(meanings_of(_CHOICES.split()))
RIVALS = _against([(line.split(), line.split()) for line in (_CHOICES + _VALUES).splitlines() if line])
OPPOSITES = _against(
    [(line.split("/")[0].split(), line.split("/")[1].split()) for line in _OPPOSITES.strip().splitlines()]
)
