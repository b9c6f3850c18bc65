from formalize.agents.client import key_of
from formalize.app.settings import load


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
