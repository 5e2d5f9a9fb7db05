"""Git's line-by-line merge, for files that are not records."""

import pygit2
from pygit2.enums import FileMode

from store.git.repository import Blob, Repository


def merged_lines(repository: Repository, base: Blob | None, first: Blob, second: Blob) -> bytes | None:
    """Return the merged file, or `None` if the changes overlap or the file is not UTF-8 text."""

    def entry(blob: Blob) -> pygit2.IndexEntry:
        return pygit2.IndexEntry("file", pygit2.Oid(hex=blob.id), FileMode.BLOB)

    if not (first.is_file and second.is_file and (base is None or base.is_file)):
        return None
    try:
        result = repository.raw.merge_file_from_index(
            entry(base) if base else None, entry(first), entry(second)
        )
    except (pygit2.GitError, ValueError):
        return None
    return result.contents.encode() if result and result.automergeable else None
