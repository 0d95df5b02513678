"""Ask for a draft and check it. The facts are in the `Shop`, and no reply can change them."""

from collections.abc import Callable
from dataclasses import replace

from modelcall.shop.checks import claim_check, phrase_check
from modelcall.shop.claims import Claim, parse_claims
from modelcall.shop.completions import CallError, TooLargeError, answer_text
from modelcall.shop.prompts import claims_request, draft_request
from modelcall.shop.prose import named_products
from modelcall.shop.records import Shop
from modelcall.shop.status import Brief, Status
from modelcall.shop.transport import Server
from modelcall.shop.window import ask_whole

STALE = "the stock changed while the model wrote, so the table is out of date too; run it again"


def write_brief(
    shop: Shop,
    server: Server,
    reread: Callable[[], Shop] | None = None,
) -> Brief:
    """Return a checked draft, or the reason why there is none."""
    try:
        draft = answer_text(ask_whole(server, draft_request(shop)))
    except TooLargeError as error:
        reason = f"the shop is too large for a draft: {error}"
        brief = Brief(Status.NO_DRAFT, flags=(reason,))
    except CallError as error:
        brief = Brief(Status.NO_DRAFT, flags=(str(error),))
    else:
        brief = Brief(Status.NEEDS_FACTUAL_REVIEW, draft, review(draft, shop, server))
    if reread and has_changed(shop, reread):
        return Brief(Status.STALE_SNAPSHOT, flags=(STALE,))
    return brief


def review(draft: str, shop: Shop, server: Server) -> tuple[str, ...]:
    """Run both checks. If the model gives no claims, then nothing in the draft is covered."""
    try:
        claims, failure = ask_claims(draft, shop, server), []
    except CallError as error:
        claims, failure = [], [f"The model's claims could not be checked: {error}."]
    return (*failure, *phrase_check(draft), *claim_check(draft, claims, shop))


def ask_claims(draft: str, shop: Shop, server: Server) -> list[Claim]:
    """Ask about the products that the draft names, so that a large shop costs no more."""
    if not (named := tuple(named_products(draft, shop))):
        return []
    request = claims_request(draft, replace(shop, products=named))
    return parse_claims(answer_text(ask_whole(server, request)), named)


def has_changed(shop: Shop, reread: Callable[[], Shop]) -> bool:
    try:
        return reread().snapshot != shop.snapshot
    except ValueError:  # It could be read before, so it has been deleted or half rewritten.
        return True
