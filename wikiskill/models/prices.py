"""What a model costs: from the settings, or else from the genai-prices package."""

from urllib.parse import urlsplit

from wikiskill.core.settings import Price, Role


def price_of(role: Role) -> Price | None:
    """None where the price is unknown, which is not the same as free."""
    provider, _, name = (role.spec or "").partition(":")
    if role.price is not None:
        return role.price
    if provider == "local" or (provider == "ollama" and "cloud" not in name):
        return Price()
    # What someone's own server charges has nothing to do with the name of its model.
    if not name or urlsplit(role.base_url or "").hostname in ("localhost", "127.0.0.1", "::1"):
        return None
    import genai_prices as prices

    def per_million(usage: prices.Usage) -> float:
        if role.base_url:
            found = prices.calc_price(usage, name, provider_api_url=role.base_url)
        else:
            found = prices.calc_price(usage, name, provider_id=provider.split("_")[0])
        return float(found.total_price) * 1000

    try:
        return Price(
            input=per_million(prices.Usage(input_tokens=1000, output_tokens=0)),
            output=per_million(prices.Usage(input_tokens=0, output_tokens=1000)),
        )
    except LookupError:
        return None


def cost_of(price: Price | None, input_tokens: int = 0, output_tokens: int = 0) -> float | None:
    if price is None:
        return None
    return price.call + (price.input * input_tokens + price.output * output_tokens) / 1e6
