"""Column names that hint at a role. They choose among columns whose values fit the role."""

import re
import unicodedata

TEXT_NAMES = frozenset(
    """text texts review reviews comment comments message messages body content contents sentence
    sentences tweet tweets document description utterance question query feedback post abstract
    phrase headline sms texte texto testo tekst kommentar commentaire comentario текст
    文本 评论 内容 评论内容 正文 本文 評論 內容""".split()  # noqa: SIM905
)
# These name the label even when another column has few values too.
CERTAIN_LABEL_NAMES = frozenset(
    {"label", "labels", "cats", "accept", "class", "target", "标签", "標籤"}
)
# These name a verdict on the text, so they are preferred to columns with unknown names.
VERDICT_NAMES = frozenset(
    "sentiment polarity rating ratings star stars score overall 情感 评分 評分".split()  # noqa: SIM905
)
# A name such as "category" often describes the product or the sender. So, unlike a verdict, it is
# not preferred to another column of few values.
_LIKELY_LABEL_NAMES = VERDICT_NAMES | frozenset(
    """category categories tag tags intent topic topics emotion genre genres classes kategorie
    categoria catégorie etiqueta 类别 分类 類別 分類""".split()  # noqa: SIM905
)
LABEL_NAMES = CERTAIN_LABEL_NAMES | _LIKELY_LABEL_NAMES
KNOWN_NAMES = TEXT_NAMES | LABEL_NAMES | {"id", "title"}
# These often have few values, and are about a row without being its class.
_BOOKKEEPING_WORDS = frozenset(
    "id uuid index hash url date time timestamp split fold answer annotator".split()  # noqa: SIM905
)


def name_key(name: str) -> str:
    """A name without its case, spacing or invisible marks."""
    return " ".join(unicodedata.normalize("NFKC", name).replace("\ufeff", "").split()).casefold()


def last_word(name: str) -> str:
    """What a compound name is a kind of: "text" for review_text and for reviewText."""
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    return name_key(words[-1]) if words else ""


def is_bookkeeping(name: str) -> bool:
    """Whether the name is that of an id, a date or the like."""
    # pandas writes an index that it has read back as "Unnamed: 0".
    return last_word(name) in _BOOKKEEPING_WORDS or name.startswith("Unnamed: ")


def numbers_labels(name: str) -> bool:
    """Whether the name is that of a label's number, as "Class Index" and category_id are."""
    return last_word(re.sub(r"(?i)(id|index)$", "", name)) in LABEL_NAMES
