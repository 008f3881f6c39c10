"""configure."""

from engine.commands import output, settings
from engine.commands.inspecting import print_facts
from engine.commands.options import Db, Json, Schema, open_index


def configure(
    language: settings.Language = None,
    normalize: settings.NormalizeOption = None,
    stop_words: settings.StopWords = None,
    ngrams: settings.Ngrams = None,
    char_ngrams: settings.CharNgrams = None,
    split: settings.SplitOption = None,
    tf: settings.TfOption = None,
    idf: settings.IdfOption = None,
    as_json: Json = False,
    db: Db = None,
    schema: Schema = None,
) -> None:
    """Change the collection's settings, from the stored text. No file is read again.

    Example: termdex configure --language german --split passage
    """
    with open_index(db, schema) as index:
        index.configure(**settings.given(locals()))
        stats = index.stats()
    if as_json:
        output.print_json({"documents": stats.documents, "settings": stats.settings})
    else:
        print_facts({"documents": stats.documents, **stats.settings})
