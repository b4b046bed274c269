"""What each maker's LangChain package calls our settings."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any
from urllib.parse import parse_qs, urlsplit

from packaging.version import Version

from wikiskill.core.settings import Role

Arguments = dict[str, Any]
AZURE_VERSION = "2025-04-01-preview"
OLDEST_TESTED = {
    "langchain-anthropic": "1.9",
    "langchain-aws": "1.7",
    "langchain-deepseek": "1.0",
    "langchain-google-genai": "4.6",
    "langchain-openai": "1.8.11",
    "langchain-openrouter": "0.2.7",
}


@dataclass(frozen=True)
class Maker:
    """One provider. `arguments` are those that differ from LangChain's common ones."""

    package: str
    arguments: Callable[[Role], Arguments]
    key_variable: str = ""
    """The one that its package reads by itself."""
    cache_mark: str = ""
    """How it is asked to cache a prompt: `anthropic` or `bedrock`. Others do so unasked."""
    closer: str = ""
    """The attribute path from its chat model to the method that closes its connections."""

    def caveat(self) -> str:
        """Installers pick old releases to settle a conflict, and some of those fail or hang."""
        installed, oldest = version(self.package), OLDEST_TESTED[self.package]
        if Version(installed) >= Version(oldest):
            return ""
        return (
            f"{self.package} {installed} is older than wikiskill is tested with. If calls fail or "
            f"hang, run: pip install '{self.package}>={oldest}'"
        )


def effort_of(role: Role) -> str | None:
    if isinstance(role.reasoning, bool):
        return "medium" if role.reasoning else "none"
    return role.reasoning


def _openai(role: Role) -> Arguments:
    common = {"default_headers": role.headers, "extra_body": role.extra_body}
    if role.api == "chat":
        return common | {"use_responses_api": False, "reasoning_effort": effort_of(role)}
    return common | {
        "use_responses_api": True,
        "output_version": "responses/v1",
        # Nothing is kept at OpenAI, so the reasoning has to travel with the conversation.
        "store": False,
        "include": ["reasoning.encrypted_content"],
        "reasoning": {"effort": effort_of(role)} if effort_of(role) else None,
    }


def _azure(role: Role) -> Arguments:
    parts = urlsplit(role.base_url or "")
    usual = os.environ.get("OPENAI_API_VERSION") or AZURE_VERSION
    own = {
        "base_url": None,
        "azure_endpoint": f"{parts.scheme}://{parts.netloc}" if role.base_url else None,
        "api_version": parse_qs(parts.query).get("api-version", [usual])[0],
    }
    return _openai(role.model_copy(update={"api": role.api or "chat"})) | own


def _deepseek(role: Role) -> Arguments:
    switch = {}
    if role.reasoning is not None:
        switch = {"thinking": {"type": "enabled" if role.reasoning else "disabled"}}
    return {
        "base_url": None,
        "api_base": role.base_url,
        "default_headers": role.headers,
        "extra_body": switch | role.extra_body,
        "reasoning_effort": role.reasoning if isinstance(role.reasoning, str) else None,
    }


def _claude_thinking(role: Role) -> Arguments:
    if role.reasoning is None:
        return {}
    thinking: Arguments = {"thinking": {"type": "adaptive" if role.reasoning else "disabled"}}
    if isinstance(role.reasoning, str):
        thinking["output_config"] = {"effort": role.reasoning}
    return thinking


def _anthropic(role: Role) -> Arguments:
    body = {"extra_body": role.extra_body} if role.extra_body else {}
    return {"default_headers": role.headers, "model_kwargs": body, **_claude_thinking(role)}


def _bedrock(role: Role) -> Arguments:
    is_claude = "claude" in (role.spec or "")
    return {
        "timeout": round(role.timeout),
        "default_headers": role.headers,
        "reasoning_effort": None if is_claude else effort_of(role),
        "additional_model_request_fields": (_claude_thinking(role) if is_claude else {})
        | role.extra_body,
    }


def _gemini(role: Role) -> Arguments:
    return {
        "max_retries": 1,  # It counts the first try too.
        "additional_headers": role.headers,
        "thinking_level": role.reasoning if isinstance(role.reasoning, str) else None,
        "thinking_budget": {True: -1, False: 0}.get(role.reasoning),  # type: ignore[arg-type]
        **role.extra_body,
    }


def _openrouter(role: Role) -> Arguments:
    return {
        "timeout": round(role.timeout * 1000),
        "default_headers": role.headers,
        "reasoning": {"effort": effort_of(role)} if effort_of(role) else None,
        "model_kwargs": role.extra_body,
    }


_OPENAI_CLOSER = "root_async_client.close"
MAKERS = {
    "openai": Maker("langchain-openai", _openai, "OPENAI_API_KEY", closer=_OPENAI_CLOSER),
    "azure_openai": Maker(
        "langchain-openai", _azure, "AZURE_OPENAI_API_KEY", closer=_OPENAI_CLOSER
    ),
    "anthropic": Maker(
        "langchain-anthropic",
        _anthropic,
        "ANTHROPIC_API_KEY",
        cache_mark="anthropic",
        closer="_async_client.close",
    ),
    "google_genai": Maker("langchain-google-genai", _gemini, "GOOGLE_API_KEY", closer="aclose"),
    "bedrock_converse": Maker(
        "langchain-aws", _bedrock, "your AWS credentials", cache_mark="bedrock"
    ),
    "openrouter": Maker(
        "langchain-openrouter",
        _openrouter,
        "OPENROUTER_API_KEY",
        cache_mark="anthropic",
        closer="client.sdk_configuration.async_client.aclose",
    ),
    "deepseek": Maker("langchain-deepseek", _deepseek, "DEEPSEEK_API_KEY", closer=_OPENAI_CLOSER),
}
ALSO_CALLED = {"bedrock": "bedrock_converse"}
"""Only the Converse API has tools, reasoning and caching for all of Bedrock's models."""


def maker_of(spec: str) -> Maker | None:
    provider = spec.partition(":")[0]
    return MAKERS.get(ALSO_CALLED.get(provider, provider))
