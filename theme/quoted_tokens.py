"""A MkDocs hook that keeps a line from breaking at the space that starts a token: " the"."""

import re
from typing import Any

_NOT_PROSE = r"<(?P<tag>pre|code|script|svg)\b.*?</(?P=tag)>|<[^>]*>"
_OPENING = re.compile(rf'{_NOT_PROSE}|(?P<quote>(?<=[\s(])"(?:<span[^>]*>)?) ', re.S)


def on_page_content(content: str, /, **_: Any) -> str:
    return _OPENING.sub(lambda m: f"{m['quote']}&nbsp;" if m["quote"] else m[0], content)
