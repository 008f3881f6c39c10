"""EPUB: the pages of a book, in reading order."""

import posixpath
from urllib.parse import unquote
from xml.etree import ElementTree

from engine.documents import Document
from engine.errors import InputError
from engine.sources.formats.html import add_page
from engine.sources.prose import Prose
from engine.sources.source import NothingToIndexError, Source

_ENCRYPTION = "META-INF/encryption.xml"


def read(source: Source) -> Document:
    archive = source.archive()

    def parsed(name: str) -> ElementTree.Element:
        return ElementTree.fromstring(archive.read(name))

    listing = parsed("META-INF/container.xml").findall(".//{*}rootfile")[0].attrib["full-path"]
    package = parsed(listing)
    addresses = {item.get("id"): item.attrib["href"] for item in package.iterfind(".//{*}item")}
    locked = set()
    if _ENCRYPTION in archive.namelist():
        ciphers = parsed(_ENCRYPTION).iterfind(".//{*}CipherReference")
        locked = {unquote(cipher.get("URI", "")) for cipher in ciphers}
    prose = Prose()
    for reference in package.iterfind(".//{*}itemref"):
        address = unquote(addresses[reference.get("idref")])
        name = posixpath.normpath(posixpath.join(posixpath.dirname(listing), address))
        if name in locked:
            raise InputError("its pages are encrypted")
        prose.begin_section(address)
        add_page(prose, Source.of(name, archive.read(name), source.options).text(), address)
    if not prose:
        raise NothingToIndexError("it has no text")
    title, author = (package.findtext(f".//{{*}}{name}", "") for name in ("title", "creator"))
    return prose.document(source.path, title, author=author)
