"""Choose who answers: the book's own model, or a server that is running somewhere."""

import httpx2

from modelcall.calls.addresses import checked_address
from modelcall.hub.catalogue import SMOLLM2_LARGER
from modelcall.shop.transport import Server

LOCAL_DEADLINE = 600  # Seconds. NumPy takes minutes to read a full window.


def local_server(model: str = SMOLLM2_LARGER, deadline: float | None = None) -> Server:
    """Return the book's server, running inside this process."""
    from modelcall.server import create_app, served_model

    served_model(model)  # A download should not count against the deadline.
    in_process = httpx2.WSGITransport(create_app(seed=0))
    return Server("http://localhost/v1", model, deadline or LOCAL_DEADLINE, in_process=in_process)


def live_server(address: str, model: str, deadline: float, key: str | None = None) -> Server:
    """Return the server at an address. One with no path gets the usual `/v1`."""
    address = checked_address(address).removesuffix("/chat/completions")
    if key is not None and not (key.isascii() and key.isprintable()):
        raise ValueError("the key has a character that cannot go in a header")
    has_path = httpx2.URL(address).path != "/"
    return Server(address if has_path else f"{address}/v1", model, deadline, key)
