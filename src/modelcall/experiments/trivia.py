"""Questions about the shop, for chapters 12 and 17. The facts are made up: no model knows them."""

import re
from typing import NamedTuple

from modelcall.calls.quotes import NOT_FOUND

# For each flavour, the records lack one fact of the three.
RECORDS: dict[str, dict[str, str]] = {
    "vanilla": {"town": "Ludlow", "shelf": "4"},
    "chocolate": {"town": "Truro", "year": "2009"},
    "strawberry": {"shelf": "11", "year": "2016"},
    "pistachio": {"town": "Hexham", "shelf": "7"},
    "mango": {"town": "Whitby", "year": "2021"},
    "coffee": {"shelf": "9", "year": "2012"},
    "lemon": {"town": "Kendal", "shelf": "6"},
    "caramel": {"town": "Buxton", "year": "2018"},
    "coconut": {"shelf": "14", "year": "2007"},
    "cherry": {"town": "Penrith", "shelf": "8"},
    "banana": {"town": "Totnes", "year": "2014"},
    "mint": {"shelf": "3", "year": "2019"},
    "ginger": {"town": "Alnwick", "shelf": "12"},
    "peach": {"town": "Oban", "year": "2011"},
    "hazelnut": {"shelf": "5", "year": "2023"},
}
WORDINGS = {
    "town": ("Our {} is made in {}.", "In which town is our {} made?"),
    "shelf": ("Our {} is kept on shelf {}.", "On which shelf is our {} kept?"),
    "year": ("We first sold {} in {}.", "In which year did we first sell {}?"),
}


class Question(NamedTuple):
    text: str
    answer: str | None  # None if the records do not say.


DOCUMENTS = [
    WORDINGS[topic][0].format(flavour, value)
    for flavour, facts in RECORDS.items()
    for topic, value in facts.items()
]
QUESTIONS = [
    Question(asking.format(flavour), facts.get(topic))
    for flavour, facts in RECORDS.items()
    for topic, (_, asking) in WORDINGS.items()
]


def grade(reply: str, question: Question) -> str:
    """The fixed reply is "declined". Any other is "right" if it has the answer."""
    if NOT_FOUND.lower() in reply.lower():
        return "declined"
    words = re.findall(r"\w+", reply.lower())
    return "right" if question.answer and question.answer.lower() in words else "wrong"
