"""From a model spec to a LangChain chat model."""

import importlib
import os
import re

from langchain_core.language_models import BaseChatModel
from pydantic import SecretStr

from wikiskill.clients.registry import client_named
from wikiskill.core.errors import InputError
from wikiskill.core.settings import Role
from wikiskill.util.text import one_line

SMALL_CONTEXT = 8192


def context_of(role: Role) -> int:
    runs_at_home = (role.spec or "").startswith(("local:", "ollama:"))
    return role.context or (SMALL_CONTEXT if runs_at_home else 64_000)


def reply_limit(role: Role) -> int:
    return role.max_tokens or min(context_of(role) // 4, 8192)


def chat_model(role: Role) -> BaseChatModel:
    spec = role.spec or ""
    provider, _, name = spec.partition(":")
    if client_named(spec):
        from wikiskill.models.providers.client import ClientChat

        return ClientChat(spec=spec, timeout=role.timeout)
    if provider == "python":
        raise InputError(
            f"This workspace's model ({name}) was a Python object. Pass it or --model."
        )
    check_spec(spec)
    if provider == "local":
        from wikiskill.models.providers.local import LocalChat
        from wikiskill.models.providers.weights import check_installed

        check_installed()
        return LocalChat(source=name, context=context_of(role))
    if provider == "openai":
        from wikiskill.models.providers.openai import OpenAIChat

        base = (role.base_url or "https://api.openai.com/v1").rstrip("/")
        url = base.removesuffix("/chat/completions") + "/chat/completions"
        return OpenAIChat(model=name, url=url, key=_key(role), timeout=role.timeout)
    if provider == "ollama":
        from wikiskill.models.providers.ollama import OllamaChat

        base = (role.base_url or "http://localhost:11434").rstrip("/").removesuffix("/v1")
        return OllamaChat(
            model=name,
            url=f"{base}/api/chat",
            key=_key(role),
            timeout=role.timeout,
            context=context_of(role),
        )
    return _other_provider(provider, name, role)


def check_spec(spec: str) -> None:
    if not client_named(spec) and not re.fullmatch(r"\w+:.+", spec):
        raise InputError(
            f"'{spec}' is not a model spec. Write the provider first: openai:NAME, ollama:NAME, "
            "anthropic:NAME or local:REPO_OR_GGUF."
        )


def check_key(role: Role) -> None:
    """Before the first request, so that a dry run needs no key."""
    if role.key_variable and not _key(role) and not role.base_url:
        raise InputError(f"{role.spec} needs a key. Set {role.key_variable}, or give --base-url.")


def _key(role: Role) -> SecretStr | None:
    key = os.environ.get(role.key_variable or "", "").strip()
    return SecretStr(key) if key else None


def _other_provider(provider: str, name: str, role: Role) -> BaseChatModel:
    try:
        package = importlib.import_module(f"langchain_{provider}")
        class_name = min((n for n in dir(package) if n.startswith("Chat")), key=len)
    except (ImportError, ValueError):
        raise InputError(
            f"The provider '{provider}' is not installed. If that is its LangChain name, run: "
            f"pip install langchain-{provider.replace('_', '-')}"
        ) from None
    options = {
        "temperature": role.temperature,
        "max_tokens": reply_limit(role),
        "timeout": role.timeout,
        "max_retries": 0,  # Our own retries are counted against the caps.
        "base_url": role.base_url,
        "api_key": _key(role),
    }
    try:
        given = {key: value for key, value in options.items() if value is not None}
        chat: BaseChatModel = getattr(package, class_name)(model=name, **given)
    except Exception as error:
        raise InputError(f"Cannot set up {role.spec}: {one_line(str(error), 300)}") from None
    return chat
