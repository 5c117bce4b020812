"""What a study asks of each signer, and the words in which it asks."""

import os
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import Field, StringConstraints, ValidationError, model_validator
from pydantic_core import ErrorDetails

from sigcap.capture.sheets import Sheet
from sigcap.errors import SigcapError
from sigcap.languages.catalogues import language_code
from sigcap.study import translations
from sigcap.study.protocol_fields import (
    Count,
    EndOfTake,
    Millimetres,
    NonEmptyText,
    ProtocolTable,
    placeholders,
)
from sigcap.study.questions import Question, Questions
from sigcap.study.tasks import Task, check_tasks, with_pictures_embedded
from sigcap.study.translations import LanguageCode

SHIPPED = ("mcyt", "biosecure-ds2", "biosecure-ds3", "enrolment")
_SHIPPED_FOLDER = Path(__file__).with_name("protocols")
_MAX_FILE_BYTES = 1_000_000
_LISTS_OF_TABLES = ("tasks", "questions")  # Given whole, or none could be removed.


class Prompts(ProtocolTable):
    """The texts that signers read. Those with placeholders are filled in with `str.format`."""

    genuine: Annotated[NonEmptyText, placeholders("number", "total")]
    forgery: Annotated[NonEmptyText, placeholders("number", "total")]
    practice: NonEmptyText
    next_genuine: NonEmptyText
    next_forgery: NonEmptyText
    next_task: NonEmptyText
    wait: NonEmptyText
    gesture: NonEmptyText
    gesture_practice: NonEmptyText
    redo: NonEmptyText
    paper_frame: Annotated[NonEmptyText, placeholders("number")]
    new_sheet: NonEmptyText
    paused: NonEmptyText
    finished: NonEmptyText
    come_back: Annotated[NonEmptyText, placeholders("date")]
    slip: NonEmptyText


class ConsentForm(ProtocolTable):
    """The consent text, its version, and the wording of each box that a signer ticks."""

    version: NonEmptyText
    text: NonEmptyText
    agree: NonEmptyText
    forged: NonEmptyText
    training: NonEmptyText
    published: NonEmptyText
    guardian: NonEmptyText


class Protocol(ProtocolTable):
    """What a study asks of each signer. It is immutable; `adjusted` makes a changed copy.

    Attributes
    ----------
    name, description : str
        Shown in the app and the report.
    contact : str
        How a signer reaches the lab. It is printed on their slip.
    sets : tuple of str
        The sets of one session, in order: "genuine", "forgery" or the name of a task.
    tasks : dict of str to Task
        What sets ask for other than signatures, by name.
    genuine_per_set, forgeries_per_set : int
        Takes in a set, 1 to 100.
    sessions, days_between_sessions : int
        A session falls due this many days after the last genuine take of the one before.
    forger_sees : {"still", "replay", "traced"}
        How the target's signature is shown.
    end_of_take_s : float
        How long the pen must stay up to end a take, where there is nothing to judge that by.
    show_feedback, allow_mouse, paper : bool
        Whether signers see the live panel, may use a mouse, and sign on printed sheets.
    pen_gesture : bool
        Whether the signer can begin a set, and end the practice, with a gesture of the pen.
    frame_mm, sheet_mm : tuple of float
        Width and height in mm of a frame, and of the area that frames fill.
    prompts : Prompts
    consent : ConsentForm
    questions : dict of str to Question
        What the consent form asks about a person, by name.
    language : str
        The code of the language of the lab's own texts, in which new signers are first addressed.
    translations : dict
        By language, the lab's own texts again, laid out as in the protocol: see `in_language`.

    Examples
    --------
    >>> from sigcap.study.protocol import Protocol
    >>> mcyt = Protocol.load("mcyt")
    >>> mcyt.genuine_per_signer, mcyt.forgeries_per_signer, mcyt.forgers_per_signer
    (25, 25, 5)
    """

    name: NonEmptyText
    description: str
    contact: Annotated[str, StringConstraints(strip_whitespace=True, max_length=500)]
    sets: Annotated[tuple[str, ...], Field(max_length=100)]
    genuine_per_set: Count
    forgeries_per_set: Count
    sessions: Count
    days_between_sessions: Annotated[int, Field(strict=True, ge=0, le=3650)]
    forger_sees: Literal["still", "replay", "traced"]
    end_of_take_s: EndOfTake
    show_feedback: bool
    allow_mouse: bool
    paper: bool
    pen_gesture: bool
    frame_mm: tuple[Millimetres, Millimetres]
    sheet_mm: tuple[Millimetres, Millimetres]
    prompts: Prompts
    consent: ConsentForm
    language: LanguageCode = "en"
    translations: dict[LanguageCode, dict[str, Any]] = Field(default_factory=dict)
    tasks: dict[str, Task] = Field(default_factory=dict)
    questions: Questions = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check_consistency(self) -> Self:
        if "genuine" not in self.sets:
            raise ValueError('sets must include "genuine" at least once')
        check_tasks(self.tasks, self.sets)
        for task in (None, *self.tasks):
            frame, setting = self.frame_for(task), f"tasks.{task}.frame_mm" if task else "frame_mm"
            if any(side > room for side, room in zip(frame, self.sheet_mm, strict=True)):
                raise ValueError(f"{setting} {frame} must fit in sheet_mm {self.sheet_mm}")
        if self.translations:
            self._check_translations()
        return self

    def _check_translations(self) -> None:
        """Each must fit its text, and keep to the limits of that setting too."""
        settings = self.model_dump()
        translations.check_translations(settings)
        for code in self.translations:
            own = translations.own_translations(settings, code)
            try:
                self.model_validate(translations.reworded(settings, own))
            except ValidationError as error:
                raise ValueError(f"translations.{code}.{_explain(error.errors()[0])}") from None

    @classmethod
    def load(cls, source: str | os.PathLike[str]) -> "Protocol":
        """Read a shipped protocol or a protocol file.

        Parameters
        ----------
        source : str or path-like
            One of `SHIPPED`, or a TOML file. What a file leaves out comes from the shipped
            protocol that its ``based_on`` names, by default ``mcyt``.

        Returns
        -------
        Protocol

        Raises
        ------
        SigcapError
            If the file cannot be read, or a setting is unknown or out of range.

        Examples
        --------
        >>> Protocol.load("biosecure-ds2").days_between_sessions
        14
        """
        path = _SHIPPED_FOLDER / f"{source}.toml" if source in SHIPPED else Path(source)
        if not path.is_file():
            raise SigcapError(f"{source} is neither a file nor one of {', '.join(SHIPPED)}.")
        settings = {"name": path.stem, "description": ""} | _settings_in(path)
        base = str(settings.pop("based_on", "mcyt")).lower()
        if base not in SHIPPED:
            raise SigcapError(f"{path.name}: based_on is {base!r}: use {', '.join(SHIPPED)}.")
        return cls.of(_overlay(_read_toml(_SHIPPED_FOLDER / f"{base}.toml"), settings), path.name)

    @classmethod
    def of(cls, settings: Mapping[str, Any], origin: str = "The protocol") -> "Protocol":
        """Make a protocol from settings, with MCYT's for those that are not given.

        Parameters
        ----------
        settings : mapping
            Values by attribute name. ``prompts`` and ``consent`` are dicts, and may be partial.
        origin : str
            What an error message calls the settings.

        Returns
        -------
        Protocol

        Raises
        ------
        SigcapError
            If a setting is unknown or out of range.

        Examples
        --------
        >>> Protocol.of({"sets": ["genuine"], "sessions": 3}).genuine_per_signer
        15
        """
        try:
            return cls.model_validate(_overlay(_read_toml(_SHIPPED_FOLDER / "mcyt.toml"), settings))
        except ValidationError as error:
            raise SigcapError(f"{origin}: {'; '.join(map(_explain, error.errors()))}.") from None

    def adjusted(self, **changes: object) -> "Protocol":
        """A copy with some settings changed.

        Parameters
        ----------
        **changes
            Settings, as for `of`.

        Returns
        -------
        Protocol

        Examples
        --------
        >>> Protocol.load("enrolment").adjusted(genuine_per_set=3).genuine_per_signer
        6
        """
        before = self.model_dump()
        after = _overlay(before, changes)
        if self.translations and "translations" not in changes:
            reworded = self.of(after | {"translations": {}}).model_dump()
            after["translations"] = translations.still_valid(before, reworded)
        return self.of(after)

    def in_language(self, code: str) -> "Protocol":
        """A copy to show to a signer, with its prompts, consent, tasks and questions translated.

        Parameters
        ----------
        code : str
            A language, such as "de". Texts that have no translation into it stay as they are.

        Returns
        -------
        Protocol

        Examples
        --------
        >>> protocol = Protocol.of({"translations": {"de": {"prompts": {"redo": "Noch mal"}}}})
        >>> protocol.in_language("de").prompts.redo
        'Noch mal'
        """
        return self.model_validate(translations.translated(self.model_dump(), language_code(code)))

    def untranslated(self, code: str) -> dict[str, str]:
        """The settings that `in_language` leaves in another language, with that language's code."""
        shipped = _read_toml(_SHIPPED_FOLDER / "mcyt.toml")
        return translations.untranslated(self.model_dump(), code, shipped)

    def amended_by(self, path: str | os.PathLike[str]) -> "Protocol":
        """The protocol that a file makes of this one.

        Parameters
        ----------
        path : path-like
            With ``based_on`` it is a whole protocol, as for `load`. Without, it holds only changes,
            and can add to the tasks and questions or change them, but remove none.

        Returns
        -------
        Protocol

        Examples
        --------
        >>> _ = Path("slower.toml").write_text("end_of_take_s = 3")
        >>> Protocol.load("biosecure-ds2").amended_by("slower.toml").sessions
        2
        """
        given, own = _settings_in(Path(path)), self.model_dump()
        if "based_on" in given:
            unnamed = {"name": self.name} if "name" not in given else {}
            return self.load(Path(path)).adjusted(**unnamed)
        new_translations = given.pop("translations", {})
        amended = self.adjusted(**_merged({name: own.get(name) for name in given}, given))
        return amended.adjusted(translations=_merged(amended.translations, new_translations))

    def to_toml(self) -> str:
        """The text of a protocol file that holds every setting, and which `load` reads back.

        Examples
        --------
        >>> Protocol.load("enrolment").to_toml().splitlines()[:2]
        ['based_on = "mcyt"', 'name = "Enrolment"']
        """
        settings = {"based_on": "mcyt"} | self.model_dump(mode="json", exclude_none=True)
        has_returns = "\\r" in self.model_dump_json()  # A multi-line string would lose them.
        return tomli_w.dumps(settings, multiline_strings=not has_returns)

    @property
    def sheet(self) -> Sheet:
        """The layout of the frames on a paper sheet."""
        return Sheet(self.frame_mm, self.sheet_mm)

    def frame_for(self, task: str | None) -> tuple[float, float]:
        """The size of a task's frame in mm, or with None that of a signature's."""
        return (task in self.tasks and self.tasks[task].frame_mm) or self.frame_mm

    def sheet_for(self, task: str | None) -> Sheet:
        return Sheet(self.frame_for(task), self.sheet_mm)

    def takes_in_set(self, name: str) -> int:
        """The size of a set that `sets` calls `name`."""
        if name in self.tasks:
            return self.tasks[name].takes
        return self.genuine_per_set if name == "genuine" else self.forgeries_per_set

    @property
    def task_takes_per_session(self) -> dict[str, int]:
        return {name: self.sets.count(name) * task.takes for name, task in self.tasks.items()}

    @property
    def genuine_per_session(self) -> int:
        return self.sets.count("genuine") * self.genuine_per_set

    @property
    def genuine_per_signer(self) -> int:
        """Genuine takes that a complete signer has, over all sessions."""
        return self.genuine_per_session * self.sessions

    @property
    def forgers_per_signer(self) -> int:
        """How many people forge each signer, which is also how many each signer forges."""
        return self.sets.count("forgery") * self.sessions

    @property
    def forgeries_per_signer(self) -> int:
        """Forgeries that a complete signer has of their signature, over all sessions."""
        return self.forgers_per_signer * self.forgeries_per_set


def _settings_in(path: Path) -> dict[str, Any]:
    if not (settings := _read_toml(path)):
        raise SigcapError(f"{path.name} holds no settings: give it at least based_on.")
    if "tasks" in settings:
        settings["tasks"] = with_pictures_embedded(settings["tasks"], path.parent)
    consent = settings.get("consent")
    if isinstance(consent, dict) and "text" in consent and "version" not in consent:
        raise SigcapError(f"{path.name}: a consent.text needs its own consent.version.")
    return settings


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise SigcapError(f"{path.name} is over 1 MB, too large for a protocol file.")
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, UnicodeError, RecursionError, tomllib.TOMLDecodeError) as error:
        raise SigcapError(f"{path.name} cannot be read as TOML in UTF-8: {error}.") from None


def _overlay(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """`base` with `changes` applied. A nested table is updated key by key."""
    tables = {
        name: base[name] | value
        for name, value in changes.items()
        if isinstance(value, dict)
        and isinstance(base.get(name), dict)
        and name not in _LISTS_OF_TABLES
    }
    return {**base, **changes, **tables}


def _merged(base: Any, changes: Any) -> Any:
    """Like `_overlay`, but through tables at any depth."""
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {name: _merged(base.get(name), value) for name, value in changes.items()}


def _explain(error: ErrorDetails) -> str:
    setting = ".".join(part for part in error["loc"] if isinstance(part, str))
    if error["type"] == "extra_forbidden":
        tables: dict[str, type[ProtocolTable]]
        tables = {"": Protocol, "prompts.": Prompts, "consent.": ConsentForm}
        if error["loc"][0] in _LISTS_OF_TABLES and len(error["loc"]) > 1:
            kind, entry = error["loc"][:2]
            tables = {f"{kind}.{entry}.": Task if kind == "tasks" else Question}
        known = [table + name for table, model in tables.items() for name in model.model_fields]
        similar = get_close_matches(setting, known, 1)
        hint = f" (is {similar[0]} meant?)" if similar else ""
        return f"there is no setting {setting}{hint}"
    if error["type"] == "missing" and isinstance(error["input"], dict):
        return f"{setting} is missing"
    rule = error["msg"].removeprefix("Value error, ")
    rule = rule[0].lower() + rule[1:]
    if setting and error["type"] == "value_error" and isinstance(error["input"], dict):
        return f"in {setting}, {rule}"
    return f"{setting} is {error['input']!r:.60}, but {rule}" if setting else rule
