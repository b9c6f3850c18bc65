"""How the dashboard looks and moves. After a deliberate change, run these with `--snapshot-update`."""

import asyncio
import re
import time
from dataclasses import replace
from pathlib import Path

import pytest
from keyboard import Keyboard
from scene import CARDS, card, scene

from formalize.app.dashboard import colours
from formalize.app.dashboard.abbreviations import expansion
from formalize.app.dashboard.guided import statements_in
from formalize.app.dashboard.keymap import COMMANDS, Keymap
from formalize.app.dashboard.trace import Tail
from formalize.app.project.board import Board, Publisher
from formalize.core.attempt import Trace
from formalize.core.errors import Problem

# The keys that lead to each screen, and a text that shows that it is complete.
SCREENS = {
    "overview": ("j", "@[simp]"),
    "paused": ("n", "Counterexample"),
    "opened": ("j enter", "Goal at line"),
    "assume": ("n a enter", "enter apply"),
    "split": ("j s", "Ask the planner"),
    "consult": ("j c", "as proof"),
    "timeline": ("t", "grind"),
    "audit": ("u", "Axioms"),
    "limits": ("b", "Provers"),
    "search": ("S d enter", "length_drop"),
    "search_goal": ("n S ctrl+g", "append_nil"),
    "palette": ("colon r e", "restate"),
    "help": ("question_mark", "Split it"),
    "quit": ("q", "This stops"),
}


@pytest.fixture(autouse=True)
def fixed_surroundings(monkeypatch):
    for name in ("NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    with monkeypatch.context() as zone:
        zone.setenv("TZ", "UTC")
        time.tzset()
        yield
    time.tzset()


def reaching(keys, text):
    async def walk(pilot):
        at = Keyboard(pilot)
        await at.sees("Inbox")
        for key in keys.split():
            await at.press(key)
            await pilot.app.workers.wait_for_complete()
        await at.sees(text)
        pilot.app.tick()
        await pilot.pause()

    return walk


@pytest.mark.parametrize("size", [(80, 24), (160, 40)], ids=["small", "wide"])
@pytest.mark.parametrize("name", SCREENS)
def test_screen(name, size, snap_compare, tmp_path):
    application = scene(tmp_path, phase="paused" if name in ("paused", "audit") else "running")
    assert snap_compare(application, terminal_size=size, run_before=reaching(*SCREENS[name]))


@pytest.mark.parametrize("theme", ["light", "high-contrast"])
def test_theme(theme, snap_compare, tmp_path):
    assert snap_compare(scene(tmp_path, theme=theme), run_before=reaching("n", "Counterexample"))


async def test_the_tree_folds_filters_and_keeps_its_place_as_the_plan_changes(tmp_path):
    async with scene(tmp_path).run_test(size=(80, 24)) as pilot:
        at, tree = Keyboard(pilot), pilot.app.screen.outline

        def names():
            return [row.name for row in tree.rows]

        assert [row.name for row in tree.rows if not row.under] == ["build_correct", "build_short"]
        assert [row.again for row in tree.rows if row.name == "run_append"] == [False, True]
        assert [item.node for item in at.feed.inbox.items] == ["length_pop", "size_optimise", "eval_optimise"]
        await at.press("h")
        assert names() == ["build_correct", "build_short", "size_optimise", "run_append"]
        await at.press("n")
        assert tree.current.name == at.selected == "length_pop"
        await at.press("f")
        assert "run_append" not in names()
        await at.press("f")
        assert "run" in names()
        await at.press("f", "slash")
        await at.type("proving stack")
        assert names() == ["run_compile"]
        await at.press("escape", "left_square_bracket")
        await at.sees("Trace 1/2")
        changed = [card("first", 0, "open", ": True", target=True), *CARDS[:2], *CARDS[3:]]
        Publisher(at.feed.store).publish(
            Board({each.node.name: each for each in changed}, ("M.lean:3: oops",))
        )
        await at.sees("first", "oops")
        assert tree.current.name == at.selected == "run_compile"
        assert "length_pop" not in at.screen


async def test_an_open_goal_is_added_to_the_lemmas_that_were_typed(tmp_path):
    async with scene(tmp_path).run_test() as pilot:
        at = Keyboard(pilot)
        await at.type("stheorem mine : True")
        await at.sees("an open goal")
        await at.press("tab", "enter")
        assert list(at.app.screen.request().lemmas) == [
            "theorem mine : True",
            "theorem step (n : Nat) : n ≤ n + 1",
        ]


async def test_hostile_text_cycles_and_a_tiny_terminal_do_no_harm(tmp_path):
    name = "«[/bold]\x1b]0;x\x07»"
    cards = [card(name, 1, "stuck", "[h : A] : B", ("n0",), reason="[red]\u202e" + "x" * 10**5, target=True)]
    cards += [card(f"n{i}", i + 2, "open", ": True", (f"n{(i + 1) % 1500}",)) for i in range(1500)]
    async with scene(tmp_path, cards).run_test(size=(100, 30)) as pilot:
        at = Keyboard(pilot)
        await at.sees("«[/bold]\\x1b]0;x\\x07»", "[red]\\u202e")
        assert not re.search("[\x1b\x07\u202e]", at.screen)
        await at.press("G", "k")
        await at.sees("… ", "n1498")
        await pilot.resize_terminal(12, 5)
        await at.press("g", "i", "escape", "t", "u", "escape", "question_mark", "escape")
        await pilot.resize_terminal(100, 30)
        await at.sees("Diagnosis")


async def test_without_colour_the_cursor_the_focus_and_the_statuses_still_show(tmp_path, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with scene(tmp_path).run_test(size=(80, 24)) as pilot:
        at = Keyboard(pilot)
        await at.sees("┏━ Blueprint", "▌◑ build_correct", "conditional")
        await at.press("tab")
        await at.sees("┏━ Inbox", "▌refuted")


async def test_a_remapped_key_works_and_shows_in_the_footer_and_the_help(tmp_path):
    async with scene(tmp_path, keys={"timeline": "f2 L", "next": "N"}).run_test(size=(160, 60)) as pilot:
        at = Keyboard(pilot)
        await at.press("t")
        await at.sees("N inbox", "f2 timeline")
        await at.press("L", "question_mark")
        await at.sees("Timeline", "f2 L")


async def test_a_tick_while_the_dashboard_closes_does_no_harm(tmp_path):
    async def tick_until_closed(application):
        while application.screen_stack:
            application.tick()
            await asyncio.sleep(0)

    async with scene(tmp_path).run_test() as pilot:
        await pilot.press("a")
        ticking = asyncio.create_task(tick_until_closed(pilot.app))
    await ticking
    assert pilot.app.return_code in (None, 0)


async def test_every_command_has_a_handler_and_a_line_in_the_manual(tmp_path):
    handled = set()
    async with scene(tmp_path).run_test() as pilot:
        for keys in ("", "a", "c", "u", "S", "q"):
            await pilot.press(*keys)
            handled |= set(filter(pilot.app.screen.handler, COMMANDS))
            await pilot.press("escape")
    # A text field carries that one out itself.
    assert COMMANDS.keys() - handled == {"newline"}
    manual = (Path(__file__).parents[3] / "docs" / "dashboard.md").read_text(encoding="utf-8")
    assert not [name for name in COMMANDS if f"`{name}`" not in manual]


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        ({"splt": "x"}, "no such command"),
        ({"split": "hyper+x"}, "not a key"),
        ({"split": "a"}, "both `split` and `assume`"),
    ],
)
def test_a_faulty_keymap_is_explained(keys, told):
    with pytest.raises(Problem, match=told):
        Keymap(keys)


def test_a_users_theme_builds_on_a_bundled_one(tmp_path):
    (file := tmp_path / "mine.toml").write_text('base = "light"\naccent = "#112233"\n')
    mine, *others = colours.load(tmp_path, "mine")
    light = next(each for each in others if each.name == "light")
    assert replace(mine, name="light").values == light.values | {"accent": "#112233"}
    assert not mine.dark
    for text, told in (
        ('accent = "blue"', "such as"),
        ('acent = "#112233"', "no such colour"),
        ("[", "TOML"),
    ):
        file.write_text(text)
        with pytest.raises(Problem, match=told):
            colours.load(tmp_path, "dark")


def test_the_bundled_themes_text_has_the_contrast_that_wcag_asks_for(tmp_path):
    def luminance(colour):
        parts = [int(colour[at : at + 2], 16) / 255 for at in (1, 3, 5)]
        linear = [part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    for theme in colours.load(tmp_path, "dark"):
        for role in theme.values.keys() - {"background", "bar", "cursor", "border"}:
            low, high = sorted(luminance(theme.values[each]) for each in (role, "background"))
            assert high / low >= (7 if theme.name == "high-contrast" else 4.5), (theme.name, role)


def test_abbreviations_wait_until_no_longer_one_could_be_meant():
    def typed(keys):
        text = ""
        for index, key in enumerate([*keys, ""]):
            text += key
            if found := expansion(text, finished=index == len(keys)):
                text = text[: -found[0]] + found[1]
        return text

    assert (
        typed(r"\forall x\1, x \le y \to \<a, b\> \in s \ t \nope \l")
        == r"∀ x₁, x ≤ y → ⟨a, b⟩ ∈ s \ t \nope ←"
    )
    assert typed(r"\a\to\b") == "α→β"


def test_typed_lemmas_keep_their_docstrings_and_their_further_lines():
    lemmas = ["/-- One. -/\ntheorem a :\n  1 = 1", "theorem b : 2 = 2"]
    assert statements_in("\n".join(lemmas)) == lemmas


def test_a_trace_keeps_only_its_end(tmp_path):
    store = (application := scene(tmp_path)).feed.store
    tail = Tail(3, application.colours, 50)
    for batch in range(30):
        with store.transaction():
            for _ in range(20):
                store.traces.add(Trace(3, "prover says", f"{batch} " * 100))
        tail.catch_up(store)
    lines = tail.lines(store.attempts.of("eval_plus")[0])
    assert len(lines) <= 52
    assert "earlier lines" in lines[0].plain
    assert lines[-1].plain.endswith("29 29 ")


async def test_keys_and_a_paste_in_one_burst_take_effect_in_their_order(tmp_path):
    async with scene(tmp_path).run_test() as pilot:
        at = Keyboard(pilot)
        await at.type(":hinx\x7ft\rq\\to\x1b[D\x1b[C\n\x1b[200~pasted\x1b[201~!\x1b[A?")
        assert at.app.focused.text == "q→?\npasted!"
        await at.press("escape")
        await at.type(":\x1b[200~timeline\x1b[201~\r?")
        assert [type(each).__name__ for each in at.app.screen_stack] == ["Overview", "Timeline", "Help"]


async def test_punctuation_and_the_keypad_can_be_bound_and_a_command_can_be_left_without_a_key(tmp_path):
    async with scene(tmp_path, keys={"timeline": ", ctrl+,", "help": "+", "audit": ""}).run_test() as pilot:
        at = Keyboard(pilot)
        await at.type("u")
        assert len(at.app.screen_stack) == 1
        await at.type("\x1b[57410;;47u")
        assert at.app.focused is at.app.screen.field
        await at.type("\r,+")
        assert [type(each).__name__ for each in at.app.screen_stack] == ["Overview", "Timeline", "Help"]


async def test_a_command_finishes_the_abbreviation_and_any_key_clears_the_message(tmp_path):
    async with scene(tmp_path).run_test() as pilot:
        at = Keyboard(pilot)
        await at.type("s\\l\t")
        assert at.app.screen.entry.text == "←"
        at.app.tell("Noted.")
        await at.press("f9")
        assert not at.app.message[0]


async def test_a_command_typed_ahead_acts_on_the_first_node_that_the_filter_finds(tmp_path):
    async with scene(tmp_path).run_test() as pilot:
        at, tree = Keyboard(pilot), pilot.app.screen.outline
        await at.type("G/optimise\ra")
        assert len(tree.rows) > 1
        assert at.app.screen.node == at.selected == tree.rows[0].name
