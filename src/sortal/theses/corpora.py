"""Reuters-21578 and 20 Newsgroups, read as they are published: the archive, or the folder that it unpacks to."""

import html
import re
import tarfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from sortal import limits
from sortal.errors import InputError, LimitError
from sortal.files import StrPath

REUTERS, NEWSGROUPS = "Reuters-21578", "20 Newsgroups"

_REUTERS_FILE = re.compile(r"(?:^|/)reut2-\d+\.sgm$", re.IGNORECASE)
_NEWSGROUPS_FILE = re.compile(r"(?:^|/)20news-bydate-(train|test)/([^/.][^/]*)/\d+$")


@dataclass(frozen=True)
class Document:
    text: str
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Corpus:
    name: str
    train: list[Document]
    test: list[Document]

    def categories(self) -> list[str]:
        """The categories of the training documents, largest first."""
        sizes = Counter(label for document in self.train for label in document.labels)
        return sorted(sizes, key=lambda label: (-sizes[label], label))

    def only(self, categories: Iterable[str]) -> "Corpus":
        """The documents that have any of `categories`, without their other labels."""
        wanted, known = set(categories), self.categories()
        if missing := sorted(wanted.difference(known)):
            raise InputError(
                f"{self.name} has no training text in {missing[0]!r}. Its largest categories: {', '.join(known[:20])}."
            )

        def narrowed(documents: list[Document]) -> list[Document]:
            pairs = ((each.text, tuple(label for label in each.labels if label in wanted)) for each in documents)
            return [Document(text, labels) for text, labels in pairs if labels]

        return Corpus(self.name, narrowed(self.train), narrowed(self.test))


def listed_by_label(documents: list[Document], categories: Iterable[str]) -> tuple[list[int], list[str]]:
    """A row for each label that is among `categories`: the document's place, and the label."""
    wanted = set(categories)
    pairs = [(row, label) for row, document in enumerate(documents) for label in document.labels if label in wanted]
    return [row for row, _ in pairs], [label for _, label in pairs]


def read_published(path: StrPath) -> Corpus | None:
    """The corpus in an archive or folder; None for a folder that holds neither, or a file that is no archive.

    Reuters comes in its ModApte split, as title and body; 20 Newsgroups split by date, as subject and body.
    """
    path = Path(path)
    is_archive = path.name.lower().endswith((".tar", ".tar.gz", ".tgz"))
    if not (is_archive or path.is_dir()):
        return None
    name, splits = "", {"train": list[Document](), "test": list[Document]()}
    for file, content in sorted(_archived_files(path) if is_archive else _unpacked_files(path)):
        # Both corpora predate UTF-8, and have a few stray bytes.
        text = content.decode("latin-1").replace("\r\n", "\n")
        if post := _NEWSGROUPS_FILE.search(file):
            name = NEWSGROUPS
            splits[post[1]].append(Document(_subject_and_body(text), (post[2],)))
        else:
            name = REUTERS
            for split, story in _modapte_stories(text):
                splits[split].append(story)
    if not name and is_archive:
        raise InputError(f"{path} holds neither reut2-*.sgm files nor 20news-bydate folders. Unpack other data first.")
    if name and not all(splits.values()):
        raise InputError(f"{path} lacks the training or the test part of {name}. Give the whole corpus.")
    return Corpus(name, **splits) if name else None


def _is_corpus_file(name: str) -> bool:
    return bool(_REUTERS_FILE.search(name) or _NEWSGROUPS_FILE.search(name))


def _unpacked_files(folder: Path) -> Iterator[tuple[str, bytes]]:
    for file in folder.resolve().rglob("*"):
        if _is_corpus_file(file.as_posix()):
            yield file.as_posix(), file.read_bytes()


def _archived_files(path: Path) -> Iterator[tuple[str, bytes]]:
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                if member.offset_data + member.size > limits.DECOMPRESSED_BYTES:
                    raise LimitError(f"{path} unpacks to over {limits.DECOMPRESSED_BYTES:,} bytes, which is the limit.")
                if member.isfile() and _is_corpus_file(member.name) and (stream := archive.extractfile(member)):
                    yield member.name, stream.read()
    except (tarfile.TarError, EOFError, zlib.error) as error:
        raise InputError(f"{path} is cut short, or is no tar archive. Download it again.") from error


def _subject_and_body(post: str) -> str:
    header, _, body = post.partition("\n\n")
    subject = re.search(r"^Subject:[ \t]*(.*(?:\n[ \t].*)*)", header, re.MULTILINE)
    return f"{subject[1] if subject else ''}\n\n{body}".strip()


def _element(name: str, markup: str) -> str:
    """The content of the first element so named. A "<" in a story's text is always escaped."""
    return markup.partition(f"<{name}")[2].partition(">")[2].partition(f"</{name}>")[0]


def _modapte_stories(markup: str) -> Iterator[tuple[str, Document]]:
    for story in markup.split("<REUTERS")[1:]:
        attributes, _, story = story.partition(">")
        split = re.search(r'LEWISSPLIT="(TRAIN|TEST)"', attributes)
        if split and 'TOPICS="YES"' in attributes:
            # A story of the type UNPROC has no title or body marked.
            text = f"{_element('TITLE', story)}\n\n{_element('BODY', story)}".strip() or _element("TEXT", story)
            topics = dict.fromkeys(re.findall(r"<D>([^<]*)</D>", _element("TOPICS", story)))
            yield split[1].lower(), Document(html.unescape(text).strip(), tuple(topics))
