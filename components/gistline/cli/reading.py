"""The options of every command that reads data, declared once."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

from typer import Option

from gistline.data.options import ReadOptions
from gistline.errors import GistlineError


def _option(*names: str, help: str) -> Any:
    return Option(*names, help=help, rich_help_panel="Reading the data", show_default=False)


def read_options(
    text: Annotated[
        list[str] | None, _option(help="The text column, by name or number from 1. May repeat.")
    ] = None,
    label: Annotated[
        str | None, _option(help='The label column, by name or number, or "none".')
    ] = None,
    encoding: Annotated[str | None, _option(help="Such as utf-8, cp1252 or gb18030.")] = None,
    sheet: Annotated[str | None, _option(help="The sheet of a workbook.")] = None,
    header: Annotated[bool | None, _option(help="Whether the first row names the columns.")] = None,
    label_separator: Annotated[
        str | None, _option(help='What separates several labels in a cell, or "none".')
    ] = None,
    label_map: Annotated[
        list[str] | None, _option("--map", help="Rename labels, as in 1-2=negative. May repeat.")
    ] = None,
    drop: Annotated[
        list[str] | None, _option(help="Leave out this label's rows. May repeat.")
    ] = None,
) -> ReadOptions:
    """Gather the command line's reading options. This signature declares them to Typer."""
    # project.yml cannot leave an option out, so it passes an empty one.
    return ReadOptions(
        text=tuple(filter(None, text or ())),
        label=label or None,
        encoding=encoding,
        sheet=sheet,
        header=header,
        label_separator=label_separator,
        label_map=dict(map(_parse_rule, label_map or ())),
        drop_labels=tuple(drop or ()),
    )


def _parse_rule(rule: str) -> tuple[str, str]:
    old, _, new = rule.partition("=")
    if not new.strip():
        raise GistlineError(
            f'--map "{rule}" gives no new name. Write it as in --map 1-2=negative, '
            "or leave a label out with --drop."
        )
    return old, new.strip()


def reads_data(command: Callable[..., None]) -> Callable[..., None]:
    """Give `command` the options of `read_options`, gathered into its `reading` argument."""
    shared = inspect.signature(read_options).parameters
    declared = inspect.signature(command).parameters

    @functools.wraps(command)
    def run(**given: Any) -> None:
        reading = read_options(**{name: given.pop(name) for name in shared})
        command(reading=reading, **given)

    parameters = [*(declared[name] for name in declared if name != "reading"), *shared.values()]
    signature = inspect.Signature(item.replace(kind=item.KEYWORD_ONLY) for item in parameters)  # type: ignore[arg-type]
    vars(run)["__signature__"] = signature
    run.__annotations__ = {item.name: item.annotation for item in parameters}
    return run
