"""What a target says, recorded so that any later change shows."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Meaning:
    """One declaration in canonical form."""

    name: str
    form: str
    # How a person would read it. Never compared.
    text: str
    # The places in the anchor of the declarations that it mentions.
    reaches: tuple[int, ...]
    module: str = ""


@dataclass(frozen=True)
class Difference:
    name: str
    before: str
    after: str


@dataclass(frozen=True)
class Anchor:
    kind: str
    # The statement, then every definition of the project that it reaches, breadth first.
    meanings: tuple[Meaning, ...]

    def differences(self, now: "Anchor") -> list[Difference]:
        """Empty exactly when `now` says the same."""

        def essence(anchor: Anchor) -> list[object]:
            return [anchor.kind, *((m.form, m.reaches) for m in anchor.meanings)]

        if essence(self) == essence(now):
            return []
        old, new = ({m.name: m for m in anchor.meanings[1:]} for anchor in (self, now))
        first, second = self.meanings[0], now.meanings[0]
        found = [
            Difference(name, old[name].text if name in old else "", new[name].text if name in new else "")
            for name in old | new
            if name not in old or name not in new or old[name].form != new[name].form
        ]
        if first.form != second.form or not found:
            found.insert(0, Difference(first.name, first.text, second.text))
        return found
