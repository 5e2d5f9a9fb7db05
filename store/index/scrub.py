"""Taking what agents asked out of the usage log, since any query may have quoted a purged text."""

from store.usage.log import UsageLog


def forget_requests(usage: UsageLog) -> None:
    with usage.transaction() as db:
        db.execute("UPDATE servings SET request = '{}'")
    with usage.transaction() as db:
        db.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE);")
