"""The page on paper, in the dark, on a narrow phone, in other scripts, and sorted."""

import base64
import io
import random
import re
import subprocess
from collections import Counter

import numpy as np
import pytest
from PIL import Image
from planted import reviews, topic_corpus
from pypdf import PdfReader

import gistline
from gistline.data.dataset import Dataset
from gistline.report import write_report

NAMES = [f"unrecognised_{kind}_payment" for kind in "abcdefghijkl"]


def corpus(names, count, seed, noise=0.0):
    """A text has words of one planted topic for its label. `noise` of the labels are random."""
    rng, (_, words) = random.Random(seed), topic_corpus(len(names), count=1)
    numbers = [row % len(names) for row in range(count)]
    texts = [" ".join(rng.sample(words[number], 6)) for number in numbers]
    return texts, [rng.choice(names) if rng.random() < noise else names[n] for n in numbers]


def report_on(names, path, topics=0):
    nlp = gistline.train(*corpus(names, 20 * len(names), 0), "en", topics, tune=False)
    texts, labels = corpus(names, 300, 1, noise=0.3)
    write_report(nlp, Dataset.from_values(texts, labels), path)
    return nlp, texts, labels


@pytest.fixture(scope="module")
def twelve(tmp_path_factory):
    path = tmp_path_factory.mktemp("layout") / "report.html"
    return path, *report_on(NAMES, path, topics=6)


def squeezed(text):
    return "".join(text.split())


def test_the_pdf_has_every_topic_mistake_and_label_and_no_stranded_heading(twelve, visit):
    path, nlp, _, _ = twelve
    page = visit(path)
    page.select_option("[name=mixed]", index=1)  # A choice on screen must not shorten the print.
    headings = {squeezed(text) for text in page.locator("h2, h3, h4, .lead").all_text_contents()}
    sheets = [sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf(format="A4"))).pages]
    text = squeezed("".join(sheets))
    assert text.count("Highlightsspeak") == 20
    for passage in page.locator("#mistakes blockquote, #topics blockquote").all_text_contents():
        assert squeezed(passage) in text
    assert all(squeezed(topic.name) in text for topic in gistline.describe_topics(nlp))
    for label, terms in gistline.strongest_terms(nlp, 3).items():
        assert f"For{label}{squeezed(terms[0].term)}" in text
    assert all(squeezed(row) in text for row in page.locator(".mixups tr").all_text_contents())
    assert not headings & {squeezed(sheet.splitlines()[-1]) for sheet in sheets}
    assert text.count("Giveninstead") > 1  # The mix-ups run over a page, and repeat their heading.
    assert page.locator("details[open]").count() == 0


BROKEN_WORDS = """() => {
  const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  const broken = [], range = document.createRange();
  while (walker.nextNode()) {
    for (const word of walker.currentNode.data.matchAll(/[a-z]{2,}/gi)) {
      range.setStart(walker.currentNode, word.index);
      range.setEnd(walker.currentNode, word.index + word[0].length);
      if (range.getClientRects().length > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""


@pytest.mark.parametrize(("media", "width"), [("screen", 320), ("print", 688)])
def test_nothing_runs_off_the_side_and_no_word_is_broken(twelve, visit, media, width):
    page = visit(twelve[0], width)
    page.emulate_media(media=media)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    wide = "all => all.filter(it => it.scrollWidth > it.clientWidth + 1).map(it => it.outerHTML)"
    assert page.eval_on_selector_all("nav div, .card, #scores .scroll", wide) == []
    assert page.evaluate(BROKEN_WORDS) == []


def test_dark_mode_darkens_the_page_and_its_charts_but_not_its_print(twelve, visit):
    def brightness(selector):
        shot = page.locator(selector).first.screenshot()
        return np.percentile(Image.open(io.BytesIO(shot)).convert("L"), [50, 99.8])

    page = visit(twelve[0], color_scheme="dark")
    for selector in ("header", "#labels", "#confidence img", "#mistakes article", "#topics"):
        background, text = brightness(selector)
        assert background < 50 and text > 150, selector
    page.emulate_media(media="print")
    assert brightness("#confidence img")[0] > 240 < brightness("#labels")[0]


def test_a_click_on_a_heading_sorts_by_number_or_by_name(twelve, visit):
    page = visit(twelve[0])

    def sort(column):
        page.locator("#labels th button").nth(column).click()
        return page.locator(f"#labels td:nth-child({column + 1})").all_inner_texts()

    assert sort(0) == NAMES
    sizes = Counter(twelve[3])
    assert sort(1) == list(map(str, sorted(sizes.values(), reverse=True)))
    assert page.locator("#labels td").first.inner_text() in dict(sizes.most_common(2))
    assert sort(1) == list(map(str, sorted(sizes.values())))
    assert page.locator("#labels [aria-sort=ascending]").inner_text() == "Texts"
    cells = ["9", "1,000", "–", "▲ 10.5×", "-2", *["0"] * 7]
    fill = "(all, cells) => all.forEach((cell, row) => (cell.textContent = cells[row]))"
    page.eval_on_selector_all("#labels td:nth-child(3)", fill, cells)
    assert sort(2) == ["1,000", "▲ 10.5×", "9", *["0"] * 7, "-2", "–"]


def test_choosing_a_label_shows_all_its_mix_ups(twelve, visit):
    path, nlp, texts, labels = twelve
    page, label = visit(path), NAMES[1]
    page.select_option("[name=mixed]", label=label)
    pairs = Counter(zip(labels, gistline.predict(nlp, texts).predicted, strict=True))
    expected = {(*pair, str(n)) for pair, n in pairs.items() if pair.count(label) == 1}
    rows = page.locator(".mixups tbody tr:visible").all_inner_texts()
    assert {tuple(row.split()) for row in rows} == expected and len(expected) > 4


def test_right_to_left_names_leave_their_sentence_in_order(tmp_path, visit):
    texts, moods = reviews(120)
    names = {"neg": "خدمة سيئة", "pos": "خدمة ممتازة"}
    arabic = {"neg": "سيء رديء فظيع".split(), "pos": "رائع ممتاز جميل".split()}
    texts = [f"{' '.join(arabic[mood])} {row}" for row, mood in enumerate(moods)]
    labels = [names[mood] for mood in moods]
    nlp = gistline.train(texts, labels, "ar", topics=0, tune=False)
    write_report(nlp, Dataset.from_values(texts, labels), tmp_path / "r.html")
    sentence = visit(tmp_path / "r.html", 1400).locator(
        ".findings span", has_text="strongest signs"
    )
    places = """span => {
      const walker = document.createTreeWalker(span, NodeFilter.SHOW_TEXT), places = [];
      while (walker.nextNode()) {
        for (const name of walker.currentNode.data.matchAll(/\\p{sc=Arab}[\\p{sc=Arab} ]+/gu)) {
          const range = document.createRange();
          range.setStart(walker.currentNode, name.index);
          range.setEnd(walker.currentNode, name.index + name[0].length);
          places.push(range.getBoundingClientRect().left);
        }
      }
      return places.slice(0, 4);
    }"""
    lefts = sentence.evaluate(places)
    assert len(lefts) == 4 and lefts == sorted(lefts)


def test_chinese_axis_labels_neither_overlap_nor_leave_the_chart(tmp_path, visit):
    assert subprocess.check_output(["fc-list", ":lang=zh"]), "Install a font for Chinese."
    names = [f"{kind}服务问题" for kind in "客房餐饮前台物流"]
    report_on(names, tmp_path / "r.html")
    page = visit(tmp_path / "r.html")
    source = page.get_attribute("#scores img", "src")
    (tmp_path / "chart.html").write_bytes(
        b"<meta charset=utf-8>"
        + re.search(rb"(?s)<svg.*", base64.b64decode(source.partition(",")[2]))[0]
    )
    page = visit(tmp_path / "chart.html")
    frame = page.locator("svg").bounding_box()
    boxes = [text.bounding_box() for text in page.locator("text", has_text="服务问题").all()]
    corners = np.array([(b["x"], b["y"], b["x"] + b["width"], b["y"] + b["height"]) for b in boxes])
    overlaps = (corners[:, None, :2] < corners[None, :, 2:]).all(axis=2)
    assert len(boxes) == 16 == (overlaps & overlaps.T).sum()
    assert (corners[:, 0] >= frame["x"]).all() and (
        corners[:, 3] <= frame["y"] + frame["height"]
    ).all()
