"""Topics are made of whole content words in any language, and their sizes follow the texts."""

import random
from collections import Counter

import pytest
from commands import run, write_csv
from planted import SUBJECTS

import gistline
from gistline.data.dataset import Dataset
from gistline.fitting import fit
from gistline.runtime.spec import make_spec

THINGS = [words[:5] for words in list(SUBJECTS.values())[:3]]
LANGUAGES = {
    "ja": ("眺め 温泉 布団|朝食 飲み物 野菜|手続き 予約 従業員",
           "{}も{}も広かったです。|{}や{}がありません。"),
    "th": ("หน้าต่าง เตียง ห้องน้ำ"
           "|ผลไม้ กาแฟ ขนมปัง|พนักงาน บริการ กระเป๋า",
           "{}และ{}ดีมาก|{}กับ{}ไม่ดี"),
    "vi": ("chất_lượng màu_sắc kích_thước|giao_hàng đóng_gói vận_chuyển"
           "|nhân_viên phục_vụ tư_vấn",
           "{} và {} rất|{} với {} không"),
    "ko": ("배송 포장 물건|가격 할인 환불|상담 직원 답변",
           "{}도 {}이 너무 좋아요|{}은 {}을 그냥 그래요"),
    "zh": ("枕頭 房間 窗戶|咖啡 麵包 餐廳|態度 行李 電話", "我們覺得{}和{}很好|雖然{}但是{}還可以"),
}  # fmt: skip


def sentences(subjects, templates, count=180):
    rng = random.Random(0)
    return [
        rng.choice(templates).format(*rng.sample(subjects[row % len(subjects)], 2))
        for row in range(count)
    ]


def train(texts, lang="en", topics=3, **options):
    spec = make_spec(lang=lang, topics=topics, components={"topic_tagger": options})
    return fit(Dataset.from_values(texts), spec)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_topics_are_named_by_whole_content_words(lang):
    subjects, templates = (part.split("|") for part in LANGUAGES[lang])
    subjects = [[word.replace("_", " ") for word in words.split()] for words in subjects]
    model = train(sentences(subjects, templates), lang, settings={"min_docs": 1})
    assert {frozenset(name.split(", ")) for name in model.topic_names} == set(
        map(frozenset, subjects)
    )


def test_links_handles_headers_negations_and_filler_are_no_terms():
    header = "From: ann@mail.town.example\nSubject: hello\n\n"
    templates = ["@shop I don't think the {} is, like, a good {} https://example.com/a1"]
    templates += ["{} and {}"] * 9  # So its words are too rare to be cut for being everywhere.
    model = train([header + text for text in sentences(THINGS, templates)])
    assert set(model.topics.terms) == {word for words in THINGS for word in words}


def test_the_stop_words_of_every_language_that_is_present_are_left_out():
    french = [["colis", "livreur", "camion", "paquet"]]
    texts = sentences(THINGS, ["The {} and the {} were in the car", *["The {} was by the {}"] * 9])
    texts += sentences(french, ["Pourquoi est-ce que le {} est dans une {} pour nous ?"], 60)
    terms = set(train(texts, topics=4).topics.terms)
    assert terms == {"car", *french[0], *(word for words in THINGS for word in words)}


def test_terms_are_shown_as_the_texts_write_them():
    templates = ["pending, {}, {}", "{}, top up, {}", "{}, {}, sci-fi", "{}, {}", "{}; {}"]
    terms = set(train(sentences(THINGS, templates)).topics.terms)
    assert {"pending", "top up", "sci-fi"} <= terms and not {"pend", "top", "sci"} & terms


def test_added_stop_words_join_the_languages_list(tmp_path):
    data = write_csv(tmp_path / "texts.csv", text=sentences(THINGS, ["the {} with {}", "{} or {}"]))
    run("train", data, "-o", tmp_path / "model", "--topics", 3, "--add-stop-words", "pizza, Room")
    terms = set(gistline.load(tmp_path / "model").topics.terms)
    assert terms == {word for words in THINGS for word in words} - {"pizza", "room"}


def test_a_rare_seeded_topic_stays_small_and_sizes_follow_the_texts():
    rng = random.Random(0)
    words = [[f"zo{a}{b}o" for b in "bcdfghjklmnp"] for a in "bcdfghjklmnp"]
    subjects = rng.choices(words, [8, *[1] * 11], k=1500)
    texts = [" ".join(rng.sample(subject, 5)) for subject in subjects]
    rare = ["router", "modem", "password", "network", "antenna"]
    texts += [" ".join(["wifi", *rng.sample(rare, 2), rng.choice(words[0])]) for _ in range(30)]
    model = train(texts, topics=5, seed_words={"Wifi": ["wifi"]}, settings={"max_doc_share": 1})
    sizes = Counter(model.predict(texts).topic)
    assert 25 <= sizes["Wifi"] <= 45
    assert model.topics.lda.alpha.max() > 2 * model.topics.lda.alpha[0]


def test_a_text_that_only_brushes_a_topic_gets_none():
    model = train(sentences(THINGS, ["{} and {}"]))
    word = model.topic_names[0].split(", ")[0]
    stray = f"Arctic terns migrate across vast oceans, past glaciers, islands and a {word}"
    assert model.predict([word, stray]).topic == [model.topic_names[0], None]


def test_a_corpus_that_is_too_small_is_said_to_be(caplog):
    model = train(sentences(THINGS, ["{} and {}"], 30))
    assert "30 texts are too few" in caplog.text
    assert "too few" in gistline.describe_topics(model).caution


def test_a_hyphenated_word_is_listed_once():
    nouns = "robot planet laser alien rocket comet galaxy pilot".split()
    texts = [f"The sci-fi {a} has a {b}." for a in nouns for b in nouns if a != b]
    settings = {"topic_tagger": {"settings": {"max_doc_share": 1.0}}}
    (topic,) = gistline.describe_topics(gistline.train(texts, None, "en", 1, components=settings))
    assert topic.words.count("sci-fi") == 1
