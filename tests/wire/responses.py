"""OpenAI's Responses API. It stores nothing, so reasoning has to come back in its encrypted form."""

import itertools

from .exchange import Refusal, arguments, pieces, server_sent, signed, tokens, written


def _items(body, reply, number):
    """Each item of the output as it begins, the events that fill it, and what they add to it."""
    summary = reply.thinking if body.get("reasoning", {}).get("summary") else ""
    part, at = {"type": "summary_text", "text": ""}, {"summary_index": 0}
    events = [{"type": "response.reasoning_summary_part.added", "part": part} | at] if summary else []
    events += [{"type": "response.reasoning_summary_text.delta", "delta": p} | at for p in pieces(summary)]
    added = {"summary": [part | {"text": summary}] if summary else []}
    if "reasoning.encrypted_content" in body.get("include", []):
        added["encrypted_content"] = signed(f"rs_{number}")
    yield {"type": "reasoning", "id": f"rs_{number}", "summary": []}, events, added
    for index, block in enumerate(reply.blocks):
        name = f"{number}_{index}"
        if "tool" in block:
            item = {
                "type": "function_call",
                "id": f"fc_{name}",
                "call_id": f"call_{name}",
                "name": block["tool"],
            }
            events = [{"type": "response.function_call_arguments.delta", "delta": arguments(block)}]
            yield item | {"arguments": ""}, events, {"arguments": arguments(block)}
        else:
            at = {"content_index": 0, "logprobs": []}
            events = [{"type": "response.output_text.delta", "delta": p} | at for p in pieces(block["text"])]
            content = [{"type": "output_text", "text": block["text"], "annotations": []}]
            item = {"type": "message", "id": f"msg_{name}", "role": "assistant", "content": []}
            yield item, events, {"content": content}


class Responses:
    def __init__(self):
        # Only a verified organisation may ask for summaries of the reasoning.
        self.verified = True

    def check(self, body):
        if body.get("reasoning", {}).get("summary") and not self.verified:
            raise Refusal("Your organization must be verified to generate reasoning summaries.")
        items = body["input"]
        reasoned = {item["id"] for item in items if item.get("type") == "reasoning"}
        for item in items:
            if item.get("type") == "reasoning" and item.get("encrypted_content") != signed(item["id"]):
                raise Refusal(
                    "The encrypted content could not be verified.", code="invalid_encrypted_content"
                )
            if item.get("type") == "function_call":
                if "id" in item and f"rs_{item['id'].split('_')[1]}" not in reasoned:
                    raise Refusal(f"Item '{item['id']}' was provided without its required 'reasoning' item.")
                if sum(other.get("call_id") == item["call_id"] for other in items) != 2:
                    raise Refusal(f"No tool output found for function call {item['call_id']}.")

    def events(self, request, reply, number):
        numbers = itertools.count()
        return (event | {"sequence_number": next(numbers)} for event in self._events(request, reply, number))

    def _events(self, request, reply, number):
        body = request.body
        prompt = tokens([body.get("tools", []), body.get("instructions"), body["input"]])
        output, thought = written(reply, body["max_output_tokens"])
        request.usage = {"input_tokens": prompt, "output_tokens": output}
        response = {"id": f"resp_{number}", "object": "response", "created_at": 1, "model": body["model"]}
        yield {"type": "response.created", "response": response | {"status": "in_progress", "output": []}}
        done = []
        for index, (item, events, added) in enumerate(_items(body, reply, number)):
            yield {"type": "response.output_item.added", "output_index": index, "item": item}
            yield from (event | {"item_id": item["id"], "output_index": index} for event in events)
            done.append(item | added | {"status": "completed"})
            yield {"type": "response.output_item.done", "output_index": index, "item": done[-1]}
        if reply.fault:
            return
        usage = request.usage | {
            "total_tokens": prompt + output,
            "input_tokens_details": {"cached_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": thought},
        }
        reason = {"max_tokens": "max_output_tokens", "refusal": "content_filter"}.get(reply.stop)
        status = "incomplete" if reason else "completed"
        ending = {
            "status": status,
            "output": done,
            "usage": usage,
            "incomplete_details": reason and {"reason": reason},
        }
        yield {"type": f"response.{status}", "response": response | ending}

    def framing(self, _):
        return "text/event-stream", server_sent
