from .attribution.chain import Event as Event, EventChain as EventChain, EventKind as EventKind
from .attribution.check import Breach as Breach, Checked as Checked, check_change as check_change
from .attribution.commit_hook import CommitHook as CommitHook, lacks_commit_hook as lacks_commit_hook
from .attribution.figures import (
    DEFAULT_DAYS as DEFAULT_DAYS,
    DEFAULT_GRACE_MINUTES as DEFAULT_GRACE_MINUTES,
    LIMITS as LIMITS,
    AttributionReport as AttributionReport,
    DecisionRow as DecisionRow,
    Episode as Episode,
    Rate as Rate,
)
from .attribution.scan import Scanned as Scanned
from .attribution.service import Attribution as Attribution, SetUp as SetUp
from .attribution.spans import Uncommitted as Uncommitted
from .audit.differences import stretches as stretches
from .audit.findings import Finding as Finding
from .audit.history import Difference as Difference, EarlierText as EarlierText
from .audit.lineage import Lineage as Lineage, Node as Node
from .audit.past import Basis as Basis, Past as Past, find_past as find_past
from .audit.verdict_kinds import VerdictKind as VerdictKind, is_verdict as is_verdict
from .base.actors import SETUP_CHECK as SETUP_CHECK
from .base.agent_shell import agent_of_this_shell as agent_of_this_shell
from .base.pacing import paced as paced
from .base.progress import tracked as tracked
from .delivery.edits import FileEdit as FileEdit
from .delivery.places import HookClient as HookClient
from .delivery.service import Delivery as Delivery
from .exchange.items import Remark as Remark
from .exchange.own_format import record_json as record_json
from .exchange.service import Exchange as Exchange
from .exchange.terms import (
    IMPORTED_BEFORE as IMPORTED_BEFORE,
    Format as Format,
    ImportPlan as ImportPlan,
    ImportReport as ImportReport,
    SourceKind as SourceKind,
)
from .federation.conflicts import (
    ACCEPT as ACCEPT,
    RESTORE as RESTORE,
    Conflict as Conflict,
    Conflicts as Conflicts,
    Disagreement as Disagreement,
    Side as Side,
)
from .federation.remote_health import RemoteHealth as RemoteHealth
from .federation.sync import Standing as Standing, Sync as Sync, Synced as Synced
from .git.signing import Signature as Signature
from .health.doctor import Diagnosis as Diagnosis
from .health.findings import (
    FEWEST_FOR_A_SCORE as FEWEST_FOR_A_SCORE,
    CheckResult as CheckResult,
    Lint as Lint,
    LintFinding as LintFinding,
)
from .health.service import Health as Health
from .health.to_do import Need as Need, ToDo as ToDo
from .hooks.catalog import PROTOCOLS as PROTOCOLS
from .hooks.pipeline import Hooks as Hooks
from .incidents.holding import Quarantine as Quarantine
from .incidents.identities import Identity as Identity
from .incidents.service import Incidents as Incidents, Unsettled as Unsettled
from .incidents.spread import (
    Branching as Branching,
    ExposedCommit as ExposedCommit,
    ExposedSession as ExposedSession,
    Gap as Gap,
    Reached as Reached,
    Spread as Spread,
    Trace as Trace,
)
from .index.descent import Hop as Hop, Strength as Strength
from .index.lookup import LAST as LAST
from .index.team.judge import Tally as Tally
from .memory import Memory as Memory
from .news.items import NewsItem as NewsItem, NewsKind as NewsKind
from .news.service import News as News
from .records.binding import (
    CHECK_STATUS_TAG as CHECK_STATUS_TAG,
    ON_REQUEST_TAG as ON_REQUEST_TAG,
    Kind as Kind,
)
from .records.entries import stored as stored
from .records.excerpt import DamagedFile as DamagedFile, Excerpt as Excerpt, TrailSummary as TrailSummary
from .records.holds import hold_of as hold_of
from .records.operation import Action as Action, Change as Change, Operation as Operation, Source as Source
from .records.record import (
    HELD_FOR as HELD_FOR,
    HUMAN as HUMAN,
    MODEL as MODEL,
    RECORD_STATUSES as RECORD_STATUSES,
    REPLACES as REPLACES,
    REVISES as REVISES,
    Link as Link,
    RelationshipType as RelationshipType,
    Review as Review,
    SourceType as SourceType,
    Status as Status,
    Verdict as Verdict,
    short_id as short_id,
)
from .records.reviews import asks_for_changes as asks_for_changes
from .review.checks import AutomaticChecks as AutomaticChecks
from .review.choices import QueueChoices as QueueChoices, Sleeping as Sleeping
from .review.judging import Judging as Judging
from .review.proposals import Proposal as Proposal, Proposals as Proposals
from .review.queue import (
    MOST_READ_SHOWN as MOST_READ_SHOWN,
    Case as Case,
    QueueRow as QueueRow,
    SearchResults as SearchResults,
)
from .review.reasons import DEFAULT_REASONS as DEFAULT_REASONS, StockReason as StockReason
from .review.setup import ReviewerChoice as ReviewerChoice
from .review.track_record import TrackRecord as TrackRecord
from .review.waiting import Waiting as Waiting
from .rule_files.plan import RuleFilePlan as RuleFilePlan
from .rule_files.service import (
    ProjectRules as ProjectRules,
    RuleFiles as RuleFiles,
    rule_file_removal as rule_file_removal,
)
from .rules.forbid import waiver_comment as waiver_comment
from .rules.team_policy import TeamPolicy as TeamPolicy
from .rules.transitions import REPEALABLE as REPEALABLE, Step as Step, why_not as why_not
from .rules.visibility import Mode as Mode
from .serving.finding import DEFAULT_LIMIT as DEFAULT_LIMIT, LARGEST_LIMIT as LARGEST_LIMIT
from .serving.hints import Hints as Hints
from .serving.pack import DEFAULT_BUDGET as DEFAULT_BUDGET, Pack as Pack, tokens_as_json as tokens_as_json
from .serving.pipeline import ReadPipeline as ReadPipeline
from .serving.recall import SUPERSEDED as SUPERSEDED
from .serving.unasked import Unasked as Unasked
from .settings.identity import agent_name as agent_name, remember_this_user as remember_this_user
from .settings.joining import (
    StorePlan as StorePlan,
    StoreStep as StoreStep,
    carry_out as carry_out,
    plan_store as plan_store,
)
from .settings.keys import Policy as Policy
from .settings.machine import settings_file as settings_file
from .settings.project_file import trail_in_file as trail_in_file, would_change as would_change
from .settings.projects import (
    BLOCK_END as BLOCK_END,
    BLOCK_START as BLOCK_START,
    ENV_FILE as ENV_FILE,
    PROJECT_FILE as PROJECT_FILE,
    SCOPE_VARIABLE as SCOPE_VARIABLE,
    Project as Project,
    ProjectPath as ProjectPath,
    Scope as Scope,
    find_project as find_project,
    find_scope as find_scope,
    folder_for as folder_for,
    place_of as place_of,
    places_of as places_of,
    projects_in as projects_in,
    repository_top as repository_top,
    trail_named_after as trail_named_after,
    write_scope as write_scope,
)
from .settings.store_choice import (
    Workplace as Workplace,
    choose_store as choose_store,
    project_remote as project_remote,
    resolve as resolve,
)
from .settings.team_file import policy_mapping as policy_mapping
from .settings.tokens import TokenHolder as TokenHolder, Tokens as Tokens
from .settings.values import MachineSettings as MachineSettings
from .signals.checkouts import EvidenceCheck as EvidenceCheck, GlobMatch as GlobMatch
from .signals.kinds import (
    Likeness as Likeness,
    Neighbour as Neighbour,
    Relation as Relation,
    Severity as Severity,
    Signal as Signal,
    SignalKind as SignalKind,
    Span as Span,
    worst as worst,
)
from .team.edits import (
    policy_in_words as policy_in_words,
    with_agent as with_agent,
    with_person as with_person,
    with_reviewer as with_reviewer,
    with_rule as with_rule,
    without_entry as without_entry,
)
from .team.service import PolicyChange as PolicyChange, Team as Team
from .tending.configuring import TrailPolicy as TrailPolicy
from .tending.renaming import RenamePlan as RenamePlan
from .tending.restating import KEEP as KEEP, FieldChanges as FieldChanges
from .tending.service import Tending as Tending
from .tending.use import ListOrder as ListOrder
from .tending.visits import SOON as SOON, Happened as Happened, Recap as Recap
from .usage.hook_failures import HookFailures as HookFailures, recent_hook_failures as recent_hook_failures
from .usage.servers import RunningServers as RunningServers
from .usage.sessions import Access as Access, Miss as Miss
from .writing.authoring import Saved as Saved
from .writing.notes import NoteFields as NoteFields, Promotion as Promotion
from .writing.pipeline import WritePipeline as WritePipeline
from .writing.tidy import Tidy as Tidy
from .writing.token_log import LoggedTokens as LoggedTokens
from .writing.undo import UndoableHistory as UndoableHistory
from .writing.violations import Outcome as Outcome
