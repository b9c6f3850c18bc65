import asyncio
import contextlib
import os
import subprocess
from pathlib import Path

import pytest
from driver import Project
from hypothesis import settings as hypothesis_settings
from loopback import Loopback

from formalize.app.actions.opening import open_project
from formalize.app.project.settings import Settings
from formalize.app.revisions import fills
from formalize.app.run.scope import Scope
from formalize.app.run.supervisor import Supervisor
from formalize.lean.project.location import Location
from formalize.lean.runtime.launcher import Launcher

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=150, database=None
)
hypothesis_settings.load_profile("seeded")

# No test may reach a real model, or read the settings of whoever runs it.
_MAKERS = "ANTHROPIC_", "CLAUDE", "OPENAI_", "DEEPSEEK_", "GEMINI_", "MISTRAL_", "VLLM_"
_CLOUDS = "AWS_", "GOOGLE_", "GCLOUD_", "CLOUDSDK_", "CLOUD_ML_"
for _name in list(os.environ):
    if _name.startswith((*_MAKERS, *_CLOUDS, "FORMALIZE_")) and _name != "FORMALIZE_CACHE":
        del os.environ[_name]
# Nor may a cloud's library look for credentials in a file, or at a metadata address.
os.environ |= dict.fromkeys(
    ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG", "GOOGLE_APPLICATION_CREDENTIALS"),
    os.devnull,
)
os.environ |= {"AWS_EC2_METADATA_DISABLED": "true", "NO_GCE_CHECK": "true"}
# Only the tests of the embedding model may download it.
os.environ["FORMALIZE_EMBEDDING_MODEL"] = "none"
# Only the tests of the background process start one.
os.environ["FORMALIZE_BACKGROUND_SECONDS"] = "0"
# The suite starts the command hundreds of times.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(autouse=True)
def config(tmp_path_factory, monkeypatch):
    """The user's settings folder."""
    folder = tmp_path_factory.mktemp("config")
    monkeypatch.setenv("FORMALIZE_CONFIG", str(folder))
    return folder


@pytest.fixture(scope="session")
def launcher():
    """Real Lean, installed and with the checker compiled."""

    async def prepared():
        found = await Launcher.create(Path("/"), print)
        await found.prepare()
        return found

    return asyncio.run(prepared())


@pytest.fixture
def project(tmp_path, launcher):
    (root := tmp_path / "project").mkdir()
    with contextlib.closing(Project(root)) as found:
        yield found


@pytest.fixture
def lake(launcher):
    """Runs the user's own `lake`, with no part of formalize."""

    def run(folder, *words):
        env = os.environ | {"PATH": f"{launcher.toolchain.prefix / 'bin'}:{os.environ['PATH']}"}
        done = subprocess.run(["lake", *words], cwd=folder, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture
def model(project):
    """A loopback model that the project's commands talk to. Set its `answer`."""
    server = Loopback()
    # The long search would race the model, and win some of the time.
    project.env |= server.environment | {"FORMALIZE_SEARCH_SECONDS": "0"}
    yield server
    server.close()
    assert not server.failures
    assert not [told for request, told in server.refused if "claude" in request.body["model"]]


class Loaded:
    """An open project, with its editor and its attempts at hand."""

    def __init__(self, opened):
        self.project, self.editor, self.attempts = opened.project, opened.editor, opened.attempts

    def __getattr__(self, name):
        return getattr(self.project, name)

    async def refresh(self):
        await self.editor.refresh()

    async def fill(self, name, candidate, author="test"):
        return await self.editor.apply(lambda: fills.fill(self.project, name, candidate, author))

    def supervisor(self, paused=True):
        return Supervisor(self.editor, self.attempts, Scope(), paused)


@pytest.fixture
def opened(project):
    """`async with opened("A.lean") as loaded`: the project, read in this process."""

    @contextlib.asynccontextmanager
    async def loaded(path=".", **settings):
        async with open_project(
            Location.find(project.root / path), Settings(embedding_model="none", **settings), lambda _: None
        ) as found:
            yield Loaded(found)

    return loaded


@pytest.fixture
def without_sandbox(project, tmp_path):
    fake = project.write(
        "../bin/bwrap", "#!/bin/sh\necho 'bwrap: No permissions to create a new namespace' >&2\nexit 1\n"
    )
    fake.chmod(0o755)
    project.env["PATH"] = f"{tmp_path / 'bin'}:{os.environ['PATH']}"
