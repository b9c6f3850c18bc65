"""What Lean has said before, filed under what it was said of."""

from .connection import Part
from .tables import CACHE, FILED_VERDICT, Cached, Named


class CacheStore(Part):
    def recall(self, slot: str, key: str) -> str | None:
        found = self._db.one(CACHE, CACHE.c.slot == slot, CACHE.c.key == key)
        return found.value if found else None

    def remember(self, slot: str, key: str, value: str) -> None:
        self._db.put(CACHE, [Cached(slot, key, value)])

    def verdicts(self, fingerprints: list[str]) -> dict[str, str]:
        found: dict[str, str] = {}
        for start in range(0, len(fingerprints), 5000):
            some = FILED_VERDICT.c.name.in_(fingerprints[start : start + 5000])
            found |= {row.name: row.value for row in self._db.rows(FILED_VERDICT, some)}
        return found

    def file_verdicts(self, verdicts: dict[str, str]) -> None:
        self._db.put(FILED_VERDICT, (Named(key, value) for key, value in verdicts.items()))

    def clear(self) -> None:
        self._db.remove(CACHE)
        self._db.remove(FILED_VERDICT)
