import json

import pytest
from commands import read_csv, refusal, run, write_csv
from planted import chinese_reviews, reviews


def figures(folder):
    saved = json.loads((folder / "figures.json").read_text("utf-8"))
    return {name: figure["value"] for name, figure in saved.items()}


def test_the_word2vec_recipe_learns_from_kaggles_labelled_and_unlabelled_files(tmp_path):
    texts, labels = reviews(400)
    labelled = [
        f'"{row}_1"\t{int(label == "pos")}\t"{text}<br />A \\"film\\"."\n'
        for row, (text, label) in enumerate(zip(texts, labels, strict=True))
    ]
    unlabelled = [f'"{row}_0"\t"The man met a woman on day {row}."\n' for row in range(30)]
    (tmp_path / "labeledTrainData.tsv").write_text("".join(["id\tsentiment\treview\n", *labelled]))
    (tmp_path / "unlabeledTrainData.tsv").write_text("".join(["id\treview\n", *unlabelled]))
    run("recipe", "word2vec", tmp_path, "-o", tmp_path / "out")
    found = figures(tmp_path / "out")
    assert found["Mean vector and logistic regression: accuracy"] > 0.65
    assert found["Similarity of man and woman"] > 0.5


def test_the_bilstm_recipe_scores_new_sentences_and_lists_its_mistakes(tmp_path):
    texts, labels = chinese_reviews(1000)
    data = write_csv(tmp_path / "hotels.csv", text=texts, label=labels)
    run("recipe", "bilstm-zh", data, "-o", tmp_path / "out")
    found = figures(tmp_path / "out")
    assert found["Accuracy"] > 0.9
    assert found["床铺非常舒适"].startswith("pos")
    mistakes = read_csv(tmp_path / "out" / "misclassified.csv")
    assert len(mistakes) == found["Reviews listed in misclassified.csv"]
    assert (tmp_path / "out" / "charts" / "length_limit.png").is_file()
    assert not (tmp_path / "out" / "checkpoints").exists()


@pytest.mark.parametrize("name", ["imdb", "collocations", "scaling", "word2vec", "bilstm-zh"])
def test_every_recipe_refuses_a_corpus_without_labels(tmp_path, name):
    data = write_csv(tmp_path / "texts.csv", text=reviews(20)[0])
    assert "has no labels" in refusal("recipe", name, data, "-o", tmp_path / "out")
