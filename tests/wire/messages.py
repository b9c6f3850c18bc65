"""The Messages API, as Anthropic, Bedrock and Vertex serve it: signed thinking, the cache, and what is refused."""

import base64
import json
import re
import struct
import time
import zlib

from .exchange import Refusal, arguments, pieces, server_sent, signed, tokens, written

FIELDS = {"model", "max_tokens", "messages", "system", "tools", "stream", "thinking", "output_config"}
EFFORTS = (None, "low", "medium", "high", "xhigh", "max")
# The cache keeps no shorter prefix, and looks for one no further back from a mark than so many blocks.
SHORTEST_CACHED, LOOKBACK = 1024, 20
DOCUMENT_TOKENS = 3000


def _blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _laid_out(body):
    """Each block in the order in which the model reads it: its place, its content, and whether it is marked."""
    groups = [("tools", body.get("tools", [])), ("system", _blocks(body.get("system", [])))]
    groups += [(f"messages.{n}.content", _blocks(m["content"])) for n, m in enumerate(body["messages"])]
    return [
        (f"{place}.{n}", {k: v for k, v in block.items() if k != "cache_control"}, "cache_control" in block)
        for place, blocks in groups
        for n, block in enumerate(blocks)
    ]


def _prefixes(model, blocks):
    """A fingerprint of each prefix, from the empty one to the whole."""
    found = [signed(model)]
    for place, block, _ in blocks:
        found.append(signed(found[-1], place, block))
    return found


def _signature(prefix, hidden):
    """Like a real one it holds the hidden thinking, and so grows with it."""
    return f"{prefix}.{'A' * 4 * hidden}"


def _size(block):
    if block.get("type") == "thinking":
        return len(block["signature"].partition(".")[2]) // 4
    return DOCUMENT_TOKENS if block.get("type") == "document" else tokens(block)


def _check_turns(messages):
    if messages[-1]["role"] != "user":
        raise Refusal("This model does not support assistant message prefill.")
    called = []
    for number, message in enumerate(messages):
        if not (blocks := _blocks(message["content"])):
            raise Refusal(f"messages.{number}: all messages must have non-empty content")
        if any(block["type"] == "text" and not block["text"].strip() for block in blocks):
            raise Refusal("messages: text content blocks must contain non-whitespace text")
        answered = [block.get("tool_use_id") for block in blocks[: len(called)]]
        if set(answered) != set(called) or any(b["type"] == "tool_result" for b in blocks[len(called) :]):
            raise Refusal(f"messages.{number}: each `tool_use` needs its `tool_result` immediately after")
        called = [block["id"] for block in blocks if block["type"] == "tool_use"]


class Messages:
    def __init__(self):
        # When each cached prefix was last used.
        self.cache, self.cache_seconds = {}, 300

    def _thinks(self, body):
        return bool(re.search(r"claude-[a-z]+-5", body["model"]))

    def check(self, body):
        if extra := set(body) - FIELDS - {"anthropic_version"}:
            raise Refusal(f"{min(extra)}: Extra inputs are not permitted")
        thinking, effort = body.get("thinking", {}), body.get("output_config", {}).get("effort")
        if (thinking or effort) and not self._thinks(body):
            raise Refusal("This model does not support adaptive thinking or the effort parameter.")
        if thinking.get("type", "adaptive") != "adaptive" or effort not in EFFORTS:
            raise Refusal("thinking.type or output_config.effort is not supported for this model.")
        _check_turns(body["messages"])
        blocks = _laid_out(body)
        if sum(marked for *_, marked in blocks) > 4:
            raise Refusal("A maximum of 4 blocks with cache_control may be provided.")
        for (place, block, _), prefix in zip(blocks, _prefixes(body["model"], blocks), strict=False):
            if block.get("type") == "thinking" and block["signature"].partition(".")[0] != prefix:
                raise Refusal(
                    f"{place}: Invalid `signature` in `thinking` block. The block is bound to a different conversation."
                )

    def _prompt_usage(self, body, blocks, prefixes):
        sizes = [0]
        for _, block, _ in blocks:
            sizes.append(sizes[-1] + _size(block))
        now, effort = time.monotonic(), body.get("output_config", {}).get("effort")
        # Another effort keeps the tools and the system prompt cached, and not the messages.
        keys = [None] + [
            (prefix, effort if place.startswith("messages") else None)
            for (place, *_), prefix in zip(blocks, prefixes[1:], strict=True)
        ]
        marks = [n for n, (*_, marked) in enumerate(blocks, 1) if marked and sizes[n] >= SHORTEST_CACHED]
        near = {n for mark in marks for n in range(max(1, mark - LOOKBACK + 1), mark + 1)}
        hit = max(
            (n for n in near if keys[n] in self.cache and now - self.cache[keys[n]] < self.cache_seconds),
            default=0,
        )
        self.cache |= {keys[n]: now for n in (*marks, hit) if n}
        kept = sizes[max(marks, default=0)]
        return {
            "input_tokens": sizes[-1] - kept,
            "cache_read_input_tokens": sizes[hit],
            "cache_creation_input_tokens": kept - sizes[hit],
        }

    def events(self, request, reply, number):
        body, blocks = request.body, _laid_out(request.body)
        prefixes, (output, thought) = _prefixes(body["model"], blocks), written(reply, body["max_tokens"])
        output -= 0 if self._thinks(body) else thought
        usage = reply.usage or self._prompt_usage(body, blocks, prefixes) | {"output_tokens": output}
        request.usage = usage
        message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": body["model"]}
        yield {
            "type": "message_start",
            "message": message | {"content": [], "usage": usage | {"output_tokens": 1}},
        }
        thinking = [{"thinking": reply.thinking}] if self._thinks(body) else []
        for index, block in enumerate([*thinking, *reply.blocks]):
            if "thinking" in block:
                shown = reply.thinking if body.get("thinking", {}).get("display") == "summarized" else ""
                start = {"type": "thinking", "thinking": "", "signature": ""}
                deltas = [{"type": "thinking_delta", "thinking": piece} for piece in pieces(shown)]
                deltas.append({"type": "signature_delta", "signature": _signature(prefixes[-1], thought)})
            elif "tool" in block:
                start = {
                    "type": "tool_use",
                    "id": f"toolu_{number}_{index}",
                    "name": block["tool"],
                    "input": {},
                }
                deltas = [{"type": "input_json_delta", "partial_json": arguments(block)}]
            else:
                start = {"type": "text", "text": ""}
                deltas = [{"type": "text_delta", "text": piece} for piece in pieces(block["text"])]
            yield {"type": "content_block_start", "index": index, "content_block": start}
            if "thinking" in block:
                time.sleep(reply.thinking_seconds)
                if reply.fault == "drop in thinking":
                    return
            for delta in deltas:
                time.sleep(0 if "thinking" in block else reply.pace)
                yield {"type": "content_block_delta", "index": index, "delta": delta}
            if reply.fault and "thinking" not in block:
                if reply.fault != "drop":
                    error = {"type": f"{reply.fault}_error", "message": reply.error or "Overloaded"}
                    yield {"type": "error", "error": error}
                return
            yield {"type": "content_block_stop", "index": index}
        stop = reply.stop or ("tool_use" if any("tool" in block for block in reply.blocks) else "end_turn")
        yield {
            "type": "message_delta",
            "delta": {"stop_reason": stop},
            "usage": {"output_tokens": usage["output_tokens"]},
        }
        yield {"type": "message_stop"}

    def framing(self, path):
        if path.endswith("/invoke-with-response-stream"):
            return "application/vnd.amazon.eventstream", _amazon_frame
        return "text/event-stream", server_sent


def _amazon_frame(event):
    fields = {":message-type": "event", ":event-type": "chunk", ":content-type": "application/json"}
    headers = b"".join(
        struct.pack(f">B{len(name)}sBH{len(value)}s", len(name), name.encode(), 7, len(value), value.encode())
        for name, value in fields.items()
    )
    payload = json.dumps({"bytes": base64.b64encode(json.dumps(event).encode()).decode()}).encode()
    frame = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    frame += struct.pack(">I", zlib.crc32(frame)) + headers + payload
    return frame + struct.pack(">I", zlib.crc32(frame))
