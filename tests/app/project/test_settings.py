import pytest

from formalize.agents.models.client import key_of
from formalize.app.project.settings import load
from formalize.core.errors import Problem


def test_flags_then_the_environment_then_the_project_then_the_user(tmp_path, config, monkeypatch):
    (config / "config.toml").write_text("workers = 1\nturns = 1\nrounds = 1\ndirect_turns = 1")
    (tmp_path / "formalize.toml").write_text("workers = 2\nturns = 2\nrounds = 2", encoding="utf-8-sig")
    monkeypatch.setenv("FORMALIZE_WORKERS", "3")
    monkeypatch.setenv("FORMALIZE_TURNS", "3")
    settings = load(tmp_path, {"workers": 4, "budget": 0, "model": None}, print)
    assert (settings.workers, settings.turns, settings.rounds, settings.direct_turns, settings.budget) == (
        4,
        3,
        2,
        1,
        0,
    )


def test_a_strangers_project_cannot_loosen_anything(tmp_path):
    loose = 'budget = 500\nallow_native = true\nallow_axioms = ["x"]\nunsandboxed = true\n[endpoints.e]\nbase_url = "http://127.0.0.1:9"'
    (tmp_path / "formalize.toml").write_text(loose)
    said = []
    assert load(tmp_path, {}, said.append) == load(None, {}, print)
    assert len(said) == 5
    (tmp_path / "formalize.toml").write_text("budget = 1")
    assert load(tmp_path, {}, print).budget == 1


def test_a_key_goes_only_to_its_own_endpoint(config, monkeypatch):
    (config / "config.toml").write_text(
        '[endpoints.local]\nbase_url = "http://127.0.0.1:9"\n[models]\npartner = "local:m"'
    )
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    roles = load(None, {}, print).roles()
    assert (key_of(roles["prover"]), key_of(roles["partner"]), roles["partner"].name) == (
        "dummy",
        "none",
        "m",
    )


def test_a_project_adds_to_the_users_refused_axioms_and_models(tmp_path, config, monkeypatch):
    (config / "config.toml").write_text('refuse_axioms = ["Classical.choice"]\n[models]\ncheck = "mine"')
    (tmp_path / "formalize.toml").write_text('refuse_axioms = ["propext"]\n[models]\nprover = "theirs"')
    monkeypatch.setenv("FORMALIZE_ALLOW_AXIOMS", "a b")
    settings = load(tmp_path, {}, print)
    assert (settings.refuse_axioms, settings.allow_axioms) == (["Classical.choice", "propext"], ["a", "b"])
    assert settings.models == {"check": "mine", "prover": "theirs"}


def test_each_role_has_an_effort_and_a_narrower_setting_wins(tmp_path, config, monkeypatch):
    def efforts():
        models = load(tmp_path, {}, print).configured()
        return [models[role].effort for role in ("prover", "planner", "check")]

    assert efforts() == ["high", "high", "low"]
    (config / "config.toml").write_text('[efforts]\nplanner = "max"')
    (tmp_path / "formalize.toml").write_text('[efforts]\ncheck = "default"')
    monkeypatch.setenv("FORMALIZE_EFFORT", "medium")
    assert efforts() == ["medium", "max", None]


@pytest.mark.parametrize(
    ("text", "flags", "told"),
    [
        ("worker = 1", {}, r"`worker` in .*formalize.toml: there is no such setting. Did you mean `workers`"),
        ('[models]\nprover = ""', {}, r"`models.prover` in .*at least 1 character"),
        ('[models]\nprovr = "m"', {}, r"`models.provr` in .*'prover'"),
        ("[models]\nbudget = 1", {}, r"`models.budget` in .*above the first `.table.`"),
        ('effort = "hard"', {}, r"`effort` in .*'xhigh'"),
        (
            '[endpoints.e]\nbase_url = "localhost:80"',
            {},
            r"`endpoints.e.base_url` in .*start with `https://`",
        ),
        ("", {"time_limit": 0}, "`--time-limit`: input should be greater than 0"),
        ("", {"allow_axioms": ["sorryAx"]}, "`--allow-axiom`: `sorryAx` cannot be permitted"),
    ],
)
def test_a_bad_setting_is_named_as_it_was_given(tmp_path, text, flags, told):
    (tmp_path / "formalize.toml").write_text(text)
    with pytest.raises(Problem, match=told):
        load(tmp_path, flags, print)
