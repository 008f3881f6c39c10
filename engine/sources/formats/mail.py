"""Mail: a message with the text of its attachments, and mailboxes of messages."""

import email
import email.policy
import re
from collections.abc import Iterator
from contextlib import suppress
from email.message import Message
from email.utils import parsedate_to_datetime
from functools import partial
from typing import cast

from engine.documents import Document
from engine.sources import encodings, limits
from engine.sources.chunk import Chunk
from engine.sources.formats.html import add_page
from engine.sources.kinds import kind_of
from engine.sources.options import ReadOptions
from engine.sources.prose import Prose
from engine.sources.reading import read_source, reason_for
from engine.sources.source import Source

# With the time, so that a sentence that begins with the word starts no message.
_SEPARATOR = re.compile(rb"(?:\xef\xbb\xbf)?From \S* .*\d:\d\d|From \S*\s*$")
_ESCAPED = re.compile(rb"^>(>*From )", re.MULTILINE)
# Every header is plain text: the parsers of addresses are slow, and fail on much real mail.
_HEADERS = email.policy.default.header_factory
_UNSTRUCTURED = "x-unstructured"
# Programs declare these whatever the text is in.
_DECLARED_BY_DEFAULT = ("us-ascii", "utf-8")


def read_message(source: Source) -> Document:
    return _document(source.data(), source.path, source)


def read_mailbox(source: Source) -> Iterator[Chunk]:
    for number, (line, data) in enumerate(_messages(source), 1):
        try:
            yield Chunk([_document(data, f"{source.path}#{number}", source)], [line])
        except (ValueError, LookupError, RecursionError) as error:
            yield Chunk(failures=[(line, f"the message cannot be read: {error}")])


def _messages(source: Source) -> Iterator[tuple[int, bytes]]:
    """The standard library's mailbox needs a path, which a gzip stream has not."""
    start, message = 1, bytearray()
    lines = iter(partial(source.file.readline, limits.MAX_WHOLE_BYTES + 1), b"")
    for number, line in enumerate(lines, 1):
        if _SEPARATOR.match(line):
            if message.strip():
                yield start, _ESCAPED.sub(rb"\1", message)
            start, message = number, bytearray()
        else:
            message += line
            limits.require_small(len(message), "a message in it")
    if message.strip():
        yield start, _ESCAPED.sub(rb"\1", message)


def _document(data: bytes, document_id: str, source: Source) -> Document:
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip())
    prose, attachments = Prose(), []
    for part in _leaves(message):
        content = cast(bytes, part.get_payload(decode=True) or b"")
        name = _decoded(part.get_filename() or "")
        if name:
            attachments.append(name)
            prose.begin_section(f"attachment {name}")
        if part.get_content_type() == "text/html":
            add_page(prose, _text(content, part, source), None)
        elif part.get_content_maintype() in ("text", "multipart"):
            prose.add(_text(content, part, source).strip())
        elif name:
            _add_attachment(prose, name, content, source)
    raw = {name.lower(): value for name, value in message.raw_items()}
    headers = {n: _decoded(raw.get(n, "")) for n in ("subject", "from", "to", "cc", "date")}
    with suppress(ValueError, OverflowError):
        headers["date"] = parsedate_to_datetime(headers["date"]).isoformat()
    return prose.document(document_id, headers.pop("subject"), **headers, attachments=attachments)


def _leaves(message: Message) -> Iterator[Message]:
    if not message.is_multipart():
        yield message
        return
    parts = cast(list[Message], message.get_payload())
    if message.get_content_subtype() == "alternative":
        # The last form is the fullest, and the plain one may be no more than a pointer to it.
        forms = [
            p for p in parts if p.is_multipart() or p.get_content_subtype() in ("plain", "html")
        ]
        parts = forms[-1:] or parts
    for part in parts:
        yield from _leaves(part)


def _text(content: bytes, part: Message, source: Source) -> str:
    options, declared = source.options, part.get_content_charset()
    if declared and declared not in _DECLARED_BY_DEFAULT and encodings.is_known(declared):
        options = ReadOptions(encoding=declared)
    body = Source.of(source.path, content, options)
    text = body.text()
    source.notes += body.notes
    return text


def _add_attachment(prose: Prose, name: str, content: bytes, source: Source) -> None:
    kind = kind_of(name)
    if kind is None or kind.reader.startswith("mail."):
        return
    try:
        for chunk in read_source(Source.of(name, content, ReadOptions(whole_files=True)), kind):
            prose.add(chunk.documents[0].content)
    except Exception as error:  # as for any file, but the message itself is still of use
        reason = reason_for(error, kind.name)
        source.notes.append(f"the attachment {name!r} is left out: {reason}")


def _decoded(header: str) -> str:
    return " ".join(_HEADERS(_UNSTRUCTURED, " ".join(header.split())).split())
