"""What a conversation has sent. A model's thinking is bound to all that came before it, so that never changes."""

from typing import Any

from ..core.text import clip
from .models.client import Block, ChatMessage, Prompt, size

# The API adds its own text about tools to a prompt.
OVERHEAD_TOKENS = 1000
PAGE_TOKENS = 8000


def text_block(text: str) -> Block:
    return {"type": "text", "text": text}


class Transcript:
    def __init__(self, prompt: Prompt, pages: int) -> None:
        self.prompt, self._pages = prompt, pages
        # Each call so far with its result, for when the history has to be shortened.
        self.tried: list[str] = []
        # The operator's hints that have been added since the last reply.
        self.hints: list[str] = []
        # The size of the first `_counted` messages, as the API reported it.
        self.tokens = self._counted = 0
        # How many of the messages, and of the calls, are stored with earlier replies.
        self._stored = self._stored_calls = 0

    def unstored(self) -> dict[str, Any]:
        """What has to be stored with the next reply, for `restore` to give the prompt that it answers."""
        prompt = self.prompt
        return ({} if self._stored else {"system": prompt.system, "tools": prompt.tools}) | {
            "kept": self._stored,
            "messages": prompt.messages[self._stored :],
            "tried": self.tried[self._stored_calls :],
            "hints": self.hints,
        }

    def restore(self, sent: dict[str, Any]) -> None:
        """Puts what was sent in place of what would be sent now."""
        prompt = self.prompt
        prompt.system, prompt.tools = sent.get("system", prompt.system), sent.get("tools", prompt.tools)
        prompt.messages[sent["kept"] :] = sent["messages"]
        self.tried[self._stored_calls :] = sent["tried"]
        self.mark_stored()

    def mark_stored(self) -> None:
        self._stored, self._stored_calls, self.hints = len(self.prompt.messages), len(self.tried), []

    def add_reply(self, content: list[Block], tokens: int) -> None:
        self.prompt.messages.append({"role": "assistant", "content": content})
        self.tokens, self._counted = tokens, len(self.prompt.messages)

    def bound(self) -> int:
        """The most tokens that the prompt can take. A PDF is paid for by the page, not by the byte."""
        prompt = self.prompt
        if self._counted:
            return self.tokens + size(prompt.messages[self._counted :])
        return (
            size([prompt.system, prompt.tools, prompt.messages]) + OVERHEAD_TOKENS + self._pages * PAGE_TOKENS
        )

    def compact(self, room: int) -> None:
        each = max(200, min(3000, room // max(1, len(self.tried))))
        record = "\n\n".join([*(clip(entry, each) for entry in self.tried[:-2]), *self.tried[-2:]])
        summary = (
            f"The conversation was shortened. You have tried these, oldest first:\n\n{clip(record, room)}"
        )
        opening = self.prompt.messages[0]["content"][0]
        self.prompt.messages = [{"role": "user", "content": [opening, text_block(summary)]}]
        self.tokens = self._counted = self._stored = 0

    def drop_thinking(self) -> bool:
        """Whether there was any."""
        was = self.prompt.messages
        kept: list[ChatMessage] = [
            message | {"content": [block for block in message["content"] if "thinking" not in block["type"]]}
            for message in was
        ]
        self.prompt.messages, self._stored = kept, 0
        return kept != was
