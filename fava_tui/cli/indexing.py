"""The command that brings the search indexes up to date."""

import typer

from fava_tui.cli import output
from fava_tui.cli.options import Repo, opened
from store.api import settings_file
from store.base.text import counted

commands = typer.Typer()


@commands.command()
def reindex(repo: Repo = None) -> None:
    """Index new records, and make the missing vectors for search by meaning."""
    with opened(repo) as store:
        store.review.queue_length()
        if not store.semantic.enabled:
            output.say("The word index is up to date.")
            output.remark(f"To search by meaning too, put `embedding: local` in {settings_file()}.")
            return
        output.remark(f"Embedding: {store.semantic.describe()}.")
        made = store.semantic.reindex()
    output.say(f"Made {counted(made, 'vector')}." if made else "Every record already has its vector.")
