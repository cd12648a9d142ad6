"""One module for each output format. Each is a context manager that gives a `WriteRows`."""

from collections.abc import Callable
from typing import Any

WriteRows = Callable[[list[list[Any]]], None]
