"""Opens a text in the person's own editor."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path

from store import InvalidInputError, UnavailableError
from store.base.text import file_text, unix_lines


def edit_text(text: str) -> str:
    command = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with tempfile.TemporaryDirectory(prefix="fava-tui-") as folder:
        file = Path(folder) / "record.md"
        file.write_bytes(f"{text}\n".encode())
        try:
            # The command is split, so that an editor such as `code --wait` works.
            subprocess.run([*shlex.split(command), str(file)], check=True)
            saved = file.read_bytes()
        except (OSError, ValueError, subprocess.CalledProcessError) as error:
            raise UnavailableError(
                f"The editor ({command}) did not finish, so nothing was changed.", "Check $VISUAL or $EDITOR."
            ) from error
    try:
        return unix_lines(file_text(saved, "what the editor saved")).strip()
    except InvalidInputError as error:
        with tempfile.NamedTemporaryFile(prefix="fava-tui-", suffix=".md", delete=False) as kept:
            kept.write(saved)
        raise InvalidInputError(
            error.message, f"Your edit is kept in {kept.name}. Have the editor save UTF-8.", code=error.code
        ) from error
