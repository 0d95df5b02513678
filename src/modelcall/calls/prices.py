"""Vendors' list prices, from the table that the genai-prices library carries."""

from datetime import UTC, datetime, time
from decimal import Decimal
from functools import cache

from genai_prices import Usage, calc_price
from genai_prices.types import PriceCalculation, TieredPrices

from modelcall.calls.costs import Price
from modelcall.vendor import vendor_fact

DATE = vendor_fact("price_list").checked  # Fixed, or the book's results would move with the day.


def price_of(model: str, input_tokens: int = 0) -> Price:
    """Return a model's price for a call with this much input. Some charge more for a long one."""
    listed = _listing(model).model_price

    def rate(kind: str) -> Decimal | None:
        found: Decimal | TieredPrices | None = getattr(listed, f"{kind}_mtok", None)
        if isinstance(found, TieredPrices):
            reached = [tier.price for tier in found.tiers if input_tokens > tier.start]
            return reached[-1] if reached else found.base
        return found

    fresh, output = rate("input"), rate("output")
    if fresh is None or output is None:
        raise ValueError(f"the model {model!r} is not priced by its input and output tokens")
    write, read = rate("cache_write"), rate("cache_read")
    # A vendor that lists no rate for the cache charges for those tokens as for any others.
    write, read = (fresh if each is None else each for each in (write, read))
    return Price(fresh, output, write, read, rate("cache_write_1h"))


def listed_name(model: str) -> str:
    """Return the name under which a model is priced. The list also knows it by others."""
    return _listing(model).model.id


@cache
def _listing(model: str) -> PriceCalculation:
    moment = datetime.combine(DATE, time(8), UTC)  # DeepSeek has discounts at other hours.
    try:
        return calc_price(Usage(), model, genai_request_timestamp=moment)
    except LookupError:
        raise ValueError(f"there is no list price for the model {model!r}") from None
