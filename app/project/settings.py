"""Settings: flags, then the environment, then the project's file, then the user's."""

import difflib
import os
import tomllib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import platformdirs
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from ...agents.job import Effort, Model, Role
from ...agents.models.client import key_of
from ...core.budget import CommandLimits
from ...core.errors import Problem
from ...core.node import Policy
from ...lean.audit.order import AuditRules
from ...lean.checker.pool import Limits
from ...lean.runtime.files import read_text
from ...lean.runtime.install import Say

PROJECT_FILE = "formalize.toml"
STRONG, QUICK = "claude-opus-5-6", "claude-sonnet-5-6"
# A check is one plain question, and a partner's advice is read by a prover that thinks for itself.
# Most first attempts need one idea and no more, and the rest go on to roles that think harder.
EFFORTS: dict[str, Effort] = {"direct": "medium", "check": "low", "partner": "medium"}
USUAL_EFFORT: Effort = "high"
# A stranger's repository must not redirect a key, run a command or loosen a guarantee.
USERS_ALONE = (
    "endpoints",
    "cluster",
    "prover_command",
    "unsandboxed",
    "allow_axioms",
    "allow_native",
    "keys",
    "embedding_model",
    "pool_memory_gib",
    "audit_cache_gib",
    "background_seconds",
)
# It may lower these, and not raise them.
CAPS = ("budget", "lifetime_budget", "token_limit")
# The options that are not named after their settings.
OPTIONS = {"allow_axioms": "--allow-axiom", "audit_seconds": "--time-limit"}
Name = Annotated[str, Field(min_length=1)]


class Endpoint(BaseModel):
    model_config = ConfigDict(extra="forbid")

    base_url: str | None = None
    api: Literal["anthropic", "bedrock", "vertex", "openai"] = "anthropic"
    key_variable: str | None = None
    context_tokens: int = Field(200_000, ge=4000)
    region: Name | None = None
    project: Name | None = None
    tools: bool = True
    samples: int = Field(Model.samples, ge=1, le=1024)

    @field_validator("base_url")
    @classmethod
    def _has_scheme(cls, address: str | None) -> str | None:
        if address and not address.lower().startswith(("http://", "https://")):
            raise ValueError("it has to start with `https://` or `http://`")
        return address


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, validate_assignment=True)

    # `NAME`, `ENDPOINT:NAME` or `none`. Unset, each role has its own default.
    model: Name | None = None
    models: dict[Role, Name] = {}
    # `default` sends none, and so leaves it to the provider. Unset, each role has its own.
    effort: Literal[Effort, "default"] | None = None
    efforts: dict[Role, Literal[Effort, "default"]] = {}
    endpoints: dict[str, Endpoint] = {}
    # A coding agent that serves as the prover.
    prover_command: list[str] = []
    command_seconds: float = Field(1800, gt=0)
    # The address of a Dask scheduler.
    cluster: str | None = None
    workers: int = Field(4, ge=1, le=256)
    budget: float = Field(5, ge=0)
    node_budget: float = Field(4, gt=0)
    lifetime_budget: float | None = Field(None, ge=0)
    token_limit: int | None = Field(None, ge=1)
    time_limit: float | None = Field(None, gt=0)
    automation_seconds: float = Field(4, gt=0)
    search_seconds: float = Field(45, ge=0)
    check_seconds: float = Field(Limits.check_seconds, gt=0)
    read_seconds: float = Field(Limits.read_seconds, gt=0)
    audit_seconds: float = Field(4 * 3600, gt=0)
    checkers: int = Field(Limits.checkers, ge=1, le=256)
    checker_memory_gib: float = Field(Limits.memory / 2**30, gt=0)
    # Unset, it is a share of the machine's memory. Whoever has set `checkers` gets no more than those.
    pool_memory_gib: float | None = Field(None, ge=0)
    background_seconds: float = Field(600, ge=0)
    audit_cache_gib: float = Field(4, ge=0)
    direct_turns: int = Field(6, ge=1)
    turns: int = Field(16, ge=1)
    rounds: int = Field(8, ge=0)
    informal_rounds: int = Field(20, ge=1)
    informal_agreement: int = Field(3, ge=1)
    review: bool = False
    quiet_seconds: float = Field(60, ge=0)
    allow_axioms: list[str] = []
    allow_native: bool = False
    refuse_axioms: list[str] = []
    unsandboxed: bool = False
    # What ranks plain-language searches: `auto`, `none` or a folder.
    embedding_model: Name = "auto"
    theme: str = "dark"
    keys: dict[str, str] = {}

    @field_validator("allow_axioms")
    @classmethod
    def _no_sorry(cls, names: list[str]) -> list[str]:
        if "sorryAx" in names:
            raise ValueError("`sorryAx` cannot be permitted")
        return names

    @property
    def policy(self) -> Policy:
        return Policy(frozenset(self.allow_axioms), self.allow_native, frozenset(self.refuse_axioms))

    @property
    def limits(self) -> Limits:
        usual = 0 if "checkers" in self.model_fields_set else Limits.pool_memory
        return Limits(
            self.checkers,
            int(self.checker_memory_gib * 2**30),
            self.check_seconds,
            self.read_seconds,
            usual if self.pool_memory_gib is None else int(self.pool_memory_gib * 2**30),
        )

    @property
    def audit_rules(self) -> AuditRules:
        return AuditRules(self.policy, self.limits, self.audit_seconds, int(self.audit_cache_gib * 2**30))

    def resolved(self, name: str) -> Model:
        label, _, rest = name.partition(":")
        if rest and (endpoint := self.endpoints.get(label)):
            model = Model(rest, **endpoint.model_dump())
            if model.api == "vertex" and not model.region:
                return replace(model, region=os.environ.get("CLOUD_ML_REGION") or "global")
            return model
        return Model(name)

    def _effort(self, role: Role) -> Effort | None:
        effort = self.efforts.get(role) or self.effort or EFFORTS.get(role, USUAL_EFFORT)
        return None if effort == "default" else effort

    def configured(self) -> dict[str, Model]:
        """Each role's model, whether or not there is a key for it."""
        if self.model == "none":
            return {}
        main = self.model or STRONG
        names: dict[Role, str] = dict.fromkeys(get_args(Role), main)
        names["direct"] = self.models.get("prover", main)
        if main.startswith("claude-"):
            names["check"] = main if "haiku" in main else QUICK
            names["partner"] = QUICK if self.models.get("prover", main) != QUICK else STRONG
        return {
            role: replace(self.resolved(name), effort=self._effort(role))
            for role, name in (names | self.models).items()
        }

    def roles(self) -> dict[str, Model]:
        """Each role's model. Empty if no model is to be used, or there is no key for the prover's."""
        found = self.configured()
        # A cluster's workers have keys of their own, so naming a model is enough there.
        return found if found and (key_of(found["prover"]) or (self.cluster and self.model)) else {}

    def within(self, limits: CommandLimits) -> "Settings":
        """These settings, with the model and the token limit that a command has asked for."""
        asked = {"model": limits.model or self.model, "token_limit": limits.token_limit or self.token_limit}
        return self.model_copy(update=asked)

    def without_secrets(self, text: str) -> str:
        for secret in self.secrets():
            text = text.replace(secret, "[key]")
        return text

    def secrets(self) -> list[str]:
        variables = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY"]
        variables += ["AWS_BEARER_TOKEN_BEDROCK", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"]
        variables += filter(None, (endpoint.key_variable for endpoint in self.endpoints.values()))
        # A word such as `test` is no secret, and striking it out would damage proofs.
        return [value for name in variables if len(value := os.environ.get(name, "").strip()) >= 12]


def config_folder() -> Path:
    return Path(os.environ.get("FORMALIZE_CONFIG") or platformdirs.user_config_dir("formalize"))


def validated(values: dict[str, Any], spelt: Callable[[str], str]) -> Settings:
    """`spelt` names a setting as the person gave it."""
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(str(part) for part in first["loc"] if part != "[key]")
        fault = first["msg"].removeprefix("Value error, ")
        fault = f"{fault[0].lower()}{fault[1:]}."
        if first["type"] == "extra_forbidden":
            fault = "there is no such setting."
            near = difflib.get_close_matches(name, Settings.model_fields, 1, cutoff=0.75)
            fault += f" Did you mean `{near[0]}`?" if near else ""
        if len(first["loc"]) > 1 and name.rpartition(".")[2] in Settings.model_fields:
            fault = "a setting has to stand above the first `[table]`."
        raise Problem(f"{spelt(name)}: {fault}") from None


def _read(file: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(read_text(file, lean=False)) if file.is_file() else {}
    except tomllib.TOMLDecodeError as error:
        raise Problem(f"{file} is not valid TOML: {error}.") from None
    return validated(values, lambda name: f"`{name}` in {file}").model_dump(exclude_unset=True)


def load(root: Path | None, flags: dict[str, Any], say: Say) -> Settings:
    users = _read(config_folder() / "config.toml")
    base = Settings.model_validate(users)
    project = _read(root / PROJECT_FILE) if root else {}
    for name in list(project):
        ceiling = getattr(base, name)
        if name in USERS_ALONE or (name in CAPS and ceiling is not None and project[name] > ceiling):
            say(
                f"Ignoring `{name}` in {PROJECT_FILE}: only a flag or {config_folder() / 'config.toml'} can set that."
            )
            del project[name]
    # A project adds to the axioms that the user refuses, and to the user's choice of models and efforts.
    project["refuse_axioms"] = list(dict.fromkeys([*base.refuse_axioms, *project.get("refuse_axioms", [])]))
    project["models"] = base.models | project.get("models", {})
    project["efforts"] = base.efforts | project.get("efforts", {})
    environment = {
        name: value.split() if name in ("allow_axioms", "refuse_axioms") else value
        for name in Settings.model_fields
        if (value := os.environ.get(f"FORMALIZE_{name.upper()}"))
    }
    validated(environment, lambda name: f"FORMALIZE_{name.upper()}")
    given = {name: value for name, value in flags.items() if value not in (None, []) and value is not False}
    return validated(
        users | project | environment | given,
        lambda name: f"`{OPTIONS.get(name) or '--' + name.replace('_', '-')}`",
    )


def background_seconds() -> float:
    """The one setting that belongs to no project."""
    return load(None, {}, lambda _: None).background_seconds
