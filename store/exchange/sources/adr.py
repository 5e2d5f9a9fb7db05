"""Folders of Architecture Decision Records, in the styles of Nygard and of MADR."""

import re
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from store.errors import StoreError
from store.exchange.items import Parsed, SourceItem
from store.exchange.sources import adr_links, adr_wording, documents, folders
from store.exchange.sources.adr_links import MARKDOWN, key_of, number_of
from store.exchange.sources.adr_text import Outline
from store.records.binding import Binding, Kind
from store.records.record import SourceType
from store.rules.intake import Details

_FOLDER = re.compile(r"adrs?|(?:architecture[-_ ])?decisions?(?:[-_ ](?:records|log))?", re.IGNORECASE)
_INDEX = re.compile(r"[\d_-]*(?:adr[-_]?)?(?:readme|index|toc|contents|summary)", re.IGNORECASE)
_TEMPLATE = re.compile(
    r"(?:[\dnx_. -]|m?adr|decision|record)*template(?:[-_ ](?:bare|minimal|short|long|full|m?adr))*",
    re.IGNORECASE,
)
_CHOICES = re.compile(r"\W{0,9}(?:proposed|draft|accepted) ?[|/] ?\w+ ?[|/]", re.IGNORECASE)
_OTHER_MARKUP = (".adoc", ".asciidoc", ".rst", ".txt")


def find(folder: Path) -> list[Path]:
    """Return the folders that adr-tools' `.adr-dir`, or their own name, marks as holding decisions."""
    if (pointer := folder / ".adr-dir").is_file():
        written = documents.text_of(folders.contents(pointer, documents.DOCUMENT, folder), pointer.name)
        named = folder / written.strip()[:200]
        if named.is_dir() and named.resolve().is_relative_to(folder.resolve()):
            return [named]
    files = (file for file in folders.files_under(folder) if file.suffix.lower() in MARKDOWN)
    # A record may have a folder to itself, with its diagrams.
    holders = dict.fromkeys(each for file in files for each in file.parents[:2])
    found = [each for each in holders if _FOLDER.fullmatch(each.name) and each.is_relative_to(folder)]
    return [each for each in found if not set(each.parents) & set(found)]


def read(path: Path) -> Parsed:
    """Read one record, a folder of them, or a project that has such folders."""
    root, files = folders.root_of(path), {}
    if not path.is_dir():
        return parse({folders.name_of(path, root): folders.contents(path, documents.DOCUMENT)})
    reading = Parsed(root=root)
    holds_some = any(number_of(file.name) is not None for file in path.glob("*.[mM][dD]"))
    for folder in [path] if holds_some and path != root else find(path) or [path]:
        for file in folders.files_under(folder):
            name = folders.name_of(file, root)
            try:
                if file.suffix.lower() in MARKDOWN:
                    files[name] = folders.contents(file, documents.DOCUMENT, inside=root)
                elif file.suffix.lower() in _OTHER_MARKUP:
                    reading.skip(name, "not Markdown")
            except StoreError as error:
                reading.skip(name, error.message)
    reading.extend(parse(files))
    return reading


def parse(files: Mapping[str, bytes]) -> Parsed:
    """Parse the records in `files`, which maps each path to its contents."""
    reading, outlines, contents = Parsed(), {}, {}
    for name, data in files.items():
        try:
            document = documents.read(data, name, reading)
        except StoreError as error:
            reading.skip(name, error.message)
            continue
        outline = Outline(document)
        if cause := _why_no_decision(name, document, outline.status):
            reading.skip(name, cause)
        else:
            outlines[name], contents[name] = outline, _content(name, document, outline)
    replaces, links = adr_links.relations(outlines, reading)
    for name, outline in outlines.items():
        details = Details(
            source_type=SourceType.DECISION,
            confidence=1.0,
            tags=["adr"],
            binding=Binding(kind=Kind.DECISION),
            relationships=[(kind, key_of(other)) for other, kind in links[name].items()],
        )
        reading.items.append(
            SourceItem(
                key=key_of(name),
                source=name,
                content=contents[name],
                details=details,
                created_at=outline.date,
                fate=adr_wording.fate(outline.status),
                replaces=tuple(map(key_of, replaces[name])),
            )
        )
    return reading


def _why_no_decision(name: str, document: documents.Document, status: str) -> str | None:
    stem = PurePosixPath(name).stem
    has_own_folder = status and number_of(key_of(name)) is not None and stem.lower() in ("readme", "index")
    if _INDEX.fullmatch(stem) and not has_own_folder:
        return "an index"
    if _TEMPLATE.fullmatch(stem) or _CHOICES.match(status):
        return "a template"
    if not document.body.strip():
        return "it is empty"
    if not status and number_of(stem) is None:
        return "it has neither a status nor a number"
    return None


def _content(name: str, document: documents.Document, outline: Outline) -> str:
    """Return the text with its status and title, which would otherwise be lost with the frontmatter."""
    body = document.body.strip()
    status, title = (" ".join(document.front.get(key, "").split()) for key in ("status", "title"))
    if status:
        body = f"{body}\n\nStatus: {status}"
    if not outline.heading:
        body = f"# {title or re.sub('[-_]', ' ', PurePosixPath(name).stem)}\n\n{body}"
    return body
