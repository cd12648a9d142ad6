"""The base of every group of settings: frozen, typed, and refused by name when impossible."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from gistline.errors import GistlineError


class Options(BaseModel):
    """A frozen group of settings. `parse` refuses a wrong one with a `GistlineError`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problem = error.errors()[0]
            name = problem["loc"][0] if problem["loc"] else None
            if problem["type"] == "extra_forbidden":
                message = f'There is no setting "{name}". There are {", ".join(cls.model_fields)}.'
            elif name is None or problem["type"] == "value_error":
                message = problem["msg"].removeprefix("Value error, ")
            else:
                message = f"{name} = {values[str(name)]!r} is not possible. {problem['msg']}."
            raise GistlineError(message) from None

    def but(self, **changes: Any) -> Self:
        """A checked copy with some settings changed."""
        return self.parse(dict(self) | changes)

    def to_json(self) -> dict[str, Any]:
        """The settings that differ from their defaults."""
        return self.model_dump(mode="json", exclude_defaults=True)
