"""Okapi BM25 over an inverted index, so a query costs only as much as its own words."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

SATURATION = 1.5
LENGTH_WEIGHT = 0.75


def words(text: str) -> list[str]:
    """Words, with Chinese and Japanese split by character for want of spaces."""
    return re.findall(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+", text.casefold())


class BM25:
    """A keyword index that ranks a fixed list of documents against a query."""

    def __init__(self, documents: Iterable[str]) -> None:
        counts = [Counter(words(document)) for document in documents]
        mean_length = sum(count.total() for count in counts) / max(len(counts), 1) or 1
        self._size = len(counts)
        self._postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for index, count in enumerate(counts):
            norm = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * count.total() / mean_length)
            for word, times in count.items():
                self._postings[word].append((index, times / (times + norm)))

    def top(self, query: str, count: int) -> list[int]:
        """Positions of the best documents. One that shares no word is never returned."""
        scores: dict[int, float] = defaultdict(float)
        for word in dict.fromkeys(words(query)):
            postings = self._postings.get(word, ())
            rarity = math.log(1 + (self._size - len(postings) + 0.5) / (len(postings) + 0.5))
            for index, weight in postings:
                scores[index] += rarity * weight
        return heapq.nlargest(count, scores, key=scores.__getitem__)
