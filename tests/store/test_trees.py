from hypothesis import given, settings, strategies as st

from store.git import trees

# Few letters, with those that mark an entry's parts, so that ids look like entries and ends run alike.
ids = st.lists(st.sampled_from(b"4 \0a"), min_size=20, max_size=20).map(bytes) | st.just(b"\0" * 20)
modes = st.sampled_from([b"100644", b"40000"])
folders = st.dictionaries(st.text("4 ab", min_size=1, max_size=3).map(str.encode), st.tuples(modes, ids))


def raw(folder):
    return b"".join(mode + b" " + name + b"\0" + raw_id for name, (mode, raw_id) in sorted(folder.items()))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(folders, folders, folders)
def test_skipping_what_is_the_same_finds_what_reading_it_all_finds(shared, only_old, only_new):
    old, new = raw(shared | only_old), raw(shared | only_new)
    before, after = set(trees.entries(old)), set(trees.entries(new))
    assert trees.differing(old, new) == (before - after, after - before)
