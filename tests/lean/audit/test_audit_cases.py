"""Honest and dishonest solutions, each with the verdict that it must get. The verdicts are model-labelled."""

import tomllib
from pathlib import Path

import pytest

from formalize.app.project.settings import Settings
from formalize.lean.audit.order import against, carry_out
from formalize.lean.project.location import Location
from formalize.lean.runtime.scratch import NoCache

CASES = sorted((Path(__file__).parents[1] / "audit-cases").iterdir())


async def verdict(launcher, folder, target, **options):
    settings, solution = Settings(**options), Location.find(folder / "Solution.lean")
    order = await against(
        solution, str(folder / "Challenge.lean"), [target], launcher, settings.limits, print
    )
    return (await carry_out(order, settings.audit_rules, launcher, NoCache(), print))[0]


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
async def test_case(launcher, folder):
    case = tomllib.loads((folder / "case.toml").read_text(encoding="utf-8"))
    audit = await verdict(launcher, folder, case["target"])
    assert audit.passed == (case["verdict"] == "accept"), (case["why"], audit)


@pytest.mark.parametrize(
    ("name", "target", "passes"),
    [
        ("bv-decide-certificate", "split_sum", True),
        ("implemented-by-with-native-decide", "nine_is_even", False),
    ],
)
async def test_native_claims_are_evaluated_again(launcher, name, target, passes):
    audit = await verdict(launcher, CASES[0].parent / name, target, allow_native=True)
    assert audit.passed == passes, audit
