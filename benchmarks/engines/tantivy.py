"""tantivy, which indexes on a thread for each core and stores the ids and the text."""

import tantivy
from tantivy import Filter, Occur, Query, TextAnalyzerBuilder, Tokenizer

from benchmarks.analyses import CJK, STEMS, TRIGRAMS
from benchmarks.engines import Engine, K


class Tantivy(Engine):
    name = "tantivy"
    indexed = "freq"  # positions would only slow it down
    _writer = None

    def build(self, documents):
        schema = tantivy.SchemaBuilder()
        schema.add_text_field("id", stored=True, tokenizer_name="raw", index_option="basic")
        schema.add_text_field("text", stored=True, tokenizer_name="own", index_option=self.indexed)
        self._use(tantivy.Index(schema.build(), path=str(self.folder)))
        writer = self.index.writer(heap_size=512_000_000)
        edge = " " if self.analysis == TRIGRAMS else ""
        for each in documents:
            writer.add_document(tantivy.Document(id=each.id, text=edge + each.content + edge))
        writer.commit()
        writer.wait_merging_threads()
        self._reload()

    def open(self):
        self._use(tantivy.Index.open(str(self.folder)))
        self._searcher = self.index.searcher()

    def search(self, query):
        if self.analysis == STEMS:
            return self._ids(self.index.parse_query(query, ["text"]), K)
        # Its parser would take the n-grams of a word for a phrase.
        terms = [self._term("text", term, "freq") for term in self.analysis.terms(query)]
        return self._ids(Query.boolean_query([(Occur.Should, term) for term in terms]), K)

    def similar(self, name):
        address = self._searcher.search(self._term("id", name, "basic"), 1, count=False).hits[0][1]
        query = Query.more_like_this_query(address, min_doc_frequency=1, min_term_frequency=1)
        return self._ids(query, K + 1)

    def add(self, name, text):
        self._writer = self._writer or self.index.writer(num_threads=1)
        self._writer.add_document(tantivy.Document(id=name, text=text))
        self._writer.commit()
        self._reload()

    def discard(self):
        if self._writer:
            self._writer.wait_merging_threads()
        super().discard()

    def _use(self, index):
        self.index, self._schema = index, index.schema
        index.config_reader("manual")
        index.register_tokenizer("own", _analyzer(self.analysis).build())

    def _reload(self):
        self.index.reload()
        self._searcher = self.index.searcher()

    def _term(self, field, term, indexed):
        return Query.term_query(self._schema, field, term, indexed)

    def _ids(self, query, count):
        hits = self._searcher.search(query, count, count=False).hits
        return [self._searcher.doc(address)["id"][0] for _, address in hits]


class TantivyWithPositions(Tantivy):
    indexed = "position"

    def starting_with(self, prefix):
        return self._ids(Query.regex_query(self._schema, "text", f"{prefix}.*"), K)


def _analyzer(analysis):
    if analysis == STEMS:
        words = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.lowercase())
        return words.filter(Filter.stemmer("english"))
    # For CJK this cuts Latin words into grams too, and still beats terms made in Python.
    grams = Tokenizer.ngram(1, 2) if analysis == CJK else Tokenizer.ngram(3, 3)
    return TextAnalyzerBuilder(grams).filter(Filter.lowercase())
