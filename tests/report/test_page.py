"""The page as a reader meets it, in a browser."""

import colorsys
import re

import pytest
from planted import chinese_reviews, reviews, subject_labels, topic_corpus

import gistline
from gistline.data.dataset import Dataset
from gistline.report import write_report

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>"


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def images_are_drawn(page):
    return page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")


@pytest.fixture(scope="module")
def report(nlp, tmp_path_factory):
    texts, labels = reviews(200, seed=1)
    labels[0] = "pos"
    path = tmp_path_factory.mktemp("report") / "report.html"
    write_report(nlp, Dataset.from_values(texts, labels), path)
    return path


def test_choosing_a_topic_shows_its_words_texts_and_leans(nlp, report, visit):
    page = visit(report)
    for topic in gistline.describe_topics(nlp):
        page.click(f"button[name=topic][value='{topic.id}']")
        panel = page.locator("[data-topic]:visible")
        assert panel.locator("h3").inner_text() == topic.name
        assert panel.locator(".words .tag").all_inner_texts()[:10] == topic.words
        assert panel.locator("blockquote").count() == 3
        assert sorted(panel.locator("td:first-child").all_inner_texts()) == ["neg", "pos"]


def test_terms_switch_by_length(nlp, report, visit):
    page = visit(report)
    for length in (1, 2):
        page.click(f"button[name=length][value='{length}']")
        strongest = gistline.strongest_terms(nlp, 40, length)
        expected = [term for label in ("neg", "pos") for term, _ in strongest[label]]
        assert page.locator("[data-length]:visible li bdi").all_inner_texts() == expected


def test_a_mistake_shows_its_row_and_its_evidence(report, visit):
    mistake = visit(report).locator("#mistakes article").first
    assert "row 1" in mistake.inner_text()
    assert mistake.locator("blockquote").inner_text() == reviews(1, seed=1)[0][0]
    assert mistake.locator("mark").count() > 0


def test_the_page_fits_a_phone_and_draws_its_charts(report, visit):
    page = visit(report, width=320)
    assert fits(page) and images_are_drawn(page)
    assert page.locator("img").count() == 4


def test_markup_in_texts_labels_and_topic_names_shows_as_text(tmp_path, visit):
    texts, labels = reviews(120)
    names = {"neg": MARKUP, "pos": "$\\oops{$ & \x01"}
    texts, labels = (
        [f"{MARKUP} \ud800 {text}" for text in texts],
        [names[label] for label in labels],
    )
    nlp = gistline.train(texts, labels, lang="en", topics=2, tune=False)
    nlp.get_pipe("topic_tagger").rename(0, MARKUP)
    labels[0] = labels[1]
    write_report(nlp, Dataset.from_values(texts, labels), tmp_path / "r.html", title=MARKUP)
    page = visit(tmp_path / "r.html")
    page.click("button[name=topic][value='0']")
    for place in ("h1", "#scores table", "#mistakes blockquote", "[data-topic]:visible h3"):
        assert MARKUP in page.locator(place).first.inner_text()
    assert page.locator("script").count() == 1 and images_are_drawn(page)


def test_many_labels_are_chosen_from_a_list(tmp_path, visit):
    _, words = topic_corpus(19, count=1)
    words = [word for topic in words for word in topic][:77]
    texts = [f"{word} and {words[copy]} {word}" for word in words for copy in range(6)]
    labels = [f"a_rather_long_name_for_{text.split()[0]}" for text in texts]
    nlp = gistline.train(texts, labels, lang="en", topics=0, tune=False)
    write_report(nlp, Dataset.from_values(texts, labels), tmp_path / "r.html")
    page = visit(tmp_path / "r.html", width=360)
    page.select_option("select[name=label]", label=labels[-1])
    assert words[-1] in page.locator("[data-label]:visible li").first.inner_text()
    assert page.locator("[name=label] option").count() == 77 and fits(page)


def test_multilabel_data_gets_micro_f1_and_no_confusion_matrix(tmp_path, visit):
    texts, moods = reviews(160)
    labels = list(zip(moods, subject_labels(160), strict=True))
    nlp = gistline.train(texts, labels, lang="en", topics=0, tune=False)
    labels[0] = ("pos", "unheard of")
    write_report(nlp, Dataset.from_values(texts, labels), tmp_path / "r.html")
    text = visit(tmp_path / "r.html").inner_text("main")
    assert "Micro F1" in text and "unheard of" in text and "Confusion matrix" not in text


def test_a_mistake_marks_only_its_wrong_labels_and_names_the_highlighted_one(tmp_path, visit):
    texts, moods = reviews(160)
    nlp = gistline.train(texts, list(zip(moods, subject_labels(160), strict=True)), "en", 0, False)
    texts = ["The pizza was superb.", "The pillow was awful."]
    labels = [["food", "neg"], ["hotel", "neg", "film"]]
    write_report(nlp, Dataset.from_values(texts, labels), tmp_path / "r.html")
    page = visit(tmp_path / "r.html")
    for word, missed, wrong, about in (
        ("pizza", "neg", ["pos"], "pos"),
        ("pillow", "film", [], "film"),
    ):
        card = page.locator("#mistakes article", has_text=word)
        assert card.locator(".missed").all_inner_texts() == [missed]
        assert card.locator(".wrong").all_inner_texts() == wrong
        assert card.locator(".legend").inner_text().endswith(f"for or against “{about}”.")

    def hues(selector):
        script = "all => all.map(getComputedStyle).flatMap(s => [s.color, s.backgroundColor])"
        colours = (
            re.findall(r"[\d.]+", c)[:3] for c in page.eval_on_selector_all(selector, script)
        )
        triples = (colorsys.rgb_to_hsv(*map(float, colour)) for colour in colours)
        return {round(12 * hue) for hue, saturation, _ in triples if saturation > 0.6}

    assert len(hues("blockquote mark")) == 2 and hues(".verdict .tag")
    assert hues("blockquote mark").isdisjoint(hues(".verdict .tag"))


def test_chinese_is_shown_and_highlighted(tmp_path, visit):
    texts, labels = chinese_reviews(120)
    nlp = gistline.train(texts, labels, lang="zh", topics=2, tune=False)
    labels[0] = "pos"
    write_report(nlp, Dataset.from_values(texts, labels), tmp_path / "r.html")
    page = visit(tmp_path / "r.html", width=360)
    assert page.inner_text("#mistakes blockquote") == texts[0]
    assert page.locator("#mistakes blockquote mark").count() > 0 and fits(page)
