"""`gistline explain`."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gistline.cli.arguments import AsJson, Model
from gistline.cli.printing import print_json, print_table, printable, say

if TYPE_CHECKING:
    from gistline.classify.explanation import Explanation
    from gistline.models.ngrams.evidence import StrongTerm

_NOTICEABLE, _STRONG = 0.15, 0.5


def explain(
    model: Model,
    text: Annotated[
        str | None, Argument(help="Leave it out for each label's strongest terms.")
    ] = None,
    label: Annotated[str | None, Option(help="Explain this label, not the predicted one.")] = None,
    top: Annotated[int, Option(min=1, help="How many terms to list.")] = 12,
    length: Annotated[int | None, Option(min=1, help="List only terms of this many words.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show the words behind a decision, or the strongest terms of each label."""
    from gistline.workflow import explain as workflow
    from gistline.workflow.storage import load

    nlp = load(model)
    if text is None:
        terms = workflow.strongest_terms(nlp, top, length, label)
        if as_json:
            print_json({name: [term._asdict() for term in found] for name, found in terms.items()})
        else:
            _print_terms(terms)
    elif as_json:
        print_json(workflow.explain(nlp, text, label).to_json())
    else:
        _print_explanation(workflow.explain(nlp, text, label), top)


def _print_terms(terms: "dict[str, list[StrongTerm]]") -> None:
    for label, found in terms.items():
        say(f"{label}: {', '.join(f'{term} ({weight:.1f})' for term, weight in found)}")


def _print_explanation(explanation: "Explanation", top: int) -> None:
    say(f"{explanation.label}: {explanation.score:.1%}")
    _print_highlighted(explanation)
    shown, rest = explanation.evidence[:top], explanation.evidence[top:]
    rows = [(weight, term, f"{start}-{end}") for term, start, end, weight in shown]
    if rest:
        rows.append((sum(item.weight for item in rest), f"({len(rest):,} more)", ""))
    rows += [(explanation.bias, "(bias)", ""), (explanation.margin, "(margin: the sum)", "")]
    print_table(["weight", "term", "characters"], [(f"{row[0]:+.2f}", *row[1:]) for row in rows])
    if not shown:
        say("The model knows no term of this text, so it gives the text no label.")


def _print_highlighted(explanation: "Explanation") -> None:
    """Green speaks for the label, and red against it."""
    from rich.console import Console
    from rich.text import Text

    weights = explanation.character_weights()
    strengths = abs(weights) / (abs(weights).max(initial=0) or 1)
    highlighted = Text()
    for character, weight, strength in zip(explanation.text, weights, strengths, strict=True):
        style = ("green" if weight > 0 else "red") + " bold underline" * int(strength >= _STRONG)
        highlighted.append(printable(character), style if strength >= _NOTICEABLE else None)
    Console().print(highlighted)
    say()
