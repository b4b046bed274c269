"""How many tokens a model may read and write."""

from wikiskill.core.settings import Role

SMALL_CONTEXT = 8192


def context_of(role: Role) -> int:
    runs_at_home = (role.spec or "").startswith(("local:", "ollama:"))
    return role.context or (SMALL_CONTEXT if runs_at_home else 64_000)


def reply_limit(role: Role) -> int:
    return role.max_tokens or min(context_of(role) // 4, 8192)


def is_small(role: Role) -> bool:
    return context_of(role) <= SMALL_CONTEXT if role.small is None else role.small
