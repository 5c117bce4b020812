"""The JSON layout of a norms file, as pydantic models. Unknown keys are ignored.

`Norms.from_json` imports this on first use, so the built-in norms cost no import of pydantic.
"""

import json
import math
from typing import Annotated, Any, cast

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    StrictFloat,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from sigcap.corpus import ForgeryKind

_QUANTILE_COUNT = 21  # At 0, 5, ..., 100 %.
_NOT_NORMS = "it is not the JSON of a norms file"

_Text = Annotated[str, BeforeValidator(str)]  # Only shown, so a number will do.


def validated(text: str | bytes, newest_format: int) -> dict[str, Any]:
    """Parse and check a norms file. Raises ValueError with its first fault, as a clause."""
    try:
        # Unlike pydantic's parser, `json` accepts the byte order mark that some editors add.
        layout = _FileLayout.model_validate(json.loads(text), context=newest_format)
        return layout.model_dump(by_alias=True)
    except ValidationError as error:
        fault = error.errors()[0]
    except (ValueError, TypeError, RecursionError):
        raise ValueError(_NOT_NORMS) from None
    if fault["type"] == "missing":
        raise ValueError(f"it lacks {fault['loc'][-1]!r}")
    raise ValueError(str(fault["ctx"]["error"]) if fault["type"] == "value_error" else _NOT_NORMS)


class _QuantilesLayout(BaseModel):
    personal_entropy: list[StrictFloat]
    relative_entropy: list[StrictFloat]
    instability: list[StrictFloat]
    complexity: list[StrictFloat]
    variability: list[StrictFloat]

    @field_validator("*")
    @classmethod
    def _complete_and_rising(cls, values: list[float], field: ValidationInfo) -> list[float]:
        _require_rising(values, f"{field.field_name} quantiles")
        if len(values) != _QUANTILE_COUNT:
            raise ValueError(f"each measure needs {_QUANTILE_COUNT} quantiles")
        return values


class _BoundariesLayout(BaseModel):
    low: StrictFloat
    high: StrictFloat


class _AtKLayout(BaseModel):
    quantiles: _QuantilesLayout
    pe: _BoundariesLayout
    re: _BoundariesLayout
    re_by_kind: dict[ForgeryKind, _BoundariesLayout] = {}

    @field_validator("pe", "re")
    @classmethod
    def _rising(cls, boundaries: _BoundariesLayout, field: ValidationInfo) -> _BoundariesLayout:
        _require_rising([boundaries.low, boundaries.high], f"{field.field_name} boundaries")
        return boundaries

    @field_validator("re_by_kind")
    @classmethod
    def _each_rising(
        cls, by_kind: dict[ForgeryKind, _BoundariesLayout]
    ) -> dict[ForgeryKind, _BoundariesLayout]:
        for kind, boundaries in by_kind.items():
            _require_rising([boundaries.low, boundaries.high], f"re boundaries for {kind}")
        return by_kind


class _ScalesLayout(BaseModel):
    enrolment_k: _AtKLayout = Field(alias="5")
    full_k: _AtKLayout = Field(alias="10")


class _FileLayout(BaseModel):
    sigcap_reference: StrictFloat  # The format's version. First, so that its fault is reported.
    scales: _ScalesLayout
    name: _Text
    origin: _Text

    @field_validator("sigcap_reference")
    @classmethod
    def _not_newer(cls, version: float, field: ValidationInfo) -> float:
        if version > cast(int, field.context):
            raise ValueError("it is from a newer version of sigcap")
        return version


def _require_rising(values: list[float], what: str) -> None:
    if not all(map(math.isfinite, values)) or values != sorted(values):
        raise ValueError(f"its {what} must be finite numbers in rising order")
