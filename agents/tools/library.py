"""The tools that read the project and its libraries."""

import re

from pydantic import Field

from ...core.errors import Refused
from ...core.text import clip
from ...lean.checker.requests import PrintSignatures
from ...lean.proving.candidates import CandidateChecker
from ...lean.runtime.program import Failure, Undecided
from ..link import Link
from ..loop import Arguments, Tool
from ..protocol import FindInLibrary, FindNearest


class Lookup(Arguments):
    """Shows declarations by exact name, with their definitions, fields and instances."""

    names: list[str] = Field(min_length=1, max_length=30)


class Search(Arguments):
    """Searches the project and its libraries, imported or not. A query is a part of a name (`length_map`),
    plain language, or Loogle's syntax (`List.length (List.map _ _)`, `Nat.gcd, "comm"`, `⊢ _ ∣ _ → _ ∣ _`)."""

    query: str
    limit: int = Field(10, ge=1, le=30)


def is_library_name(word: str) -> bool:
    """Whether it looks like a theorem's name, and not like a hypothesis or a term."""
    return bool(re.fullmatch(r"(?:[A-Z]\w*\.)+[\w']+|(?!h\w?_)[a-z][a-zA-Z]+(?:_[\w']+)+", word))


def missing_name(name: str, nearest: list[str]) -> str:
    return f"`{name}` is not available" + (
        f"; there is {', '.join(f'`{each}`' for each in nearest)}." if nearest else "."
    )


class LibraryTools:
    def __init__(self, link: Link, checker: CandidateChecker) -> None:
        self.link, self.checker = link, checker
        self._resembled: dict[str, list[tuple[str, str]]] = {}

    def tools(self) -> list[Tool]:
        return [Tool("lookup", Lookup, self.lookup), Tool("search", Search, self.search)]

    async def known(self, names: list[str], whole: bool = False) -> list[str | None]:
        return (await self.checker.ask(PrintSignatures(names=names, whole=whole))).signatures

    async def _resembling(self, name: str) -> list[tuple[str, str, str | None]]:
        """Names, modules and, if they can be used here, statements. It is empty if the library cannot be read."""
        try:
            if (found := self._resembled.get(name)) is None:
                found = self._resembled[name] = await self.link.call(FindNearest(name))
            known = await self.known([each for each, _ in found])
        except (Failure, Undecided):
            return []
        return [(each, module, text) for (each, module), text in zip(found, known, strict=True)]

    async def nearest(self, name: str) -> list[str]:
        return [each for each, _, text in await self._resembling(name) if text][:3]

    async def instead_of(self, name: str) -> str:
        lines = [
            f"  {clip(text, 300)}" if text else f"  {each} (in {module}, not available here)"
            for each, module, text in (await self._resembling(name))[:4]
        ]
        return "\n".join([f"The nearest real names to `{name}`:", *lines]) if lines else ""

    async def lookup(self, arguments: Lookup) -> str:
        found = zip(arguments.names, await self.known(arguments.names, whole=True), strict=True)
        return "\n".join(
            [
                clip(text, 3000)
                if text
                else f"`{name}` is unknown here. {await self.instead_of(name)}".strip()
                for name, text in found
            ]
        )

    async def search(self, arguments: Search) -> str:
        try:
            found = await self.link.call(FindInLibrary(arguments.query, arguments.limit))
        except (Failure, Undecided) as error:
            raise Refused(f"The search failed: {error}") from None
        shown: list[str] = []
        for hit, known in zip(found.hits, await self.known([hit.name for hit in found.hits]), strict=True):
            lack = "not available at this place" if hit.own else "not imported; see `propose_import`"
            shown.append(clip(hit.text, 1000) + ("" if known else f" ({lack})"))
        if not shown:
            return found.note or f"No declaration matches `{arguments.query}`."
        heading = found.note or f"The nearest to `{arguments.query}`. If none fits, the library may lack it."
        return "\n\n".join([heading, *shown])
