"""Spell a token for a reader."""


def show_spaces(piece: str) -> str:
    """Turn spaces into dots, and line ends and tabs into their escapes."""
    return piece.replace(" ", "·").replace("\n", r"\n").replace("\t", r"\t")
