"""A server on 127.0.0.1 that speaks the Messages API, for the real SDK to talk to.

Run as a program it is a relay: `python tests/loopback.py FOLDER` writes each request to `FOLDER/N.request.md`
and waits for `FOLDER/N.reply.json`, a list of `{"text": …}` and `{"tool": …, "input": …}` objects.
"""

import itertools
import json
import sys
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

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
}


def _text(content):
    if isinstance(content, str):
        return content
    return "\n".join(block.get("text") or _text(block.get("content", "")) for block in content)


@dataclass
class Request:
    body: dict
    headers: dict

    @property
    def role(self):
        system = _text(self.body.get("system") or self.body["messages"][0]["content"])
        return next(role for words, role in ROLES.items() if words in system)

    @property
    def opening(self):
        return _text(self.body["messages"][0]["content"])

    @property
    def subject(self):
        """The part of a prover's or a planner's opening that holds its own declaration."""
        return self.opening.replace("## The target", "## To prove").rpartition("## To prove")[2]

    @property
    def last(self):
        return _text(self.body["messages"][-1]["content"])

    @property
    def turn(self):
        return len(self.body["messages"]) // 2

    @property
    def tools(self):
        return [tool["name"] for tool in self.body.get("tools", [])]


@dataclass
class Reply:
    blocks: list = field(default_factory=list)
    stop: str | None = None
    # Without one, it is estimated from the lengths.
    usage: dict | None = None
    # An HTTP error instead of a stream.
    status: int = 200
    error: str = ""
    headers: dict = field(default_factory=dict)
    # `drop` ends the stream half way, and `overloaded` sends an error there.
    fault: str = ""
    # Seconds to wait before each piece of text.
    pace: float = 0


def says(text, **options):
    return Reply([{"text": text}], **options)


def calls(tool, /, **arguments):
    return Reply([{"tool": tool, "input": arguments}])


def _events(request, reply, number):
    written = min(request.body["max_tokens"], len(json.dumps(reply.blocks, ensure_ascii=False)) // 3 + 1)
    usage = {"input_tokens": len(json.dumps(request.body, ensure_ascii=False)) // 3, "output_tokens": written}
    usage = reply.usage or usage
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": request.body["model"]}
    yield {
        "type": "message_start",
        "message": message | {"content": [], "usage": usage | {"output_tokens": 1}},
    }
    for index, block in enumerate(reply.blocks):
        if "tool" in block:
            start = {"type": "tool_use", "id": f"toolu_{number}_{index}", "name": block["tool"], "input": {}}
            deltas = [
                {"type": "input_json_delta", "partial_json": block.get("raw") or json.dumps(block["input"])}
            ]
        else:
            start, text = {"type": "text", "text": ""}, block["text"]
            deltas = [{"type": "text_delta", "text": text[at : at + 20]} for at in range(0, len(text), 20)]
        yield {"type": "content_block_start", "index": index, "content_block": start}
        for delta in deltas:
            time.sleep(reply.pace)
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        if reply.fault == "overloaded":
            yield {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
        if reply.fault:
            return
        yield {"type": "content_block_stop", "index": index}
    stop = reply.stop or ("tool_use" if any("tool" in block for block in reply.blocks) else "end_turn")
    yield {
        "type": "message_delta",
        "delta": {"stop_reason": stop},
        "usage": {"output_tokens": usage["output_tokens"]},
    }
    yield {"type": "message_stop"}


def _chunks(reply):
    """The same reply in the Chat Completions API."""
    for index, block in enumerate(reply.blocks):
        function = {"name": block.get("tool"), "arguments": json.dumps(block.get("input"))}
        call = {
            "tool_calls": [{"index": index, "id": f"call_{index}", "type": "function", "function": function}]
        }
        yield {"choices": [{"index": 0, "delta": call if "tool" in block else {"content": block["text"]}}]}
    yield {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}
    yield {"choices": [], "usage": {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}}


class Loopback:
    """`answer` is a function from a `Request` to a `Reply`."""

    def __init__(self, answer=None):
        self.answer, self.requests, self.failures = answer, [], []
        numbers, owner = itertools.count(1), self

        class Handler(BaseHTTPRequestHandler):
            def log_message(self, *_):
                pass

            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                owner.requests.append(
                    request := Request(body, {k.lower(): v for k, v in self.headers.items()})
                )
                try:
                    reply = owner.answer(request)
                    assert reply, f"no reply for the {request.role} at turn {request.turn}: {request.last}"
                except Exception as failure:
                    owner.failures.append(failure)
                    reply = Reply(status=401, error=f"the test's script failed: {failure!r}")
                self.send_response(reply.status)
                kind = "text/event-stream" if reply.status == 200 else "application/json"
                for name, value in ({"Content-Type": kind} | reply.headers).items():
                    self.send_header(name, value)
                self.end_headers()
                if reply.status != 200:
                    error = {"type": "error", "error": {"type": "api_error", "message": reply.error}}
                    self.wfile.write(json.dumps(error).encode())
                    return
                if self.path.endswith("/chat/completions"):
                    self.wfile.write(
                        "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in _chunks(reply)).encode()
                    )
                    return
                for event in _events(request, reply, next(numbers)):
                    self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

            def handle_error(self, *_):
                """A prover that is killed hangs up."""

        self._server = Server(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.environment = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": self.url}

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


def relay(folder):
    numbers = itertools.count(1)

    def answer(request):
        stem = f"{next(numbers):03}"
        (folder / f"{stem}.request.json").write_text(json.dumps(request.body))
        (folder / f"{stem}.request.md").write_text(_readable(request))
        for _ in range(3 * 3600):
            try:
                return Reply(json.loads((folder / f"{stem}.reply.json").read_text()), pace=0)
            except (OSError, ValueError):
                time.sleep(0.3)
        return None

    return Loopback(answer)


if __name__ == "__main__":
    print(relay(Path(sys.argv[1])).url, flush=True)
    threading.Event().wait()
