"""The one table of commands. It feeds the keys, the footer, the palette, the help and remapping."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from textual.binding import Binding
from textual.keys import Keys

from ...core.errors import Problem


@dataclass(frozen=True)
class KeyCommand:
    """It is carried out by the method `do_<name>` of the focused pane, the screen or the application."""

    name: str
    keys: str
    label: str
    help: str


MOVING, LOOKING, NODE, RUN, SCREENS = "Moving", "The blueprint", "The selected node", "The run", "Screens"
DIALOGS, CONSULTING, AUDITING = "In a dialog", "In a conversation", "On the audit screen"
TABLE: dict[str, tuple[KeyCommand, ...]] = {
    NODE: (
        KeyCommand("split", "s", "split", "Split it into lemmas"),
        KeyCommand("assume", "a", "assume", "Add a hypothesis"),
        KeyCommand("consult", "c", "consult", "Consult the discussion partner"),
        KeyCommand("hint", "i", "hint", "Give its prover a hint"),
        KeyCommand("attempt", "w", "prove", "Write a proof for its hole"),
        KeyCommand("restate", "E", "restate", "Edit its statement"),
        KeyCommand("plan", "P", "plan", "Ask the planner for lemmas"),
        KeyCommand("retry", "r", "retry", "Retry it, with more budget or another model"),
        KeyCommand("cancel", "x", "cancel", "Cancel its prover"),
        KeyCommand("approve", "o", "approve", "Approve its proposal, held write or changed statement"),
        KeyCommand("reject", "R", "reject", "Reject its proposal or held write"),
        KeyCommand("discard", "D", "discard", "Discard the lemmas of its unfinished plan"),
        KeyCommand("drop", "X", "drop", "Stop treating it as a target"),
        KeyCommand("edit", "e", "editor", "Open it in $VISUAL or $EDITOR"),
        KeyCommand("copy", "y", "copy", "Copy its text, or that of the focused pane"),
    ),
    LOOKING: (
        KeyCommand("next", "n", "inbox", "Jump to the next thing in the inbox"),
        KeyCommand("filter", "/", "filter", "Filter by name, text or status"),
        KeyCommand("view", "f", "view", "Show the plan, what is unfinished, or all declarations"),
        KeyCommand("fold", "h left", "fold", "Fold the node, or go to its user"),
        KeyCommand("unfold", "l right", "unfold", "Unfold the node"),
        KeyCommand("earlier", "[", "earlier", "Show the trace of the attempt before"),
        KeyCommand("later", "]", "later", "Show the trace of the attempt after"),
    ),
    RUN: (
        KeyCommand("pause", "p space", "pause", "Start, pause or resume the provers"),
        KeyCommand("configure", "b", "budget", "Change the budget or the number of provers"),
        KeyCommand("approve_all", "O", "approve all", "Approve all changed targets and held writes"),
        KeyCommand("undo", "z", "undo", "Undo your last action, or the timeline's revision"),
        KeyCommand("redo", "Z", "redo", "Redo what was last undone"),
        KeyCommand("detach", "d", "detach", "Detach, and leave the run going"),
        KeyCommand("quit", "q ctrl+c", "quit", "Quit, and stop a run that this dashboard started"),
    ),
    SCREENS: (
        KeyCommand("timeline", "t", "timeline", "Step through the revisions"),
        KeyCommand("audit", "u", "audit", "Show the audit"),
        KeyCommand("search", "S", "search", "Search the library"),
        KeyCommand("theme", "T", "theme", "Change to the next theme"),
        KeyCommand("palette", ": ctrl+p", "commands", "Find a command by name"),
        KeyCommand("help", "? f1", "help", "List the keys"),
    ),
    MOVING: (
        KeyCommand("down", "j down", "down", "Move down"),
        KeyCommand("up", "k up", "up", "Move up"),
        KeyCommand("page_down", "pagedown", "page down", "Move down a page"),
        KeyCommand("page_up", "pageup", "page up", "Move up a page"),
        KeyCommand("first", "g home", "top", "Go to the top"),
        KeyCommand("last", "G end", "end", "Go to the end"),
        KeyCommand("next_pane", "tab", "pane", "Go to the next pane"),
        KeyCommand("previous_pane", "shift+tab", "pane", "Go to the pane before"),
        KeyCommand("open", "enter", "open", "Open, check or apply"),
        KeyCommand("back", "escape", "back", "Go back"),
    ),
    DIALOGS: (
        KeyCommand("newline", "ctrl+j shift+enter", "new line", "Start a new line in a text field"),
        KeyCommand(
            "repair", "ctrl+r", "repair callers", "Repair the callers that a hypothesis breaks, or do not"
        ),
        KeyCommand("from_goal", "ctrl+g", "from goal", "Search the library from the selected node's goal"),
        KeyCommand("yes", "y", "yes", "Answer yes"),
        KeyCommand("no", "n", "no", "Answer no"),
    ),
    CONSULTING: (
        KeyCommand("as_hint", "ctrl+t", "as hint", "Turn the last answer into a hint"),
        KeyCommand("as_split", "ctrl+s", "as split", "Split the node by the last answer's lemmas"),
        KeyCommand("as_proof", "ctrl+r", "as proof", "Try the last answer's proof"),
    ),
    AUDITING: (
        KeyCommand("rerun", "r", "audit again", "Audit the files as they stand"),
        KeyCommand("export", "x", "export", "Export the report as HTML"),
    ),
}
COMMANDS = {command.name: command for group in TABLE.values() for command in group}
# The groups that are live at the same time, and so cannot share a key.
TOGETHER = (
    (NODE, LOOKING, RUN, SCREENS, MOVING),
    (DIALOGS, MOVING),
    (CONSULTING, RUN, SCREENS, MOVING),
    (AUDITING, RUN, SCREENS, MOVING),
)
_NAMED = {key.value for key in Keys}
# What Textual calls these characters when they come from the keypad.
_KEYPAD = {"/": "divide", "*": "multiply", "-": "subtract", "+": "add", ".": "decimal", "=": "equal"}
_SPELT = {
    "escape": "esc",
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "pagedown": "pgdn",
    "pageup": "pgup",
}


def _is_key(key: str) -> bool:
    *modifiers, last = key.split("+") if len(key) > 1 else [key]
    return set(modifiers) <= {"ctrl", "alt", "shift", "super"} and (len(last) == 1 or last in _NAMED)


class Keymap:
    def __init__(self, remapped: Mapping[str, str]) -> None:
        """`remapped` gives a command's keys, with spaces between them. They replace its own."""
        for name, keys in remapped.items():
            if name not in COMMANDS:
                raise Problem(
                    f"`keys.{name}` in your settings: there is no such command. They are {', '.join(COMMANDS)}."
                )
            if wrong := [key for key in keys.split() if not _is_key(key)]:
                raise Problem(
                    f"`keys.{name}` in your settings: `{wrong[0]}` is not a key, as `x`, `f5` or `ctrl+x` are."
                )
        self.keys = {name: remapped.get(name, command.keys).split() for name, command in COMMANDS.items()}
        for groups in TOGETHER:
            taken: dict[str, str] = {}
            for command in (command for group in groups for command in TABLE[group]):
                for key in self.keys[command.name]:
                    if (other := taken.setdefault(key, command.name)) != command.name:
                        raise Problem(
                            f"`keys` in your settings: `{key}` would be both `{other}` and `{command.name}`. "
                            'Give one of them another key, or "" for none.'
                        )

    def bindings(self) -> Iterator[Binding]:
        """Priority bindings run in the order of their keys, so what is typed ahead reaches the right dialog."""
        for name, command in COMMANDS.items():
            action, keys = f"screen.perform({name!r})", self.keys[name]
            for key in (*keys, *filter(None, map(_KEYPAD.get, keys))):
                # Textual reads a comma as a separator of keys.
                bound = key.replace(",", "comma")
                yield Binding(bound, action, command.label, priority=True, tooltip=command.help, id=name)

    def spelt(self, name: str, every: bool = False) -> str:
        keys = self.keys[name] if every else self.keys[name][:1]
        return " ".join(_SPELT.get(key, key).replace("ctrl+", "^") for key in keys)
