"""What an endpoint's error means for the run. Providers tell most causes apart only in their words."""

import re
import ssl

import httpx2

from ..job import Model
from .client import Fatal, NoRoom, Rejected, StaleThinking, TooLong, Transient, credentials_of

# Gemini speaks of quota and billing in a plain rate limit too, so those two words alone are not here.
_SPENT = re.compile(
    r"credit balance|insufficient[_ ](quota|balance|credit)|spend(ing)?[_ ](limit|cap)|usage limit"
    r"|billing_(error|hard_limit|not_active)"
)
_STALE = re.compile(r"signature.{1,9}in.{1,3}thinking|thinking.*cannot be modified|invalid_encrypted_content")
_NO_ROOM = re.compile(
    r"max_(completion_|output_)?tokens.*(too large|range|>|at most|exceed)|exceed.*max_tokens"
    r"|in the completion|requested \d+ output tokens"
)
_TOO_LONG = re.compile(
    r"too long|context[_ ](length|window|size|limit)|input token count.*exceeds|maximum model length"
)
_ABOUT_CONTENT = re.compile(
    r"^messages[.:\[]|\bpdf\b|invalid_prompt|content[_ ](filter|policy|management)|content exists risk|flagged"
)


def _words(body: object) -> tuple[str, str]:
    """The message in an error's body, and the whole body as text."""
    found = re.search(r"""["']message["']: ?(["'])((?:\\.|.)*?)\1""", whole := str(body))
    return " ".join((found[2] if found else whole).split())[:300], whole


def classify(status: int, body: object, wait: float, model: Model) -> Exception:
    """A refusal is held against a conversation only if it is about its content. Any other stops the run."""
    message, whole = _words(body)
    lowered = f"{message} {whole}".lower()
    if status == 402 or (status < 500 and _SPENT.search(lowered)):
        return Fatal(f"The account has no credit left, or has reached its spend limit ({message}).")
    if status in (401, 403):
        return Fatal(f"The endpoint refused the key ({message}). Check {credentials_of(model)}.")
    if status == 404:
        return Fatal(
            f"The endpoint does not know the model {model.name}, or its address is wrong ({message})."
        )
    if status in (200, 408, 409, 424, 429, 499) or (status >= 500 and status != 501):
        return Transient(f"The endpoint is busy or down ({message or status}).", wait)
    if _STALE.search(lowered):
        return StaleThinking(f"The endpoint rejected the request ({message}).")
    if _NO_ROOM.search(lowered):
        return NoRoom(message)
    if status == 413 or _TOO_LONG.search(lowered):
        return TooLong(message)
    if _ABOUT_CONTENT.search(lowered):
        return Rejected(f"The endpoint rejected the request ({message}).")
    return Fatal(f"The endpoint refuses requests for {model.name} ({status}: {message}).")


def broken(error: BaseException, model: Model) -> Exception:
    """What it means that no whole answer came. Waiting mends neither a malformed address nor a certificate."""
    cause: BaseException | None = error
    told = type(error).__name__
    while cause:
        if isinstance(cause, Fatal):
            return cause
        told = " ".join(str(cause).split())[:200] or told
        if isinstance(cause, ssl.SSLCertVerificationError | httpx2.UnsupportedProtocol | httpx2.InvalidURL):
            return Fatal(f"The endpoint of {model.name} cannot be used ({told}). Check its address.")
        cause = cause.__cause__ or cause.__context__
    return Transient(f"The endpoint cannot be reached, or its reply broke off ({told}).")


def require_stream(response: httpx2.Response, model: Model) -> None:
    """A wrong address often leads to a web page, which would look like a reply that broke off every time."""
    if response.status_code == 200 and "html" in response.headers.get("content-type", ""):
        raise Fatal(f"The endpoint of {model.name} answers with a web page. Check its address.")
