"""Every column of an export, described once. Its header, README and data package come from here."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from sigcap.capture.samples import Source
from sigcap.corpus import ENROLMENT_K, FULL_K, ForgeryKind
from sigcap.study.details import DETAIL_CHOICES

if TYPE_CHECKING:
    from sigcap.study.questions import Question

Cells = dict[str, Any]
"""A row, by the names of its columns. None, or a missing name, is an empty cell."""

GENUINE, FORGERY, TASK = "genuine", "forgery", "task"
APPROVED, OPEN_QUERY, NOT_REVIEWED = "approved", "open query", "not reviewed"


@dataclass(frozen=True, slots=True)
class ColumnSpec:
    name: str
    type: Literal["string", "integer", "number", "boolean"]  # As Table Schema calls them.
    meaning: str
    unit: str = ""
    choices: tuple[str, ...] = ()


def _text(name: str, meaning: str, *choices: str) -> ColumnSpec:
    return ColumnSpec(name, "string", meaning, choices=tuple(map(str, choices)))


def _whole(name: str, meaning: str, unit: str = "") -> ColumnSpec:
    return ColumnSpec(name, "integer", meaning, unit)


def _number(name: str, meaning: str, unit: str = "") -> ColumnSpec:
    return ColumnSpec(name, "number", meaning, unit)


def _flag(name: str, meaning: str) -> ColumnSpec:
    return ColumnSpec(name, "boolean", meaning)


# The manifest

TAKE_COLUMNS = (
    _text("file", "The take's file, from this folder"),
    _text("signer", "Whose signature it is or imitates, or who did the task"),
    _text("take", "The take's id in this database"),
    _text("role", "What was asked for", GENUINE, FORGERY, TASK),
    _text("forger", "Who made a forgery, where that is known"),
    _whole("session", "The round of the protocol, from 1"),
    _text(
        "kind",
        "What the forger worked from: a still image, a replay or tracing. A program's is synthetic",
        *ForgeryKind,
    ),
    _text("device", "The tablet or pen, as its driver names it"),
    _text("source", "What made the take. Nobody wrote a synthetic one", *Source),
    _number("duration_s", "From the first pen-down to the last pen-up", "s"),
    _text(
        "units",
        "Of x and y: millimetres, or the own units of an uncalibrated device",
        "mm",
        "device",
    ),
    _text("channels", "Those that were really measured, with spaces between"),
    _text("bridged", "Runs of interpolated points, such as 18..26, counted from 0 at 100 Hz"),
    _number("x_shift", "Added to x to suit the format: written = (true + shift) × zoom", "as x"),
    _number("y_shift", "Added to y in the same way", "as y"),
    _number("zoom", "The factor in that formula. It is 1 for millimetres"),
    _text("sha256", "The checksum of the file"),
    _text("uid", "An id that the take keeps in every export and import"),
    _whole("refiled", "How often its labels were corrected. Of two copies, the higher is right"),
)
STUDY_COLUMNS = (
    _text("task", "The name of the task, for a take that is no signature"),
    _whole("day", "Since this database's first day of collection, which is 0", "days"),
    _whole("visit", "Which stay at the tablet this was for whoever held the pen, from 1"),
    _whole("set", "Which of the visit's sets, or runs of takes of one kind, it is in, from 1"),
    _whole("place", "Its order in the visit, from 1. Sets and places count only what is listed"),
    _whole("protocol", "The version of the protocol that was in force"),
    _text("station", "The computer that collected it"),
    _text("language", "The language of the prompts"),
    _flag("feedback", "Whether the signer could see the live feedback"),
    _text("findings", "What the quality checks found, with spaces between"),
    _text("answers", "What the operator said of findings, each as finding:overruled or :agreed"),
    _text(
        "review",
        "Whether a reviewer approved it, or a finding still awaits the operator's answer",
        *(APPROVED, OPEN_QUERY, NOT_REVIEWED),
    ),
    _text("shown", "For a forgery: the take that the forger was shown, if it is listed here"),
    _whole("replays", "For a forgery: how often the forger replayed that take"),
    _whole("practice_takes", "For a forgery: earlier practice takes of this signature"),
    _whole("training_attempts", "For a forgery: earlier attempts in training, at any signature"),
    _whole("training_on_target", "For a forgery: how many of those were at this signature"),
    _number("rate_hz", "The device's sampling rate, as measured in this take", "Hz"),
    _whole(
        "pressure_levels", "How many the device has, by its steps in that session, if they are even"
    ),
)
OPERATOR_COLUMN = _text("operator", "The initials of whoever ran the visit")
RAW_COLUMNS = (
    _text("raw_file", "The file of the device's own samples. An imported take has none"),
    _text("raw_sha256", "The checksum of that file"),
    _text("platform", "The window system that delivered the samples"),
    _text("clock", "Which clock timed the take: precise_ns, stamp_ms (event) or arrival_ns"),
    _number("mm_per_px_x", "The calibration across", "mm/px"),
    _number("mm_per_px_y", "The calibration down", "mm/px"),
)

# The table of signers

PERSON_COLUMNS = (
    _text("signer", "The person's code. Someone who only forged is listed too"),
    _whole("genuine", "Their genuine signatures in this database"),
    _whole("forgeries", "The forgeries of their signature in this database"),
    _flag("published", "Whether their takes may be published"),
    _text("handedness", "As they stated it", *DETAIL_CHOICES["handedness"]),
    ColumnSpec("age_band", "string", "As they stated it", "years", DETAIL_CHOICES["age_band"]),
    _text("gender", "As they stated it", *DETAIL_CHOICES["gender"]),
    _text("uid", "An id that the person keeps in every export and import"),
)
MEASURE_COLUMNS = (
    _number("personal_entropy", "Personal Entropy (PE): high is hard to recognise", "bit/s"),
    _number("relative_entropy", "Relative Entropy (RE): low is easy to forge", "bit"),
    _number("strength", "How well later signatures will stand apart from forgeries", "0 to 100"),
    _text("animals", "Their labels by PE and RE, with spaces between"),
    _whole("k", f"How many signatures gave PE: {FULL_K}, or provisionally {ENROLMENT_K}"),
    _whole("re_k", "How many signatures, and as many forgeries, gave RE. Fewer raise it"),
    _text("remarks", "Reasons to trust their measures less, with commas between"),
)


def reply_column(name: str, question: "Question") -> ColumnSpec:
    """The prefix keeps a lab's own names apart from those above, now and in later versions."""
    meaning = f"Their reply to “{question.text}”: {question.allowed}"
    kind: Literal["string", "number"] = "string" if question.choices else "number"
    return ColumnSpec(f"reply_{name}", kind, meaning, question.unit)


# A take's own files

POINT_COLUMNS = (
    _number("t_s", "Time since the first pen-down", "s"),
    _number("x_mm", "Position, to the right", "mm"),
    _number("y_mm", "Position, upwards", "mm"),
    _number("x", "In place of x_mm where the device was not calibrated", "device units"),
    _number("y", "In place of y_mm likewise", "device units"),
    _number("pressure", "A share of the device's full scale", "0 to 1"),
    _number("azimuth_deg", "Where the pen leans, clockwise from the tablet's top edge", "degrees"),
    _number("altitude_deg", "The pen's angle to the tablet: 90 is upright", "degrees"),
    _flag("contact", "Whether the pen touches. Other points are in the air"),
    _flag("bridged", "Whether the point was interpolated over a gap without samples"),
)
SAMPLE_COLUMNS = (
    _whole("stamp_ms", "The event's own timestamp, from an arbitrary start. It may wrap", "ms"),
    _whole("arrival_ns", "When the program received it, from an arbitrary start", "ns"),
    _whole("precise_ns", "The platform's precise clock, or -1 if it has none", "ns"),
    _number("x", "Position on the desktop, to the right", "px"),
    _number("y", "Position on the desktop, downwards", "px"),
    _number("pressure", "A share of the device's full scale", "0 to 1"),
    _number("x_tilt", "From upright, positive when the pen leans right", "degrees"),
    _number("y_tilt", "From upright, positive when the pen leans towards the signer", "degrees"),
    _number("z", "Height above the tablet. Most platforms give 0", "device units"),
    _whole("buttons", "A sum of 1 for the tip, and 2 and 4 for the barrel's buttons"),
    _flag("contact", "Whether the pen touches"),
    _flag("entered", "Whether the pen has just come into range"),
    _number("x_mm", "Position on the tablet, to the right. Empty if not calibrated", "mm"),
    _number("y_mm", "Position on the tablet, upwards as in the take's own file", "mm"),
)
