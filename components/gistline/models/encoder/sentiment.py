"""Ready-made descriptions of the sentiment classes. They are model-written."""

from collections.abc import Iterable

from gistline.data.labels import label_key

_POSITIVE = (
    "positive",
    "This is great.",
    "I loved it.",
    "Excellent, I recommend it.",
    "I am very happy with it.",
    "It was good and worth the money.",
    "Wonderful and enjoyable.",
    "It works well, thank you.",
    "A positive review: five stars.",
)
_NEGATIVE = (
    "negative",
    "This is terrible.",
    "I hated it.",
    "Awful, I do not recommend it.",
    "I am very disappointed with it.",
    "It was bad and a waste of money.",
    "Boring and annoying.",
    "It does not work, and nobody helps.",
    "A negative review: one star.",
)
_NEUTRAL = (
    "neutral",
    "This is okay.",
    "I have no opinion of it.",
    "Average, neither good nor bad.",
    "I am neither happy nor unhappy with it.",
    "It was as expected for the money.",
    "Plain and ordinary.",
    "It arrived on Monday, and I have a question.",
    "A neutral review: three stars.",
)
_DESCRIPTIONS: dict[str, tuple[str, ...]] = {
    "positive": _POSITIVE,
    "pos": _POSITIVE,
    "negative": _NEGATIVE,
    "neg": _NEGATIVE,
    "neutral": _NEUTRAL,
}


def sentiment_descriptions(names: Iterable[str]) -> list[tuple[str, ...]]:
    """Some sentences for each class, or nothing unless every class is a sentiment."""
    found = [_DESCRIPTIONS.get(label_key(name), ()) for name in names]
    return found if all(found) else []
