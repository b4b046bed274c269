"""From a model spec to a LangChain chat model."""

import re

from langchain_core.language_models import BaseChatModel

from wikiskill.clients.registry import client_named
from wikiskill.core.errors import InputError
from wikiskill.core.settings import Role
from wikiskill.models.providers.makers import maker_of
from wikiskill.models.providers.registry import api_key, builder_of, openai_server


def chat_model(role: Role) -> BaseChatModel:
    spec = role.spec or ""
    check_spec(spec)
    provider, _, name = spec.partition(":")
    return builder_of(provider)(name, role)


def check_spec(spec: str) -> None:
    if not client_named(spec) and not re.fullmatch(r"\w+:.+", spec):
        raise InputError(
            f"'{spec}' is not a model spec. Write the provider first: openai:NAME, ollama:NAME, "
            "anthropic:NAME or local:REPO_OR_GGUF."
        )


def check_key(role: Role) -> None:
    """Before the first request, so that a dry run needs no key."""
    if role.key_variable and not api_key(role) and not role.base_url and not openai_server(role):
        raise InputError(f"{role.spec} needs a key. Set {role.key_variable}, or give --base-url.")


def key_variable_of(role: Role) -> str:
    maker, provider = maker_of(role.spec or ""), (role.spec or "").partition(":")[0]
    return role.key_variable or (maker.key_variable if maker else f"{provider.upper()}_API_KEY")
