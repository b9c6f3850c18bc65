"""Edits around a node's text: its placeholder's comment, lemmas above it, and taking a proof out again."""

import re
import textwrap
from collections.abc import Collection

from ...core.attempt import OPERATOR
from ...core.note import Note, NoteKind
from ...core.patch import Edit
from ...core.plan import placeholder_comment
from ...lean.project.snapshot import LISTED, Origin, comments
from ..project.project import Project
from .rewrite import Rewrite

_LISTS = r"[ \t]*(?:--[ \t]*uses:[^\n]*|/-\s*uses:(?:(?!-/)[\s\S])*-/)"


def extent(origin: Origin) -> tuple[int, int]:
    """The command, with any list of parents after it."""
    trailing = [found.end() for found in comments(origin.module.source.text, origin.stop)]
    return origin.command.start, max([origin.stop, *trailing])


def text_of(origin: Origin) -> str:
    return origin.module.source.text[slice(*extent(origin))]


def _is_list(comment: re.Match[str]) -> bool:
    """Whether a comment after `uses:` has names alone, and no remark of a person's."""
    return bool(
        re.fullmatch(r"(?:«[^»]*»|[^\s«]|(?<=,) )*", (comment["line"] or comment["block"] or "").strip())
    )


def has_remark(origin: Origin) -> bool:
    return not all(map(_is_list, comments(origin.module.source.text, origin.stop)))


def without_lists(project: Project, name: str, before: str) -> str:
    """A command as it was before its proof, less the lists of parents that formalize wrote, and those after its end."""
    ours = {note.text for note in project.store.notes.of(name, NoteKind.COMMENT)}
    invented = project.history.author(project.blueprint[name])
    command = re.sub(rf"(?:{_LISTS})+\Z", "", before)
    return LISTED.sub(
        lambda found: "" if found[0] in ours or (invented and _is_list(found)) else found[0], command
    )


def insertion(origin: Origin, declarations: list[str]) -> Edit:
    """Puts declarations above the command, and above the line comments that are attached to it."""
    text, commands, lead = origin.module.source.text, origin.module.reading.commands, origin.skeleton.lead
    if lead.strip():
        return Edit(origin.command.start, origin.command.start, "\n\n".join(["", *declarations, ""]))
    floor = commands[origin.index - 1].start + len(commands[origin.index - 1].text) if origin.index else 0
    at = origin.command.start - len(lead)
    while (above := text.rfind("\n", 0, max(at - 1, 0)) + 1) < at and above >= floor and above > 0:
        line = text[above:at]
        if not line.lstrip().startswith("--") or "-/" in line:
            break
        at = above
    return Edit(at, at, "".join(f"{textwrap.indent(each, lead)}\n\n" for each in declarations))


def removal(origin: Origin) -> Edit:
    text, (start, stop), lead = origin.module.source.text, extent(origin), origin.skeleton.lead
    if lead.strip() or not text.startswith("\n\n", stop):
        return Edit(start, stop, "")
    return Edit(start - len(lead), stop + 2, "")


def own_comments(rewrite: Rewrite, name: str, holes: Collection[int] | None = None) -> list[Edit]:
    """Removes the lists of parents that formalize wrote at the node's holes. A person's stay."""
    origin, history = rewrite.after.origin(name), rewrite.project.history
    ours = {note.text for note in rewrite.project.store.notes.of(name, NoteKind.COMMENT)}
    invented = name not in rewrite.before.blueprint or history.author(rewrite.before.blueprint[name])
    return [
        Edit(found.start(), found.end(), "")
        for hole, site in enumerate(origin.command.report.holes)
        if holes is None or hole in holes
        for found in comments(origin.module.source.text, origin.at(site.span[1]))
        if found[0] in ours or (invented and _is_list(found))
    ]


def listing(rewrite: Rewrite, name: str, parents: list[str]) -> list[Edit]:
    """Makes `parents` the ones that formalize lists at the node's last hole."""
    origin, removed = rewrite.after.origin(name), own_comments(rewrite, name)
    at = origin.at(origin.command.report.holes[-1].span[1])
    end = max([at, *(edit.stop for edit in removed if edit.start == at)])
    comment = placeholder_comment(
        parents, ends_line=not origin.module.source.text[end:].partition("\n")[0].strip()
    )
    rewrite.records.notes += [Note(name, NoteKind.COMMENT, comment)] if comment else []
    return [Edit(at, at, comment), *removed]


def is_agents(rewrite: Rewrite, name: str) -> bool:
    before = rewrite.before.blueprint
    author = rewrite.project.history.author(before[name]) if name in before else rewrite.author
    return author not in ("", OPERATOR) and not (name in before and has_remark(rewrite.before.origin(name)))


def reset(rewrite: Rewrite, name: str) -> Edit | None:
    """Puts a placeholder in place of a proof that an agent wrote. None if the proof is a person's."""
    origin, node = rewrite.after.origin(name), rewrite.after.blueprint[name]
    body, old = origin.command.outline.body, rewrite.before.blueprint.nodes.get(name)
    if fill := rewrite.project.history.fill(node):
        # A list of parents after the proof is a person's, so it stays in place of the one that stood there.
        commented = extent(origin)[1] > origin.stop
        before = re.sub(rf"(?:{_LISTS})+\Z", "", fill.before) if commented else fill.before
        edit = Edit(origin.command.start, origin.stop, before)
    elif old and body and is_agents(rewrite, name) and node.kind == "theorem":
        parents = [p for p in old.parents if p in rewrite.after.blueprint and is_agents(rewrite, p)]
        lemmas = [p for p in parents if rewrite.after.blueprint[p].kind == "theorem"]
        placeholder = f":= by\n{origin.skeleton.lead}  sorry{placeholder_comment(lemmas)}"
        edit = Edit(origin.at(body[0]), extent(origin)[1], placeholder)
    else:
        return None
    rewrite.records.reopened.add(name)
    return edit


async def reset_broken(rewrite: Rewrite, spare: Collection[str] = ()) -> None:
    """Agents' proofs that no longer check go back to placeholders whole."""
    for _ in range(3):
        edits = [
            (rewrite.after.blueprint[n].module, reset(rewrite, n)) for n in rewrite.broken() if n not in spare
        ]
        if not (found := list(dict.fromkeys((module, edit) for module, edit in edits if edit))):
            return
        await rewrite.edit(found)


async def prune(rewrite: Rewrite, operators_too: bool = False) -> None:
    """Removes the agents' lemmas that this change leaves with no user."""
    old, new, project = rewrite.before.blueprint, rewrite.after.blueprint, rewrite.project
    changed = [old[name] for name in new.changed(old) if name in old]
    if all(was.name in new and set(was.parents) <= set(new[was.name].parents) for was in changed):
        return
    authors = project.history.authors(old)
    ours = {n for n, author in authors.items() if n in new and (operators_too or author != OPERATOR)}
    ours -= project.targets.present.keys()
    ours = {name for name in ours if not has_remark(rewrite.after.origin(name))}
    if not ours:
        return
    # A broken node shows no parents, so it keeps those that it had.
    kept = [name for name in new.nodes if name not in ours or not old.users(name)]
    needed = new.under([*kept, *(p for n in kept if new[n].errors and n in old for p in old.parents(n))])
    origins = {(new[n].module, rewrite.after.places[n]): n for n in ours - needed}
    for name in needed:
        origins.pop((new[name].module, rewrite.after.places[name]), None)
    rewrite.restated |= ours - needed
    rewrite.records.reopened |= ours - needed
    await rewrite.edit((module, removal(rewrite.after.origin(name))) for (module, _), name in origins.items())
