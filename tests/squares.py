"""Goals whose witness the short search does not find, and models that answer them."""

import re
import threading

from loopback import calls

QUICK = {"FORMALIZE_AUTOMATION_SECONDS": "0.3"}
GIVES_UP = calls(
    "give_up", verdict="proof too hard", obstacle="The square root has to be found first, and I cannot."
)
STOPS = calls(
    "stop", reason="There is no smaller step that would help with this one.", missing_prerequisite=True
)
YES = calls("answer", reason="It does.", yes=True)


def square(name, root=1234):
    return f"theorem {name} : ∃ n : Nat, n * n = {root * root} := by\n  sorry\n"


def subject(request):
    return re.search(r"^theorem (\S+)", request.subject, re.MULTILINE)[1]


def proves(request, **more):
    number = int(re.search(r"n \* n =\s+(\d+)", request.subject)[1])
    return calls("submit", proof=f"exact ⟨{round(number**0.5)}, rfl⟩", **more)


def gated(model, answer=proves):
    """Has the model wait with each reply until the returned event is set."""
    gate = threading.Event()
    model.answer = lambda request: gate.wait() and answer(request)
    return gate


def in_process(model, monkeypatch):
    """Lets a supervisor in this process use the model. Returns its settings."""
    for name, value in model.environment.items():
        monkeypatch.setenv(name, value)
    return {"automation_seconds": 0.3, "search_seconds": 0, "quiet_seconds": 0}
