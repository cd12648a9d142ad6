"""What the user asks of one component. Its fields are the component's options in a config.

spaCy imports every spec whenever it starts, so a spec only names its model, to import on use.
"""

import pkgutil
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import ConfigDict, NonNegativeInt, ValidationInfo, field_validator

from gistline.extras import require_extra
from gistline.options import Options

if TYPE_CHECKING:
    from gistline.classify.classifier import Classifier

EMPTY: Any = {}
"""The default of a group of settings. It is parsed when a spec is made, and not on import."""


class ComponentSpec(Options):
    """The options of the component named `component`, whose factory is "gistline_" + that name."""

    model_config = ConfigDict(validate_default=True)

    component: ClassVar[str]
    batch_size: ClassVar[int] = 128
    """How many Docs it should be given at a time. More would not fit in the cache."""

    def to_config(self) -> dict[str, Any]:
        """Every option as a config holds it. A group of settings shows only what was changed."""
        return {
            name: value.to_json() if isinstance(value, Options) else value for name, value in self
        }

    def portable_options(self) -> dict[str, Any]:
        """The options that a saved config has in place of those that name this machine's files."""
        return {}

    @field_validator("*", mode="before")
    @classmethod
    def _parse_group(cls, value: Any, info: ValidationInfo) -> Any:
        parse = getattr(cls.model_fields[str(info.field_name)].annotation, "parse", None)
        return parse(value) if parse and isinstance(value, dict) else value


class ClassifierSpec(ComponentSpec):
    """The options of one kind of classifier."""

    implementation: ClassVar[str]
    """Its subclass of `Classifier`, as "module:name"."""
    batch_size: ClassVar[int] = 256  # A network sorts its batch by length.
    needs_torch: ClassVar[bool] = False
    """Whether it always needs torch in order to predict."""
    refits: ClassVar[bool] = True
    """Whether it is cheap to fit again on all rows, after some were held out to score it."""

    seed: NonNegativeInt = 0

    @property
    def class_names(self) -> tuple[str, ...]:
        """The labels that it must have, even if no text has them."""
        return ()

    def classifier_type(self) -> "type[Classifier]":
        """Import the classifier, or say which extra it needs."""
        if self.needs_torch:
            require_extra("neural", self.component, ["torch"])
        return pkgutil.resolve_name(self.implementation)
