"""Which records have which globs, so that a request tries only the globs that could match it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from store.base import globs
from store.index.pack_candidates import Scopes


class ScopeTable:
    def __init__(self, scopes: Scopes) -> None:
        self.repo_wide: list[str] = []
        self.ids_by_glob: dict[str, list[str]] = defaultdict(list)
        self._globs_by_start: dict[str, list[str]] = defaultdict(list)
        for record_id, files in scopes.each():
            if not files:
                self.repo_wide.append(record_id)
            for glob in files:
                self.ids_by_glob[glob].append(record_id)
        for glob in self.ids_by_glob:
            self._globs_by_start[globs.literal_start(glob)].append(glob)

    def globs_near(self, paths: Sequence[str]) -> list[str]:
        """Return the globs whose literal start begins one of the paths, or lies in one of the folders."""
        starts = {path[:end] for path in paths for end in range(len(path) + 1)}
        if folders := tuple(filter(globs.is_folder, paths)):
            starts.update(start for start in self._globs_by_start if start.startswith(folders))
        return [glob for start in starts for glob in self._globs_by_start.get(start, ())]


@lru_cache(maxsize=16)
def table_of(scopes: Scopes) -> ScopeTable:
    """Return a cached table, since most changes to the store leave a trail's globs as they were."""
    return ScopeTable(scopes)
