"""A protocol's own questions about a participant. Each has a choice or a number for its reply."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from numbers import Real
from typing import Annotated, Self

from pydantic import (
    AfterValidator,
    Field,
    StringConstraints,
    model_validator,
)

from sigcap.errors import SigcapError
from sigcap.study.protocol_fields import ProtocolTable

ADULT_AGE = 18
MAX_QUESTIONS = 50
AGE_NAMES = ("age", "age_years", "age_in_years", "age_group", "age_range")
_ALWAYS_ASKED = ("handedness", "age_band", "gender")

_Wording = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]
_Bound = Annotated[float, Field(strict=True, allow_inf_nan=False)]


class Question(ProtocolTable):
    """A question on the consent form. It takes no free text, so that no name can get in.

    Attributes
    ----------
    text : str
    choices : tuple of str
        The possible replies. Empty if the reply is a number.
    minimum, maximum : float or None
        The range of a number.
    unit : str
    required : bool
        Whether a person gives no take until they have replied.
    publishable : bool
        Whether exports that are not marked internal hold the replies.
    is_age : bool
        Whether it asks the person's age. That is so for any question with one of `AGE_NAMES`.
    under_18 : tuple of str or None
        For an age, the choices that call for a guardian's consent.

    Examples
    --------
    >>> Question(text="Hours of handwriting a week", minimum=0, maximum=80).accept("3,5")
    3.5
    """

    text: _Wording
    choices: Annotated[tuple[_Wording, ...], Field(max_length=300)] = ()
    minimum: _Bound | None = None
    maximum: _Bound | None = None
    unit: Annotated[str, StringConstraints(strip_whitespace=True, max_length=30)] = ""
    required: bool = False
    publishable: bool = False
    is_age: bool = False
    under_18: tuple[_Wording, ...] | None = None

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if self.choices:
            if self.minimum is not None or self.maximum is not None or self.unit:
                raise ValueError("a question with choices has no minimum, maximum or unit")
            if len({choice.casefold() for choice in self.choices}) < max(len(self.choices), 2):
                raise ValueError("it needs at least two choices, all different")
        elif self.minimum is None or self.maximum is None:
            raise ValueError("it needs choices, or a minimum and a maximum: there is no free text")
        elif self.minimum >= self.maximum:
            raise ValueError("its minimum must be below its maximum")
        if not set(self.under_18 or ()) <= set(self.choices):
            raise ValueError("under_18 may list only its choices")
        return self

    @property
    def allowed(self) -> str:
        """The replies that it takes, in words."""
        if self.choices:
            return f"one of {', '.join(self.choices)}"
        return f"a number from {self.minimum:.10g} to {self.maximum:.10g} {self.unit}".strip()

    def accept(self, reply: object) -> str | float:
        """The reply as it is stored. A number may be given as typed, with a point or a comma.

        Raises
        ------
        SigcapError
            If it is not among the choices, or not in the range.
        """
        if not self.allows(reply):
            raise SigcapError(f"The reply to “{self.text}” is {self.allowed}, not {reply!r:.40}.")
        if self.choices:
            return str(reply)
        number = as_number(reply)
        return int(number) if number.is_integer() else number

    def allows(self, reply: object) -> bool:
        """Whether `accept` would."""
        if self.minimum is None or self.maximum is None:
            return isinstance(reply, str) and reply in self.choices
        return self.minimum <= as_number(reply) <= self.maximum

    def change_of_meaning(self, earlier: "Question | None") -> str:
        """Why replies to `earlier`, or to a question unknown, cannot pass for replies to this."""
        if self.publishable and not (earlier and earlier.publishable):
            return "is publishable, though it was asked in confidence"
        if earlier and bool(earlier.choices) != bool(self.choices):
            return (
                "takes a choice, not a number" if self.choices else "takes a number, not a choice"
            )
        if earlier and earlier.unit != self.unit:
            return f"has the unit {self.unit!r}, not {earlier.unit!r}"
        return ""

    def means_minor(self, reply: str | float) -> bool:
        """Whether this reply says that the person is under 18."""
        if isinstance(reply, str):
            return reply in (self.under_18 or ())
        return self.is_age and reply < ADULT_AGE


def as_number(reply: object) -> float:
    """NaN for what is no number. "1,000" is none, since it reads as one and as a thousand."""
    if isinstance(reply, str):
        if re.fullmatch(r"[+-]?\d{1,15}(\.\d+|,(?!\d{3}$)\d+)?", typed := reply.strip()):
            return float(typed.replace(",", "."))
    elif isinstance(reply, Real) and not isinstance(reply, bool):
        with suppress(OverflowError):
            return float(reply)
    return math.nan


def _checked(questions: Mapping[str, Question]) -> dict[str, Question]:
    if len(questions) > MAX_QUESTIONS:
        raise ValueError(f"there can be at most {MAX_QUESTIONS} questions")
    return {name: _named(name, question) for name, question in questions.items()}


def check_question_name(name: str) -> None:
    if not re.fullmatch("[a-z][a-z0-9_]{0,39}", name):  # It heads a column in an export.
        raise ValueError(
            f"a question cannot be called {name!r:.50}: use up to 40 of a-z, 0-9 and _, "
            "starting with a letter"
        )
    if name in _ALWAYS_ASKED:
        raise ValueError(f"a question cannot be called {name!r}, which the form always asks")


def _named(name: str, question: Question) -> Question:
    check_question_name(name)
    if name in AGE_NAMES:
        question = question.model_copy(update={"is_age": True})
    if question.is_age and question.choices and question.under_18 is None:
        raise ValueError(f"{name} is an age: list the choices that need a guardian in under_18")
    if question.is_age and question.unit.lower().startswith(("month", "week", "day")):
        raise ValueError(f"{name} is an age, which must be in years")
    return question


Questions = Annotated[dict[str, Question], AfterValidator(_checked)]
