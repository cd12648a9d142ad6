"""Generated corpora whose right answers are known."""

import random

import numpy as np

SUBJECTS = {
    "hotel": "room bed pillow lobby shower towel balcony suite elevator reception".split(),
    "food": "pizza pasta sauce dessert waiter menu salad soup chef kitchen".split(),
    "phone": "battery screen charger camera speaker keyboard cable signal button software".split(),
    "film": "actor plot scene director script sequel villain dialogue ending soundtrack".split(),
}
OPINIONS = {
    "pos": "good great lovely excellent superb wonderful".split(),
    "neg": "bad awful terrible dreadful poor horrible".split(),
}


def reviews(count, seed=0):
    """English reviews labelled neg or pos. Review `i` is about subject `i // 2 % 4`."""
    rng = random.Random(seed)
    labels = [("neg", "pos")[i % 2] for i in range(count)]
    subjects = list(SUBJECTS.values())
    texts = [_review(rng, subjects[i // 2 % 4], label) for i, label in enumerate(labels)]
    return texts, labels


def subject_labels(count):
    return [list(SUBJECTS)[i // 2 % 4] for i in range(count)]


def chinese_reviews(count, seed=0):
    rng = random.Random(seed)
    things = "房间 早餐 服务 位置 空调 前台 电梯 床铺 浴室 网络".split()
    good = "很好 很满意 让我高兴 非常舒适 很干净 好".split()
    bad = "很差 不满意 让我不高兴 非常糟糕 不干净 差 不好".split()
    labels = [("neg", "pos")[i % 2] for i in range(count)]
    texts = [
        "，".join(
            rng.choice(things) + rng.choice(good if label == "pos" else bad) for _ in range(3)
        )
        for label in labels
    ]
    return texts, labels


def topic_corpus(topics, count=600, length=40, seed=0):
    """Texts drawn from LDA's own model, and the 15 words of each topic."""
    rng = np.random.default_rng(seed)
    letters = "bcdfghjklmnpqrtvwxz"
    words = [[f"zo{letters[k]}a{letters[i]}o" for i in range(15)] for k in range(topics)]
    chances = 1 / np.arange(2, 17) / (1 / np.arange(2, 17)).sum()
    texts = []
    for shares in rng.dirichlet(np.full(topics, 0.08), count):
        picks = zip(
            rng.choice(topics, length, p=shares), rng.choice(15, length, p=chances), strict=True
        )
        texts.append(" ".join(words[topic][word] for topic, word in picks))
    return texts, words


def _review(rng, things, label):
    opposite = OPINIONS["neg" if label == "pos" else "pos"]
    verb = {"pos": "like", "neg": "don't like"}[label]
    first, second, third, fourth, fifth = rng.sample(things, 5)
    sentences = [
        f"The {first} was {rng.choice(OPINIONS[label])}.",
        rng.choice([f"I {verb} the {second}.", f"The {second} was not {rng.choice(opposite)}."]),
        f"We saw the {third}, the {fourth} and the {fifth}.",
    ]
    rng.shuffle(sentences)
    return " ".join(sentences)
