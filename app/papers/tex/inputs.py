"""The commands that read other files, and the options of classes and packages."""

import posixpath
import re

from ..sources import OffLimits
from .expander import Expander, FileSetting
from .meanings import Effect, primitive
from .tokens import ESCAPE, SPACE, Tokens, spelt

# A paper may bring its own copy of these. What they define is known here, or has no bearing on statements.
KNOWN_PACKAGES = re.compile(
    "amsmath|amssymb|amsthm|apxproof|blueprint|changes|cleveref|comment|environ|etoolbox|hyperref|x?ifthen|import|natbib"
    "|ntheorem|subfiles|thm-restate|thmtools|verbatim|versions?|xparse"
)
# Pictures and bibliographies hold no statements.
_NO_STATEMENTS = re.compile(r"\.(bbl|tikz|pgf|\w+_t|\w+_tex|pdf|eps|pstex|ind|toc)$")


def _find(tex: Expander, names: list[str], folders: tuple[str, ...]) -> tuple[str, str] | None:
    """The file's path, and its name from the paper's folder."""
    refusal: OffLimits | None = None
    for name in (posixpath.join(folder, name) for folder in (*folders, "") for name in names):
        try:
            if path := tex.sources.find(name):
                return path, name
        except OffLimits as error:
            refusal = error
    if refusal:
        raise refusal
    return None


def _read(tex: Expander, command: str, name: str, folders: tuple[str, ...], own_folder: bool = False) -> None:
    name = name.replace('"', "").strip("{}")
    names, asked = [name] if name.endswith(".tex") else [f"{name}.tex", name], f"`{command}{{{name}}}`"
    try:
        # plasTeX looks beside the file that asks, too.
        found = _find(tex, names, folders) or _find(tex, names, (tex.setting.folder,))
    except OffLimits as refusal:
        if not (_NO_STATEMENTS.search(name) and "outside" not in str(refusal)):
            tex.warn(f"{asked} is not read: the file {refusal}.")
        return
    if not found and name.removesuffix(".tex") == "glyphtounicode":
        return
    if found and tex.setting.library and any(file.path == found[0] for file in tex.files):
        # It guards against being read twice, in a way that was not followed.
        return
    if found:
        folder = posixpath.dirname(found[1])
        setting = FileSetting(folder, (folder, *folders) if own_folder else folders, tex.setting.library)
        tex.enter(found[0], tex.sources.text(found[0]), setting)
    elif "\\" in name:
        tex.warn(f"{asked} is not read: the paper's files do not say what that name comes to.")
    elif tex.blueprint or tex.in_preamble or tex.setting.library or _NO_STATEMENTS.search(name):
        # It may be one of TeX's own, or be generated later.
        tex.warn(f"{asked} is not read: there is no such file.")
    else:
        tex.faults.append(f"{tex.place}: {asked} names {names[0]}, which does not exist.")


@primitive("input include subfile subfileinclude", Effect.STATES)
def _input(tex: Expander) -> Tokens | None:
    command = tex.current
    if tex.peek() == "{":
        name = tex.name()
    else:
        letters: Tokens = []
        while (token := tex.take()) and token.catcode != SPACE and token != "}":
            if token.catcode != ESCAPE:
                letters.append(token)
            elif not tex.expand(token):
                break
        tex.put_back(token)
        name = spelt(letters)
    _read(tex, command, name, tex.setting.folders, own_folder=command.startswith("\\subfile"))


@primitive("import subimport inputfrom subinputfrom includefrom subincludefrom", Effect.STATES)
def _import(tex: Expander) -> Tokens | None:
    command, folders = tex.current, tex.setting.folders
    tex.takes("*")
    folder, name = tex.name(), tex.name()
    if command.startswith("\\sub") and folders:
        folder = posixpath.join(folders[0], folder)
    _read(tex, f"{command}{{{folder}}}", name, (folder, *folders))


@primitive("IfFileExists")
def _if_file_exists(tex: Expander) -> Tokens | None:
    name, yes, no = tex.name(), tex.argument(), tex.argument()
    try:
        return yes if _find(tex, [f"{name}.tex", name], tex.setting.folders) else no
    except OffLimits:
        return no


@primitive("endinput")
def _end_input(tex: Expander) -> Tokens | None:
    tex.files[-1].end_after_line()


@primitive("documentclass documentstyle LoadClass LoadClassWithOptions usepackage RequirePackage")
def _load(tex: Expander) -> Tokens | None:
    command, outer = tex.current, tex.setting
    options, names = tex.names(tex.optional()), tex.names(tex.argument())
    tex.emit(f"{command}{{{','.join(names)}}}")
    if command.startswith("\\document") and not tex.documents:
        tex.in_preamble, tex.loaded[""] = True, options
    suffix = "sty" if command.lower().endswith("package") else "cls"
    # The file that is entered last is read first.
    for name in reversed([name for name in names if name not in tex.loaded]):
        tex.loaded[name] = options
        try:
            found = (
                None if KNOWN_PACKAGES.fullmatch(name) else _find(tex, [f"{name}.{suffix}"], outer.folders)
            )
        except OffLimits as refusal:
            tex.warnings.append(f"{tex.place}: `{command}{{{name}}}` is not read: the file {refusal}.")
            continue
        if found:
            library = "cls" if outer.library == "cls" else suffix
            setting = FileSetting(posixpath.dirname(found[1]), outer.folders, library, options)
            tex.enter(found[0], tex.sources.text(found[0]), setting)


@primitive("DeclareOption")
def _declare_option(tex: Expander) -> Tokens | None:
    name = "*" if tex.takes("*") else tex.name()
    tex.setting.declared_options[name] = tex.argument()


@primitive("ProcessOptions ExecuteOptions")
def _process_options(tex: Expander) -> Tokens | None:
    given = (*tex.loaded.get("", ()), *tex.setting.options)
    chosen = tex.names(tex.argument()) if tex.current == "\\ExecuteOptions" else given
    return [token for name, code in tex.setting.declared_options.items() if name in chosen for token in code]
