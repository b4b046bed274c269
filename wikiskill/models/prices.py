"""What a model costs: from the settings, or else from the genai-prices package."""

from typing import Any
from urllib.parse import urlsplit

from wikiskill.core.settings import Price, Role

CLAUDE_CACHE_SHARES = 0.1, 1.25
"""Of the input price: to read, and to write."""


def price_of(role: Role) -> Price | None:
    """None where the price is unknown, which is not the same as free."""
    provider, _, name = (role.spec or "").partition(":")
    if role.price is not None:
        return _with_cache_rates(role.price, role)
    if provider == "local" or (provider == "ollama" and "cloud" not in name):
        return Price()
    # What someone's own server charges has nothing to do with the name of its model.
    if not name or urlsplit(role.base_url or "").hostname in ("localhost", "127.0.0.1", "::1"):
        return None
    return _listed(name, provider.split("_")[0], role.base_url)


def _with_cache_rates(price: Price, role: Role) -> Price:
    """A price that names none has the discount that is listed for its model, or Claude's."""
    provider, _, name = (role.spec or "").partition(":")
    read, write = CLAUDE_CACHE_SHARES if provider == "anthropic" else (1.0, 1.0)
    is_the_makers = not role.base_url and price.input > 0
    if is_the_makers and (listed := _listed(name, provider.split("_")[0], None)) and listed.input:
        read = (listed.cached_input or 0) / listed.input
        write = (listed.cache_write or 0) / listed.input
    usual = {"cached_input": read * price.input, "cache_write": write * price.input}
    return Price(**usual | price.model_dump(exclude_none=True))


def _listed(name: str, provider: str, url: str | None) -> Price | None:
    import genai_prices as prices

    def per_million(**tokens: int) -> float:
        where: dict[str, Any] = {"provider_api_url": url} if url else {"provider_id": provider}
        return float(prices.calc_price(prices.Usage(**tokens), name, **where).total_price) * 1000

    try:
        return Price(
            input=per_million(input_tokens=1000),
            output=per_million(output_tokens=1000),
            cached_input=per_million(input_tokens=1000, cache_read_tokens=1000),
            cache_write=per_million(input_tokens=1000, cache_write_tokens=1000),
        )
    except LookupError:
        return None


def cost_of(
    price: Price | None,
    input_tokens: int = 0,
    output_tokens: int = 0,
    cached: int = 0,
    written: int = 0,
) -> float | None:
    """`cached` and `written` are the input tokens that came from the cache, and went to it."""
    if price is None:
        return None
    read_rate = price.input if price.cached_input is None else price.cached_input
    write_rate = price.input if price.cache_write is None else price.cache_write
    given = (
        price.input * (input_tokens - cached - written) + read_rate * cached + write_rate * written
    )
    return price.call + (given + price.output * output_tokens) / 1e6


def worst_cost(price: Price | None, input_tokens: int, output_tokens: int) -> float | None:
    is_dearer_written = price and (price.cache_write or 0) > price.input
    return cost_of(price, input_tokens, output_tokens, 0, input_tokens if is_dearer_written else 0)
