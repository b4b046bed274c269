"""Union-find. networkx has one, but takes longer to import than most runs spend here."""

from collections.abc import Hashable, Iterator
from typing import Generic, TypeVar

T = TypeVar("T", bound=Hashable)


class DisjointSets(Generic[T]):
    """Items in sets that can be merged. An item that was never joined is a set of its own."""

    def __init__(self) -> None:
        self._parent: dict[T, T] = {}

    def __iter__(self) -> Iterator[T]:
        """The items that another item stands for."""
        return iter(list(self._parent))

    def find(self, item: T) -> T:
        parent = self._parent
        while item in parent:
            parent[item] = parent.get(parent[item], parent[item])
            item = parent[item]
        return item

    def join(self, one: T, other: T) -> None:
        if one == other:
            return
        one, other = self.find(one), self.find(other)
        if one != other:
            self._parent[other] = one
