"""The models of a run, one for each role that is used."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from wikiskill.core.errors import InputError
from wikiskill.core.plugins import object_name
from wikiskill.core.settings import Settings
from wikiskill.models.budget import Budget
from wikiskill.models.cache import Cache
from wikiskill.models.channel import Channel
from wikiskill.models.model import Model
from wikiskill.models.specs import chat_model


@dataclass
class ModelPool:
    """Builds each role's model on first use, under one budget and one cache."""

    settings: Settings
    objects: Mapping[str, Any] = field(default_factory=dict)
    """What a Python caller passed in place of names, which may include chat models."""
    budget: Budget = field(default_factory=Budget)
    cache: Cache = field(default_factory=Cache)
    built: dict[str, Model] = field(default_factory=dict, init=False)

    def get(self, role_name: str) -> Model:
        if role_name not in self.built:
            self.built[role_name] = self._build(role_name)
        return self.built[role_name]

    async def aclose(self) -> None:
        for model in self.built.values():
            await model.aclose()

    def _build(self, role_name: str) -> Model:
        role = self.settings.role(role_name)
        if role.spec is None:
            flag = "--model" if role_name == "model" else "--optimizer"
            raise InputError(f"No {role_name} is set. Add {flag} SPEC, such as {flag} openai:NAME.")
        given = [chat for chat in self.objects.values() if object_name(chat) == role.spec]
        chat = given[0] if given else chat_model(role)
        channel = Channel(chat, role, self.budget, self.settings.retries, self.settings.concurrency)
        return Model(channel, self.cache)
