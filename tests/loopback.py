"""A server on 127.0.0.1 that speaks the providers' APIs and refuses what they refuse, for the real SDKs to talk to.

Run as a program it is a relay: `python tests/loopback.py FOLDER` writes each request to `FOLDER/N.request.md`
and waits for `FOLDER/N.reply.json`, a list of `{"text": …}`, `{"thinking": …}` and `{"tool": …, "input": …}`
objects. Each request's tokens go to `FOLDER/usage.jsonl`, and `python tests/loopback.py FOLDER --totals` adds them up.
"""

import itertools
import json
import math
import re
import sys
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

from wire.chat import Chat
from wire.exchange import Refusal
from wire.messages import Messages
from wire.responses import Responses

KEY = "dummy-key-for-the-loopback-server"
ROLES = {
    "You prove one": "prover",
    "You plan the": "planner",
    "You repair the": "refiner",
    "what its prose says?": "faithfulness",
    "is it true under": "math",
    "should it be split": "decomposition",
    "You write a complete": "generator",
    "You referee": "verifier",
    "You turn a paper": "blueprinter",
    "You translate": "translator",
    "You review one target": "reviewer",
    "discussion partner": "partner",
    "You answer with one block of Lean": "sampler",
    "This is a test of the connection": "doctor",
}


def _text(content):
    if isinstance(content, str):
        return content
    blocks = (block for block in content or () if block.get("type") != "thinking")
    return "\n".join(block.get("text") or _text(block.get("content", "")) for block in blocks)


@dataclass
class Request:
    body: dict
    headers: dict
    path: str = ""
    # What it was billed, in the Messages API's terms, once its reply has begun.
    usage: dict | None = None

    @property
    def messages(self):
        """In any of the APIs."""
        return self.body.get("messages") or self.body["input"]

    @property
    def role(self):
        system = _text(
            self.body.get("system") or self.body.get("instructions") or self.messages[0]["content"]
        )
        return next(role for words, role in ROLES.items() if words in system)

    @property
    def opening(self):
        return next(_text(message["content"]) for message in self.messages if message.get("role") == "user")

    @property
    def effort(self):
        asked = self.body.get("output_config") or self.body.get("reasoning") or {}
        return asked.get("effort") or self.body.get("reasoning_effort")

    @property
    def subject(self):
        """The part of a prover's or a planner's opening that holds its own declaration."""
        return self.opening.replace("## The target", "## To prove").rpartition("## To prove")[2]

    @property
    def last(self):
        return _text(self.messages[-1].get("content") or self.messages[-1].get("output"))

    @property
    def turn(self):
        key, value = ("type", "reasoning") if "input" in self.body else ("role", "assistant")
        return sum(each.get(key) == value for each in self.messages)

    @property
    def tools(self):
        return [tool.get("function", tool)["name"] for tool in self.body.get("tools", [])]


@dataclass
class Reply:
    blocks: list = field(default_factory=list)
    stop: str | None = None
    # Without one, it is estimated from the lengths.
    usage: dict | None = None
    # An HTTP error instead of a stream.
    status: int = 200
    error: str = ""
    code: str = ""
    headers: dict = field(default_factory=dict)
    # `drop` and `drop in thinking` end the stream half way. Any other, such as `overloaded`, is an error sent there.
    fault: str = ""
    # Seconds to wait before each piece of text.
    pace: float = 0
    # The thinking that a client can ask to see, the tokens of that which it cannot, and how long it all takes.
    thinking: str = ""
    thinking_tokens: int = 40
    thinking_seconds: float = 0


def says(text, **options):
    return Reply([{"text": text}], **options)


def calls(tool, /, **arguments):
    return Reply([{"tool": tool, "input": arguments}])


class Loopback:
    """`answer` is a function from a `Request` to a `Reply`. A request that the provider would refuse never gets there."""

    def __init__(self, answer=None, billed=lambda _: None):
        self.answer, self.requests, self.failures = answer, [], []
        # The requests that broke a provider's rule, each with the message that it got.
        self.refused = []
        self.messages, self.chat, self.responses = Messages(), Chat(), Responses()
        numbers, owner = itertools.count(1), self

        class Handler(BaseHTTPRequestHandler):
            def log_message(self, *_):
                pass

            def begin(self, status, kind, headers):
                self.send_response(status)
                for name, value in ({"Content-Type": kind} | headers).items():
                    self.send_header(name, value)
                self.end_headers()

            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                # Bedrock and Vertex have the model in the path.
                if named := re.search(
                    r"/models?/(.+)(/invoke-with-response-stream|:streamRawPredict)$", self.path
                ):
                    body["model"] = unquote(named[1])
                request = Request(body, {k.lower(): v for k, v in self.headers.items()}, self.path)
                api = {"completions": owner.chat, "responses": owner.responses}.get(
                    self.path.rpartition("/")[2], owner.messages
                )
                if (reply := owner._reply(api, request)).status != 200:
                    error = {"type": "api_error", "message": reply.error, "code": reply.code or None}
                    self.begin(reply.status, "application/json", reply.headers)
                    self.wfile.write(json.dumps({"type": "error", "error": error}).encode())
                    return
                kind, framed = api.framing(self.path)
                self.begin(200, kind, reply.headers)
                for count, event in enumerate(api.events(request, reply, next(numbers))):
                    if not count:
                        billed(request)
                    self.wfile.write(framed(event))

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

            def handle_error(self, *_):
                # A prover that is killed hangs up.
                if not isinstance(error := sys.exception(), OSError | json.JSONDecodeError):
                    owner.failures.append(error)

        self._server = Server(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.environment = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": self.url}

    def _reply(self, api, request):
        try:
            api.check(request.body)
            self.requests.append(request)
            reply = self.answer(request)
            assert reply, f"no reply for the {request.role} at turn {request.turn}: {request.last}"
            return reply
        except Refusal as refusal:
            self.refused.append((request, refusal.message))
            return Reply(status=refusal.status, error=refusal.message, code=refusal.code)
        except Exception as failure:
            self.failures.append(failure)
            return Reply(status=401, error=f"the test's script failed: {failure!r}")

    def asked(self, role):
        return [request for request in self.requests if request.role == role]

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def _readable(request):
    tools = json.dumps(request.body.get("tools", []), ensure_ascii=False)
    parts = [f"# SYSTEM\n{_text(request.body['system'])}", f"# TOOLS\n{tools}"]
    for message in request.body["messages"]:
        used = [json.dumps(b, ensure_ascii=False) for b in message["content"] if b["type"] == "tool_use"]
        parts.append("\n".join([f"# {message['role'].upper()}", _text(message["content"]), *used]))
    return "\n\n".join(parts)


# The relay's name for each kind of token, and the API's.
TOKENS = {
    "uncached": "input_tokens",
    "cache_written": "cache_creation_input_tokens",
    "cache_read": "cache_read_input_tokens",
    "reply": "output_tokens",
}


def relay(folder):
    """It serves the Messages API. Only thinking that a reply's file spells out is billed."""
    numbers, stems = itertools.count(1), {}

    def answer(request):
        stem = stems[id(request)] = f"{next(numbers):03}"
        (folder / f"{stem}.request.json").write_text(json.dumps(request.body))
        (folder / f"{stem}.request.md").write_text(_readable(request), encoding="utf-8")
        for _ in range(3 * 3600):
            try:
                blocks = json.loads((folder / f"{stem}.reply.json").read_bytes())
            except (OSError, ValueError):
                time.sleep(0.3)
                continue
            thinking = "".join(block.get("thinking", "") for block in blocks)
            return Reply([b for b in blocks if "thinking" not in b], thinking=thinking, thinking_tokens=0)
        return None

    def billed(request):
        line = {"request": stems[id(request)], "model": request.body["model"], "effort": request.effort}
        line |= {name: request.usage[key] for name, key in TOKENS.items()}
        with (folder / "usage.jsonl").open("a") as log:
            log.write(json.dumps(line) + "\n")

    server = Loopback(answer, billed)
    # Whoever writes the replies is far slower than the API, and should not make the cache expire.
    server.messages.cache_seconds = math.inf
    return server


def totals(folder):
    lines = [json.loads(line) for line in (folder / "usage.jsonl").read_text().splitlines()]
    sums = {name: sum(line[name] for line in lines) for name in TOKENS}
    return {"requests": len(lines), **sums, "tokens": sum(sums.values())}


if __name__ == "__main__":
    if sys.argv[2:] == ["--totals"]:
        print(json.dumps(totals(Path(sys.argv[1]))))
    else:
        print(relay(Path(sys.argv[1])).url, flush=True)
        threading.Event().wait()
