"""`formalize.lock` as text: the targets and their anchors, for a repository to carry."""

import json
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, cast

from pydantic import BaseModel, ConfigDict, ValidationError

from ...core.anchor import Anchor, Difference, Meaning
from ...core.errors import Problem
from ...core.report import Amended, LockChange
from ...core.target import Amendment, Review, Target
from ...core.text import CONTROLS, date, digest
from ...lean.project.location import LOCK
from ...lean.project.source import as_lean_reads
from ...lean.runtime.files import read_text

FORMAT = 1
HEADER = """\
# What this project's targets say, and every approved change to that. formalize keeps it current.
# `form` is a hash of what Lean reads. `text` shows it to you, and is not what an audit compares.
"""
_CONFLICT = re.compile(r"^<{7}[^\n]*\n(.*?)(?:^\|{7}.*?)?^={7}\n(.*?)^>{7}[^\n]*\n", re.M | re.S)


class _Strict(BaseModel):
    """An unknown key is refused. So nothing here can pass for a setting, such as a further axiom."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class LockedMeaning(_Strict):
    name: str
    form: str
    reaches: tuple[int, ...] = ()
    text: tuple[str, ...]


class LockedDifference(_Strict):
    name: str
    before: tuple[str, ...]
    after: tuple[str, ...]


class LockedAmendment(_Strict):
    date: str
    reason: str = ""
    # A hash of the anchors before and after.
    id: str
    changes: tuple[LockedDifference, ...] = ()

    @staticmethod
    def id_of(amendment: Amendment) -> str:
        return digest(amendment.before and amendment.before.essence, amendment.after.essence)[:12]

    @classmethod
    def of(cls, amendment: Amendment) -> "LockedAmendment":
        changes = [
            LockedDifference(
                name=each.name, before=tuple(each.before.split("\n")), after=tuple(each.after.split("\n"))
            )
            for each in (amendment.before.differences(amendment.after) if amendment.before else ())
        ]
        return cls(
            date=date(amendment.at), reason=amendment.reason, id=cls.id_of(amendment), changes=tuple(changes)
        )

    def reported(self, target: str) -> Amended:
        changes = (
            Difference(each.name, "\n".join(each.before), "\n".join(each.after)) for each in self.changes
        )
        return Amended(target, self.date, tuple(changes), self.reason)


class LockedTarget(_Strict):
    file: str
    module: str
    kind: str = ""
    dropped: bool = False
    review: Review = Review.NEEDLESS
    # The statement, and then each definition that it reaches.
    says: tuple[LockedMeaning, ...] = ()
    amendments: tuple[LockedAmendment, ...] = ()

    @classmethod
    def of(cls, row: Target, amendments: Iterable[LockedAmendment]) -> "LockedTarget":
        says = [
            LockedMeaning(
                name=each.name, form=each.form, reaches=each.reaches, text=tuple(each.text.split("\n"))
            )
            for each in (row.anchor.meanings if row.anchor else ())
        ]
        kind = row.anchor.kind if row.anchor else ""
        return cls(
            file=row.file,
            module=row.module,
            kind=kind,
            dropped=row.dropped,
            review=row.review,
            says=tuple(says),
            amendments=tuple(amendments),
        )

    def row(self, name: str) -> Target:
        meanings = tuple(
            Meaning(each.name, each.form, "\n".join(each.text), each.reaches) for each in self.says
        )
        return Target(
            name,
            self.module,
            self.file,
            Anchor(self.kind, meanings) if meanings else None,
            self.dropped,
            self.review,
        )


class LockedGap(_Strict):
    node: str
    kind: Literal["source gap", "missing prerequisite"]
    text: str


class Lockfile(_Strict):
    format: int = FORMAT
    targets: dict[str, LockedTarget] = {}
    gaps: tuple[LockedGap, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "Lockfile":
        """The two sides of a merge conflict are joined target by target. The side with more amendments wins."""
        text = as_lean_reads(text)
        if _CONFLICT.search(text):
            ours, theirs = (cls.parse(_CONFLICT.sub(side, text)) for side in (r"\1", r"\2"))
            sides = sorted(
                [*theirs.targets.items(), *ours.targets.items()], key=lambda each: len(each[1].amendments)
            )
            return cls(targets=dict(sides), gaps=tuple(dict.fromkeys(ours.gaps + theirs.gaps)))
        try:
            table = tomllib.loads(text)
            if table.get("format", FORMAT) != FORMAT:
                raise Problem(f"{LOCK} was written by a newer formalize. Upgrade to read it.")
            return cls.model_validate(table)
        except tomllib.TOMLDecodeError as error:
            raise Problem(f"{LOCK} is not valid TOML: {error}. Restore it from git.") from None
        except ValidationError as error:
            first = error.errors()[0]
            fault = "there is no such key" if first["type"] == "extra_forbidden" else first["msg"]
            raise Problem(
                f"`{'.'.join(map(str, first['loc']))}` in {LOCK}: {fault}. Restore it from git."
            ) from None

    @classmethod
    def read(cls, root: Path) -> "Lockfile | None":
        return cls.parse(read_text(root / LOCK, lean=False)) if (root / LOCK).is_file() else None

    def rows(self) -> dict[str, Target]:
        return {name: entry.row(name) for name, entry in self.targets.items()}

    def text(self) -> str:
        """Each target has lines of its own, in a fixed order, so that git can merge changes to different ones."""
        ordered = sorted(self.targets.items(), key=lambda each: (each[1].file, each[0]))
        tables = [
            _table(f"targets.{_value(name)}", entry.model_dump(exclude_defaults=True))
            for name, entry in ordered
        ]
        tables += [
            _table("gaps", gap.model_dump(), repeated=True)
            for gap in sorted(self.gaps, key=lambda gap: (gap.node, gap.text))
        ]
        return "\n".join([f"{HEADER}format = {FORMAT}\n", *tables])

    def changes_since(self, old: "Lockfile") -> list[LockChange]:
        found: list[LockChange] = []
        now = self.rows()
        for name, was in old.rows().items():
            if name not in now or now[name].dropped != was.dropped:
                found.append(
                    LockChange(
                        name,
                        "removed" if name not in now else "made a target again" if was.dropped else "dropped",
                    )
                )
            elif was.anchor and not (anchor := now[name].anchor):
                found.append(LockChange(name, "left with no anchor"))
            elif (
                was.anchor
                and (anchor := now[name].anchor)
                and (differences := was.anchor.differences(anchor))
            ):
                added = [
                    each for each in self.targets[name].amendments if each not in old.targets[name].amendments
                ]
                reasons = "; ".join(each.reason or "no reason is given" for each in added)
                found.append(
                    LockChange(
                        name,
                        f"amended: {reasons}" if added else "changed with no amendment",
                        tuple(differences),
                    )
                )
            if name in now and not set(old.targets[name].amendments) <= set(self.targets[name].amendments):
                found.append(LockChange(name, "an amendment's record was removed or altered"))
        return found


def _value(value: Any) -> str:
    if isinstance(value, tuple):
        items = [_value(each) for each in cast("tuple[Any, ...]", value)]
        lines = len(items) > 1 and items[0].startswith('"')
        return (
            "".join(["[\n", *(f"  {each},\n" for each in items), "]"]) if lines else f"[{', '.join(items)}]"
        )
    # A JSON string is a TOML string. What could mislead a reviewer's eye is spelt out.
    return CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def _table(path: str, values: dict[str, Any], repeated: bool = False) -> str:
    nested = [key for key in ("says", "amendments", "changes") if key in values]
    lines = [f"[[{path}]]" if repeated else f"[{path}]"]
    lines += [f"{key} = {_value(each)}" for key, each in values.items() if key not in nested]
    inner = (_table(f"{path}.{key}", each, repeated=True) for key in nested for each in values[key])
    return "".join([*(f"{line}\n" for line in lines), *inner])
