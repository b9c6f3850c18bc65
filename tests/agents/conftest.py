from contextlib import closing

import pytest
from loopback import Loopback
from talk import Talk

from formalize.agents import loop
from formalize.agents.models.client import client_for
from formalize.app.run import outages
from formalize.store.store import Store


@pytest.fixture
def talk(tmp_path, monkeypatch):
    with closing(Loopback()) as server, closing(Store(tmp_path)) as store:
        found = Talk(server, store)
        for name, value in found.environment.items():
            monkeypatch.setenv(name, value)
        monkeypatch.setattr(
            loop, "render", lambda _, brief, opening="": (found.system, opening or found.opening)
        )
        monkeypatch.setattr(outages, "FIRST_WAIT", 0.001)
        monkeypatch.setattr(outages, "LONGEST_WAIT", 0.004)
        monkeypatch.setattr(outages, "JITTER", 0)
        client_for.cache_clear()
        yield found
    assert not server.failures
