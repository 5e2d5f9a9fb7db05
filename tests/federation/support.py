from store.federation.merge import merged_files
from store.git.commits import Authorship, build_commit
from tests.support import OPERATOR, assert_clean, git


def converge(*stores):
    for each in (*stores, *stores):
        each.sync.push(OPERATOR)
    assert len({each.tip for each in stores}) == 1
    for each in stores:
        assert_clean(each.path)


def assert_either_order_agrees(one, other):
    git(one.path, "fetch", other.path, "HEAD")
    engine, trees = one._engine, set()
    for ours, theirs in ((one.tip, other.tip), (other.tip, one.tip)):
        files = merged_files(engine.loader, ours, theirs, engine.report)
        commit = build_commit(engine.repository, ours, files, Authorship("test", engine.clock(), "Trial"))
        trees.add(git(one.path, "rev-parse", f"{commit}^{{tree}}"))
    assert len(trees) == 1


def merge_with_git(store, revision, *options):
    """A person's own merge, who takes whatever the working tree holds where Git stops."""
    git(store.path, "merge", "--no-edit", *options, revision, check=False)
    if (store.path / ".git/MERGE_HEAD").exists():
        git(store.path, "add", "--all")
        git(store.path, "commit", "--no-edit")
