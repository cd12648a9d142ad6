"""Prints an evaluation."""

from typing import TYPE_CHECKING

from gistline.cli.printing import excerpt, print_table, say
from gistline.data.phrases import counted, listed

if TYPE_CHECKING:
    from gistline.runtime.evaluation import Evaluation

_MOST_LABELS_IN_A_MATRIX = 8
_MOST_CONFUSIONS = 10
_MOST_GROUPS = 20
_WORTHWHILE_GAIN = 0.01


def print_scores(scores: "Evaluation", most_labels: int | None = None) -> None:
    """The headline beside the baseline, then each label: past `most_labels`, the commonest."""
    baseline, (low, high) = scores.baseline, scores.accuracy_interval
    if not scores.beats_guessing:
        say(f"On these {counted(scores.texts, 'text')}, the model is no better than guessing.\n")
    accuracy = "All labels right" if scores.multilabel else "Accuracy"
    rows = [
        (accuracy, scores.accuracy, baseline.accuracy, f"95% interval {low:.1%} to {high:.1%}"),
        ("Macro F1", scores.macro_f1, baseline.macro_f1, ""),
        ("Micro F1", scores.micro_f1, baseline.micro_f1, ""),
    ]
    print_table(
        [f"On {counted(scores.texts, 'text')}", "Model", "Majority baseline", ""],
        [(name, f"{ours:.1%}", f"{theirs:.1%}", remark) for name, ours, theirs, remark in rows],
    )
    say(f'The baseline always answers "{excerpt(baseline.label, 40)}".')
    if ratings := scores.ratings:
        say(
            f"As ratings: the mean error is {ratings.mean_error:.2f}, and "
            f"{ratings.within_one_step:.1%} are within one step. The mean expected rating is "
            f"{ratings.mean_expected:.2f}, against a true {ratings.mean_label:.2f}."
        )
    if scores.folds:
        say(f"Each text was scored by a model of the other texts, in {scores.folds} folds.")
    _print_learning_curve(scores)
    say()
    commonest = sorted(scores.per_label, key=lambda label: -scores.per_label[label]["support"])
    shown = set(commonest[:most_labels])
    print_table(
        ["Label", "Precision", "Recall", "F1", "Texts"],
        [
            (
                excerpt(label, 60),
                *(f"{row[name]:.1%}" for name in ("precision", "recall", "f1")),
                f"{row['support']:,}",
            )
            for label, row in scores.per_label.items()
            if label in shown
        ],
    )
    if hidden := len(commonest) - len(shown):
        say(f"The pipeline's meta.json has the scores of {counted(hidden, 'rarer label')}.")
    _print_thresholds(scores.thresholds, scores.multilabel)


def print_confusion(scores: "Evaluation") -> None:
    """The matrix, or the commonest confusions where it would not fit."""
    labels, confusion = list(scores.per_label), scores.confusion
    if len(labels) <= _MOST_LABELS_IN_A_MATRIX:
        print_table(
            ["Label \\ predicted", *(excerpt(label, 20) for label in labels)],
            [
                (excerpt(label, 40), *(f"{counts.get(other, 0):,}" for other in labels))
                for label, counts in confusion.items()
            ],
        )
        return
    pairs = [
        (label, other, count)
        for label, counts in confusion.items()
        for other, count in counts.items()
        if other != label
    ]
    pairs.sort(key=lambda pair: -pair[2])
    print_table(["Label", "Mistaken for", "Texts"], pairs[:_MOST_CONFUSIONS])


def print_groups(scores: "Evaluation", column: str) -> None:
    """The accuracy in the weakest groups, and which of them are clearly weak."""
    weak = [excerpt(group.group, 40) for group in scores.groups if group.weak]
    print_table(
        [excerpt(column, 40), "Texts", "Accuracy", "95% interval", ""],
        [
            (
                excerpt(name, 60),
                f"{texts:,}",
                f"{share:.1%}",
                f"{low:.1%} to {high:.1%}",
                "weak" * is_weak,
            )
            for name, texts, share, (low, high), is_weak in scores.groups[:_MOST_GROUPS]
        ],
    )
    if hidden := scores.groups[_MOST_GROUPS:]:
        say(f"--json also has {counted(len(hidden), 'more group')}.")
    if weak:
        say(f"The model is clearly weaker on {listed(weak)} than on the other texts.")
    else:
        say("No group is clearly weaker than the other texts.")


def print_mistakes(scores: "Evaluation", most: int) -> None:
    """The `most` confident mistakes."""
    say(f"Misclassified: {counted(len(scores.misclassified), 'row')}, the most confident first")
    print_table(
        ["Row", "Label", "Predicted", "Confidence", "Text"],
        [
            (row, listed(labels), listed(predicted), f"{confidence:.1%}", excerpt(text, 80))
            for row, text, labels, predicted, confidence in scores.misclassified[:most]
        ],
    )


def _print_learning_curve(scores: "Evaluation") -> None:
    if (gain := scores.gain_from_doubling) is None:
        return
    points = (f"{accuracy:.1%} from {texts:,}" for texts, accuracy in scores.learning_curve)
    say(f"Learning curve: {', '.join(points)} texts.")
    if gain >= _WORTHWHILE_GAIN and scores.beats_guessing:
        say(f"More labels should help: each doubling has added about {100 * gain:.1f} points.")
    else:
        say("More labels of the same kind may not help: doubling them has brought no clear gain.")


def _print_thresholds(thresholds: dict[str, float], multilabel: bool) -> None:
    values = set(thresholds.values())
    if len(thresholds) > 1 and len(values) == 1:
        say(f"Threshold: a label is predicted from a score of {values.pop():g}.")
    elif thresholds:
        pairs = (f"{label} from a score of {value:g}" for label, value in thresholds.items())
        say(f"Thresholds: {listed(pairs, 12)}.")
    if thresholds and not multilabel:
        say("That gives up a little accuracy to find rare labels, which the baseline never does.")
