"""The providers by name: what the part of a model spec before the colon stands for.

Each builder imports its provider's file itself, so that a run loads only what it uses.
"""

import importlib.util
import os
from collections.abc import Callable
from typing import Any

from langchain_core.language_models import BaseChatModel
from pydantic import SecretStr

from wikiskill.clients.registry import client_named
from wikiskill.core.errors import InputError
from wikiskill.core.settings import Role
from wikiskill.models.limits import context_of, reply_limit
from wikiskill.util.text import one_line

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

    base = (role.base_url or "http://localhost:11434").rstrip("/").removesuffix("/v1")
    return OllamaChat(
        model=name,
        url=f"{base}/api/chat",
        key=api_key(role),
        timeout=role.timeout,
        context=context_of(role),
    )


def _openai(name: str, role: Role) -> BaseChatModel:
    from wikiskill.models.providers.openai import OpenAIChat

    base = (role.base_url or "https://api.openai.com/v1").rstrip("/")
    url = base.removesuffix("/chat/completions") + "/chat/completions"
    return OpenAIChat(model=name, url=url, key=api_key(role), timeout=role.timeout)


def _python(name: str, role: Role) -> BaseChatModel:
    raise InputError(f"This workspace's model ({name}) was a Python object. Pass it or --model.")


def _client(name: str, role: Role) -> BaseChatModel:
    from wikiskill.models.providers.client import ClientChat

    return ClientChat(spec=role.spec or "", timeout=role.timeout)


def _langchain(name: str, role: Role) -> BaseChatModel:
    provider = (role.spec or "").partition(":")[0]
    options = {
        "temperature": role.temperature,
        "max_tokens": reply_limit(role),
        "timeout": role.timeout,
        "max_retries": 0,  # Our own retries are counted against the caps.
        "base_url": role.base_url,
        "api_key": api_key(role),
    }
    given = {key: value for key, value in options.items() if value is not None}
    try:
        chat: BaseChatModel = _construct(provider, model=name, **given)
    except ImportError as error:  # Its text names the package to install.
        raise InputError(f"The provider '{provider}' is not installed. {error}") from None
    except Exception as error:
        package = provider.replace("_", "-")
        raise InputError(
            f"Cannot set up {role.spec}: {one_line(str(error), 600).rstrip('.')}. "
            f"If '{provider}' has a LangChain package, run: pip install langchain-{package}. "
            "For any OpenAI-compatible server, use openai:NAME with --base-url."
        ) from None
    return chat


def _construct(provider: str, **options: Any) -> Any:
    from langchain.chat_models import init_chat_model

    try:
        return init_chat_model(model_provider=provider, **options)
    except ValueError as error:
        if "Unsupported" not in str(error) or not importlib.util.find_spec(f"langchain_{provider}"):
            raise
    # Released specs may name any installed `langchain-PROVIDER`, and LangChain lists only some.
    module = importlib.import_module(f"langchain_{provider}")
    class_name = min((name for name in dir(module) if name.startswith("Chat")), key=len)
    return getattr(module, class_name)(**options)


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
