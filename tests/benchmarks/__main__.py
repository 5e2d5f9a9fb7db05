"""`make bench`: prints the tables of docs/performance.md. Name parts to run only those.

`SHRINK=20` makes every store that much smaller, to try the benchmark itself.
"""

import asyncio
import compileall
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import traceback
from functools import cached_property
from pathlib import Path

from store import Store
from tests.benchmarks import hooks, incidents, meaning, screens, servers, stores, team
from tests.benchmarks.commands import TODAY, VERSIONS, first_build, in_turns, seconds_of
from tests.benchmarks.tables import shown, table
from tests.server.crowd import crowd
from tests.support import AGENT, OPERATOR, git

SHRINK = int(os.environ.get("SHRINK", "1"))
ROUNDS, RUNS = (3, 30) if SHRINK == 1 else (1, 3)
CALLS = ("recall", "get", "approve", "save")
PARTS = [
    *("calls", "release", "million", "app", "rivals", "hooks", "incidents"),
    *("team", "history", "packs", "signals", "batches", "disk"),
]


def megabytes(path):
    return int(subprocess.check_output(["du", "-sk", path]).split()[0]) / 1024


def compared(name, before, now):
    return [name, shown(before), shown(now), f"{before / now:.2f}x"]


class Built:
    """A generated store, with the index of each version built. The last version is today's."""

    def __init__(self, path, count, versions=(TODAY,), **shape):
        self.path, self.count, self.versions = path, count // SHRINK, versions
        self.ids = stores.of_records(path, self.count, **shape)
        os.sync()
        self.builds = [first_build(path, version) for version in versions]
        os.sync()

    @cached_property
    def calls(self):
        return servers.calls_in_turns(self.versions, self.path, self.ids, ROUNDS, RUNS)


class Bench:
    def __init__(self, folder):
        self.folder = folder

    @cached_property
    def small(self):
        return Built(self.folder / "10k", 10_000, VERSIONS)

    @cached_property
    def large(self):
        return Built(self.folder / "100k", 100_000, VERSIONS, every_pending=20)

    @cached_property
    def few(self):
        return Built(self.folder / "1k", 1000 * SHRINK, VERSIONS, every_pending=20)

    @cached_property
    def decisions(self):
        stores.of_decisions(path := self.folder / "decisions", 10_000 // SHRINK)
        return path

    def calls(self):
        rows = []
        for each in (self.small, self.large):
            before, now = each.calls
            rows += [compared(f"{name}, {each.count:,}", before[name], now[name]) for name in CALLS]
            rows.append(compared(f"start to first answer, {each.count:,}", before["start"], now["start"]))
            rows.append(compared(f"first index build, {each.count:,}", *(it[0] for it in each.builds)))
        # Today's own times are in the table by size.
        rows = [[name, before, ratio] for name, before, _, ratio in rows]
        table("Calls beside the first release", ["", "`2c523c9`", "Today is faster by"], rows)

    def release(self):
        path = self.small.path
        rows = [compared("ranked recall, with vectors", *meaning.ranked_recalls(path, ROUNDS, RUNS))]
        first = in_turns(lambda version: seconds_of("pending", "--repo", self.few.path, version=version), 1)
        rows.append(compared("`pending`, 50 drafts, for the first time", *first))
        for name, arguments in {
            "`search`": ["search", stores.Prose().words(2), "--repo", path],
            "`pack`": ["pack", "src/part1/file1.py", "--trail", "team/t0", "--repo", self.decisions],
            "`pending`, 50 drafts": ["pending", "--repo", self.few.path],
            "`pending`, 5,000 drafts": ["pending", "--repo", self.large.path],
        }.items():
            medians = in_turns(
                lambda version, given=arguments: seconds_of(*given, version=version), 3 * ROUNDS
            )
            rows.append(compared(name, *medians))
        rows.append(compared("32 HTTP clients: time for each round done", *in_turns(self._crowd, 1)))
        table("Commands and clients beside the first release", ["", "`2c523c9`", "Today", "Faster by"], rows)

    def _crowd(self, version):
        Store.bootstrap(path := Path(tempfile.mkdtemp(dir=self.folder), "crowd"))
        with Store.open(path) as store:
            spent = asyncio.run(crowd(store, 32, RUNS, version))
        return statistics.mean(spent) / 32

    def million(self):
        one_trail = Built(self.folder / "one-trail", 20_000, per_trail=20_000)
        sized = (self.small, self.large, Built(self.folder / "million", 1_000_000), one_trail)
        timed = (*CALLS, "ping", "bare commit", "start")
        rows = [[name, *(shown(each.calls[-1][name]) for each in sized)] for name in timed]
        rows.append(
            ["the server's peak memory", *(f"{each.calls[-1]['megabytes']:.0f} MB" for each in sized)]
        )
        rows.append(["first index build", *(shown(each.builds[-1][0]) for each in sized)])
        rows.append(["its peak memory", *(f"{each.builds[-1][1]:.0f} MB" for each in sized)])
        headings = [*(f"{each.count:,}" for each in sized[:-1]), f"{one_trail.count:,} in one trail"]
        table("By size", ["", *headings], rows)

    def app(self):
        rows, bare = [], []
        for built in (self.few, self.large):
            name, path = f"{built.count:,}", built.path
            in_turns(lambda version, path=path: seconds_of("pending", "--repo", path, version=version), 1)
            measure, spent = screens.start_and_moves(path), {tuple(each): [] for each in VERSIONS}
            for _ in range(ROUNDS):
                bare.append(screens.bare_first_frame())
                for version, times in spent.items():
                    times.append(measure(version))
            for at, step in enumerate(("first frame", "cursor move")):
                medians = (statistics.median(each[at] for each in times) for times in spent.values())
                rows.append(compared(f"{step}, {name}", *medians))
            timings = screens.filter_and_verdicts(path)
            rows += [[f"{step}, {name}", "", shown(each), ""] for step, each in timings.items()]
        rows.append(["a bare Textual app's first frame", "", shown(statistics.median(bare)), ""])
        table("The app", ["", "`2c523c9`", "Today", "Faster by"], rows)

    def rivals(self):
        ours, path = self.small.calls[-1], self.folder / "theirs"
        git(self.folder, "clone", self.small.path, path)
        subprocess.run(["jj", "git", "init", "--colocate"], cwd=path, check=True, capture_output=True)
        theirs = asyncio.run(servers.everyday_calls(servers.THEIRS, path, self.small.ids, 1))
        rows = [[name, shown(theirs[name][0]), f"{theirs[name][0] / ours[name]:,.0f}x"] for name in CALLS]
        table(
            "Against FAVA Trails", [f"{self.small.count:,} records", "FAVA Trails", "We are faster by"], rows
        )

    def packs(self):
        spent = asyncio.run(servers.packs(self.decisions, 2 * RUNS))
        rows = [[name, shown(seconds), f"{seconds / spent['ping']:.0f}"] for name, seconds in spent.items()]
        table("Packs", ["10,000 decisions", "Median", "Pings"], rows)

    def hooks(self):
        spent = hooks.hook_timings(self.decisions, self.folder / "project", 5 * ROUNDS)
        rows = [[name, shown(each), f"{each / spent[hooks.FLOOR]:.1f}x"] for name, each in spent.items()]
        table("Client hooks", ["10,000 decisions", "Whole process", "Against the floor"], rows)

    def batches(self):
        Store.bootstrap(path := self.folder / "batch")
        prose, rules, count = stores.Prose(seed=8), self.folder / "rules", 500 // SHRINK
        for part in range(2):
            (rules / f"part{part}").mkdir(parents=True)
            sections = (f"## {prose.words(4)}\n\n{prose.words(80)}\n\n" for _ in range(count))
            (rules / f"part{part}/AGENTS.md").write_text("".join(sections))
        spent = [
            seconds_of("import", "rules", rules, "--trail", "team/t0", "--yes", "--repo", path),
            seconds_of("approve", "--batch", "last", "--as", "lead", "--repo", path),
        ]
        with Store.open(path) as store:
            assert len(store.desk.current_in("team/t0")) == 2 * count
        table("Batches", ["Rules", "`import`", "`approve --batch`"], [[f"{2 * count:,}", *map(shown, spent)]])

    def signals(self):
        rows = [
            [name, shown(without), shown(with_them), f"{with_them / without:.2f}"]
            for name, (without, with_them) in screens.cost_of_signals(self.large.path, ROUNDS).items()
        ]
        table("What signals cost", ["100,000, of which 5,000 pending", "Without", "With", "Ratio"], rows)

    def history(self):
        stores.of_commits(path := self.folder / "commits", commits := 20_000 // SHRINK)
        steps = {
            "first index build": ["search", "absent"],
            "first `log`, which indexes history": ["log", "-n", "50"],
            "`log -n 50`": ["log", "-n", "50"],
            "`log --json`, all of it": ["log", "--json"],
            "`verify`": ["verify"],
            "`search --as-of`, halfway back": ["search", "absent", "--as-of", f"HEAD~{commits // 2}"],
        }
        rows = [[name, shown(seconds_of(*step, "--repo", path))] for name, step in steps.items()]
        table("History", ["Command", f"{commits:,} commits"], rows)
        rows, page = [], self.folder / "page.html"
        for command in ("audit", "export --format html"):
            spent = seconds_of(*command.split(), "--output", page, "--repo", path)
            rows.append([f"`{command}`", shown(spent), f"{megabytes(page):.1f} MB"])
            page.unlink()
        table("HTML pages", [f"{commits // 2:,} records", "Time", "Size"], rows)

    def incidents(self):
        # The app is killed after its timings, and any command then releases Git's lock.
        seconds_of("search", "absent", "--repo", self.large.path)
        roots = incidents.add_incidents(path := self.large.path, self.large.ids, (0, 100, 1000))
        seconds_of("search", "absent", "--repo", path)
        os.sync()
        saves, traces = incidents.saves(path, 2 * RUNS), incidents.traces(path, roots, 2 * ROUNDS + 1)
        rows = [
            [f"{count:,}", shown(first), shown(median), f"{median / saves[0][1] - 1:+.0%}"]
            for count, (first, median) in saves.items()
        ]
        table("Provenance", ["Records served before", "First save", "Median save", "Added"], rows)
        names = {each: f"`trace`, {each:,} descendants" for each in roots} | {"show": "`show`"}
        rows = [[names[name], shown(each), f"{each / traces['show']:.2f}x"] for name, each in traces.items()]
        table("Trace", ["100,000 records", "Whole command", "Against `show`"], rows)

    def team(self):
        times = team.measure(self.folder / "team", 10_000 // SHRINK, 6 * RUNS)
        plain = times.pop("recall, no policy")
        rows = [["recall, no policy", shown(plain), ""]]
        rows += [
            [name, shown(each), f"{each / plain - 1:+.0%}" if "recall" in name else ""]
            for name, each in times.items()
        ]
        table("Team policy", ["10,000 records", "Time", "Added"], rows)

    def disk(self):
        Store.bootstrap(path := self.folder / "growth")
        prose, count = stores.Prose(seed=7), 1000 // SHRINK
        with Store.open(path) as store:
            for number in range(count):
                saved = store.save(AGENT, f"team/t{number // 500}", prose.words(80))
                store.approve(OPERATOR, store.propose(AGENT, saved.record.id).id)
        sizes = [f"{megabytes(path / part):.0f} MB" for part in (".git/objects", ".git/fava-tui", "trails")]
        assert git(path, "status", "--porcelain") == git(path, "fsck", "--no-dangling") == ""
        table("Disk", ["Lifecycles", "Git objects", "Indexes", "Working files"], [[f"{count:,}", *sizes]])


def main(parts):
    """A part that fails does not cost the other figures."""
    folder, failed = Path(tempfile.mkdtemp(prefix="fava-tui-bench-")), []
    os.environ.update(HOME=str(folder), XDG_CONFIG_HOME=str(folder), XDG_STATE_HOME=str(folder))
    # As an installation does. Otherwise a Python that writes no bytecode would compile at every start.
    for package in ("store", "fava_tui"):
        compileall.compile_dir(Path(__file__).parents[2] / package, quiet=1)
    try:
        bench = Bench(folder)
        for part in parts:
            print(f"{time.strftime('%X')} Measuring {part}...", file=sys.stderr)
            try:
                getattr(bench, part)()
            except Exception:
                traceback.print_exc()
                failed.append(part)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    sys.exit(f"These parts failed: {', '.join(failed)}." if failed else 0)


if unknown := set(sys.argv[1:]) - set(PARTS):
    sys.exit(f"There is no part {unknown.pop()}. Choose from: {', '.join(PARTS)}.")
main(sys.argv[1:] or PARTS)
