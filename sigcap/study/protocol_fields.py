"""The kinds of value that the tables of a protocol share."""

from string import Formatter
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

NonEmptyText = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Count = Annotated[int, Field(strict=True, ge=1, le=100)]
EndOfTake = Annotated[float, Field(strict=True, ge=0.3, le=30)]
Millimetres = Annotated[float, Field(strict=True, ge=5, le=1000)]


class ProtocolTable(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


def placeholders(*allowed: str) -> AfterValidator:
    """A check that the braces in a prompt hold only these words."""

    def check(prompt: str) -> str:
        for _, name, format_spec, conversion in Formatter().parse(prompt):
            if name is not None and (name not in allowed or format_spec or conversion):
                known = " and ".join(f"{{{word}}}" for word in allowed)
                raise ValueError(f"braces may hold only {known}")
        return prompt

    return AfterValidator(check)
