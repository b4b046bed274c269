"""The providers by name: what the part of a model spec before the colon stands for.

Each builder imports its provider's file itself, so that a run loads only what it uses.
"""

import os
import re
from collections.abc import Callable
from urllib.parse import urlsplit

from langchain_core.language_models import BaseChatModel
from pydantic import SecretStr

from wikiskill.clients.registry import client_named
from wikiskill.core.errors import InputError
from wikiskill.core.settings import Role
from wikiskill.models.base import OwnChatModel
from wikiskill.models.limits import context_of
from wikiskill.models.providers.makers import effort_of

Builder = Callable[[str, Role], BaseChatModel]
"""Makes a chat model from the part of the spec after the colon, and the role's settings."""


def api_key(role: Role) -> SecretStr | None:
    key = os.environ.get(role.key_variable or "", "").strip()
    return SecretStr(key) if key else None


def _local(name: str, role: Role) -> BaseChatModel:
    from wikiskill.models.providers.local import LocalChat
    from wikiskill.models.providers.weights import check_installed

    check_installed()
    return LocalChat(source=name, context=context_of(role))


def _ollama(name: str, role: Role) -> BaseChatModel:
    from wikiskill.models.providers.ollama import OllamaChat

    host = role.base_url or os.environ.get("OLLAMA_HOST") or "localhost"
    if "://" not in host:  # As Ollama reads it.
        host = f"http://{host}" if re.search(r":\d+(?:/|$)", host) else f"http://{host}:11434"
    return OllamaChat(
        model=name,
        url=f"{host.rstrip('/').removesuffix('/v1')}/api/chat",
        key=api_key(role),
        timeout=role.timeout,
        headers=role.headers,
        extra_body=role.extra_body,
        context=context_of(role),
        think=role.reasoning,
    )


def openai_server(role: Role) -> str | None:
    """None stands for OpenAI's own."""
    named = role.base_url or os.environ.get("OPENAI_BASE_URL") or os.environ.get("OPENAI_API_BASE")
    return None if not named or urlsplit(named).hostname == "api.openai.com" else named


def _openai(name: str, role: Role) -> BaseChatModel:
    from wikiskill.models.providers.openai import OpenAIChat

    server = openai_server(role)
    parts = urlsplit(server or "")
    base = parts._replace(path=parts.path.rstrip("/").removesuffix("/chat/completions"))

    def official() -> OwnChatModel:
        from wikiskill.models.providers.packaged import packaged

        # With no key of its own, the package would send OPENAI_API_KEY to this server.
        key = api_key(role) or SecretStr("none")
        address = base.geturl() or (role.base_url and "https://api.openai.com/v1")
        return packaged(name, role.model_copy(update={"base_url": address}), key)

    if server is None or role.api == "responses":
        return official()
    effort = {} if role.reasoning is None else {"reasoning_effort": effort_of(role)}
    return OpenAIChat(
        model=name,
        url=base._replace(path=f"{base.path}/chat/completions").geturl(),
        key=api_key(role),
        timeout=role.timeout,
        headers=role.headers,
        extra_body=effort | role.extra_body,
        responses=None if role.api else official,
    )


def _python(name: str, role: Role) -> BaseChatModel:
    raise InputError(f"This workspace's model ({name}) was a Python object. Pass it or --model.")


def _client(name: str, role: Role) -> BaseChatModel:
    from wikiskill.models.providers.client import ClientChat

    return ClientChat(spec=role.spec or "", timeout=role.timeout)


def _langchain(name: str, role: Role) -> BaseChatModel:
    from wikiskill.models.providers.packaged import packaged

    return packaged(name, role, api_key(role))


PROVIDERS: dict[str, Builder] = {
    "local": _local,
    "ollama": _ollama,
    "openai": _openai,
    "python": _python,
}
"""A new provider is a chat model in a file of this folder, a builder above and a row here."""


def builder_of(provider: str) -> Builder:
    """A name that is neither a coding client nor in `PROVIDERS` is left to LangChain."""
    if client_named(provider):
        return _client
    return PROVIDERS.get(provider, _langchain)
