import html
import re

from hypothesis import given
from hypothesis import strategies as st

from gistline.classify.explanation import Evidence, Explanation
from gistline.display import explanation_html, highlight, topics_html
from gistline.workflow.topics import Topic


def explained(text, label="pos", **weights):
    evidence = [
        Evidence(term, text.index(term), text.index(term) + len(term), weight)
        for term, weight in weights.items()
    ]
    return Explanation(text, label, 0.9, 2.2, 0.0, evidence)


def test_evidence_is_marked_and_what_speaks_against_is_underlined():
    shown = highlight(explained("A good but slow film", good=2, slow=-1))
    marks = re.findall(r'<mark style="(.*?)">(.*?)</mark>', shown)
    assert [(word, "underline" in style) for style, word in marks] == [
        ("good", False),
        ("slow", True),
    ]


@given(st.text("<>&\"' \n好é.a/"))
def test_highlighting_keeps_the_text_as_it_is(text):
    shown = highlight(explained(f"{text}good", good=1))
    assert html.unescape(re.sub("<.*?>", "", shown)) == f"{text}good"


def test_a_long_text_is_cut_to_the_passage_with_the_evidence():
    shown = highlight(explained(f"{'so ' * 999}good{' on' * 999}", good=1), most=100)
    assert shown.startswith("… ") and shown.endswith(" …") and ">good<" in shown
    assert len(shown) < 300


def test_line_break_tags_show_as_a_sign():
    assert highlight(explained("One.<br /><br />Two.")) == "One. ↵ Two."


def test_markup_is_escaped_wherever_it_comes_from():
    tag = "<script>"
    explanation = Explanation(tag, tag, 0.5, 0, 0, [Evidence(tag, 0, 8, 1.0)])
    for fragment in (explanation_html(explanation), topics_html([Topic(0, tag, [tag], 1, None)])):
        assert tag not in fragment and fragment.count("&lt;script&gt;") >= 2


def test_an_empty_text_has_an_explanation():
    assert "knows no term" in explanation_html(explained(""))
