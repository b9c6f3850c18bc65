"""What all the wire formats share: refusals, token counts and signatures."""

import hashlib
import json
import time


class Refusal(Exception):
    """An HTTP error in place of a stream."""

    def __init__(self, message, status=400, code=""):
        super().__init__(message)
        self.message, self.status, self.code = message, status, code


def tokens(value):
    """An estimate: a token for every three characters."""
    return len(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)) // 3 + 1


def signed(*parts):
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def pieces(text, pace=0):
    for at in range(0, len(text), 20):
        time.sleep(pace)
        yield text[at : at + 20]


def arguments(block):
    return block.get("raw") or json.dumps(block["input"])


def written(reply, most):
    """The reply's tokens, and how many of them are thinking, which is billed whether it is shown or not."""
    thought = min(most, reply.thinking_tokens + (tokens(reply.thinking) if reply.thinking else 0))
    return min(most, thought + tokens(reply.blocks)), thought


def server_sent(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n".encode()
