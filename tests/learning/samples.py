"""Labelled documents for tests."""

import random

from engine import Document

TOPICS = {
    "food": ["baking", "flour", "ovens", "butter", "loaves", "yeast"],
    "sport": ["goals", "referee", "strikers", "league", "tackles", "keeper"],
    "tech": ["kernels", "compiler", "memory", "threads", "sockets", "caches"],
}
FILLER = ["the", "today", "about", "people", "again", "with", "some", "news"]


def labelled(count, seed=0, topics=tuple(TOPICS), noise=0.0):
    draw = random.Random(seed)
    documents = []
    for number in range(count):
        topic = topics[number % len(topics)]
        words = draw.choices(TOPICS[topic], k=3) + draw.choices(FILLER, k=5)
        label = draw.choice(topics) if draw.random() < noise else topic
        documents.append(Document(f"{seed}-{number:04}", " ".join(words), "", {"topic": label}))
    return documents
