"""Check the address of a server that someone has typed."""

import httpx2


def checked_address(address: str) -> str:
    """Return the address, without a last slash. No error quotes it, in case it has a password."""
    try:
        url = httpx2.URL(address)
    except httpx2.InvalidURL:
        raise ValueError("the server's address is not a URL") from None
    if url.scheme not in ("http", "https") or not url.host or not 0 <= (url.port or 0) <= 65_535:
        raise ValueError("the server's address must be like http://HOST:PORT/v1, or https://")
    if url.userinfo or "?" in address or "#" in address:  # It is printed, and goes in receipts.
        raise ValueError("the server's address may not hold a password, a ? or a #")
    return str(url).rstrip("/")
