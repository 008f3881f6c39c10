"""Large corpora of real text, made from Debian's documentation and dictionary packages."""

import gzip
import json
import random
import re
import shutil
import subprocess

from benchmarks.analyses import CJK, CJK_LETTERS, STEMS, TRIGRAMS

_PARAGRAPH = r"\n\s*\n"
_DICTIONARIES = {"gcide": _PARAGRAPH, "foldoc": _PARAGRAPH, "wn": r"\n(?=\S)"}
_ROFF_PARAGRAPH = r"(?m)^\.(?:[HILPT]?P|S[HS]|sp)\b.*$|\n\s*\n"
_ROFF_MARKUP = r"""(?m)^[.']\\".*|^\.\w+|\\f(?:\(..|.)|\\\(..|\\"""
_FEWEST_CJK_LETTERS = 8


def unpacked(package, cache):
    """A package's usr/share. It is downloaded, not installed."""
    folder, partial = cache / "packages" / package, cache / "downloading"
    if not folder.exists():
        if not shutil.which("apt-get"):
            raise RuntimeError("the built-in corpora need Debian 12; give a folder in BEIR layout")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        folder.parent.mkdir(exist_ok=True)
        subprocess.run(["apt-get", "-qq", "download", package], cwd=partial, check=True)
        (archive,) = partial.iterdir()
        subprocess.run(["dpkg-deb", "--extract", archive, partial], check=True)
        archive.unlink()
        partial.rename(folder)
    return folder / "usr/share"


def _manuals(cache):
    pages = [
        *sorted(unpacked("linux-doc-6.1", cache).glob("doc/*/html/_sources/**/*.txt")),
        *sorted(unpacked("python3.11-doc", cache).glob("doc/*/html/_sources/**/*.txt")),
        *sorted(unpacked("perl-doc", cache).glob("perl/**/*.pod")),
    ]
    return list(map(_text, pages))


def _passages(cache):
    """Dictionary entries and the manuals' paragraphs, of four words or more."""
    wholes = [(page, _PARAGRAPH) for page in _manuals(cache)]
    wholes += [(_dictionary(name, "dict.dz", cache), cut) for name, cut in _DICTIONARIES.items()]
    split = (part.split() for text, cut in wholes for part in re.split(cut, text))
    return _shuffled(" ".join(words) for words in split if len(words) > 3)


def _headwords(cache):
    """The dictionaries' distinct headwords."""
    entries = "".join(_dictionary(name, "index", cache) for name in _DICTIONARIES).splitlines()
    return _shuffled(dict.fromkeys(entry.partition("\t")[0] for entry in entries))


def _cjk(cache):
    """The paragraphs of the Chinese and Japanese manual pages."""
    pages = [
        _text(page)
        for package in ("manpages-zh", "manpages-ja", "manpages-ja-dev")
        for page in sorted(unpacked(package, cache).glob("man/*/*/*.gz"))
        if not page.is_symlink()
    ]
    parts = (part for page in pages for part in re.split(_ROFF_PARAGRAPH, page))
    plain = (" ".join(re.sub(_ROFF_MARKUP, "", part).split()) for part in parts)
    letters = re.compile(f"[{CJK_LETTERS}]").findall
    return _shuffled(text for text in plain if len(letters(text)) >= _FEWEST_CJK_LETTERS)


#: Each one's texts, and how they are analysed.
BUILT_IN = {
    "passages": (_passages, STEMS),
    "manuals": (_manuals, STEMS),
    "headwords": (_headwords, TRIGRAMS),
    "cjk": (_cjk, CJK),
}


def built_in(name, cache):
    """Its folder, and its analysis."""
    (texts, analysis), folder = BUILT_IN[name], cache / name
    if not (folder / "corpus.jsonl").exists():
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "partial").open("w", encoding="utf-8") as file:
            for number, text in enumerate(texts(cache)):
                print(
                    json.dumps({"_id": f"d{number}", "text": text}, ensure_ascii=False), file=file
                )
        (folder / "partial").rename(folder / "corpus.jsonl")
    return folder, analysis


def _dictionary(name, ending, cache):
    return _text(unpacked(f"dict-{name}", cache) / f"dictd/{name}.{ending}")


def _text(path):
    data = path.read_bytes()
    return (gzip.decompress(data) if path.suffix in (".gz", ".dz") else data).decode(
        errors="replace"
    )


def _shuffled(texts):
    texts = list(texts)
    random.Random(0).shuffle(texts)
    return texts
