"""Says phrases, numbers and dates in one language."""

import datetime
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from string import Formatter

from sigcap.phrases import Phrase, stored

_DECIMAL_POINT = re.compile(r"(?<=\d)\.(?=\d)")
_NUMBER = re.compile(r"[\d.]+%?")


@dataclass(frozen=True, slots=True)
class Translation:
    """One entry of a catalogue. Each side has one template or, for a plural, one a form."""

    english: tuple[str, ...]
    forms: tuple[str, ...]
    plural_form: Callable[[int], int]  # The index of the form for a count, by its file's rule.
    by_model: bool

    def form_for(self, values: Mapping[str, object]) -> str:
        is_plural = len(self.english) > 1
        return self.forms[self.plural_form(int(str(values["count"]))) if is_plural else 0]


@dataclass(frozen=True, eq=False)
class Language:
    """`translations` are keyed by the English template. What they lack is said in English."""

    code: str
    translations: Mapping[str, Translation] = field(default_factory=dict, repr=False)
    decimal_mark: str = "."

    @property
    def is_english(self) -> bool:
        return self.code == "en"

    def say(self, text: str) -> str:
        """A phrase in this language. Other text, such as a study's name, is returned as it is."""
        if self.is_english or not isinstance(text, Phrase):
            return text
        template, values = (text.template, text.values) if text.template else self._recognise(text)
        if translation := self.translations.get(template):
            form = translation.form_for(values)
        elif _is_only_joining(template):
            form = template
        else:
            return str(text)
        formats = placeholders_in(template) if text.template else {}
        said = "".join(
            words + (self._value(values[name], formats.get(name, "")) if name else "")
            for words, name, _, _ in Formatter().parse(form)
        )
        return said[:1].upper() + said[1:] if text[:1].isupper() else said

    def date(self, day: datetime.date) -> str:
        """In English it is 2031-05-04, which also suits a lab's own prompts in any language."""
        if self.is_english:
            return f"{day:%Y-%m-%d}"
        from babel.dates import format_date

        return format_date(day, "long", self.code)

    def _value(self, value: object, format_spec: str) -> str:
        if isinstance(value, datetime.date):
            return self.date(value)
        if isinstance(value, str) and not isinstance(value, _Numeral):
            return self.say(value)
        return _DECIMAL_POINT.sub(self.decimal_mark, format(value, format_spec))

    def _recognise(self, text: str) -> tuple[str, Mapping[str, object]]:
        """The template and the values from which a `stored` phrase was made."""
        for pattern, template in self._patterns:
            if match := pattern.fullmatch(text):
                return template, {
                    name: _Numeral(value) if _NUMBER.fullmatch(value) else stored(value)
                    for name, value in match.groupdict().items()
                }
        return "", {}

    @cached_property
    def _patterns(self) -> list[tuple[re.Pattern[str], str]]:
        """The wordiest template comes first, since it leaves the least to its placeholders."""
        templates = [
            (english, key) for key, each in self.translations.items() for english in each.english
        ]
        templates.sort(key=lambda pair: -len(_words_of(pair[0])))
        return [(_pattern_of(english), key) for english, key in templates]


ENGLISH = Language("en")


class _Numeral(str):
    """A number as it stands in a stored phrase."""


def placeholders_in(template: str) -> dict[str, str]:
    """Each placeholder's name with its format. Raises ValueError if a brace is not matched."""
    parts = Formatter().parse(template)
    return {name: spec or "" for _, name, spec, _ in parts if name is not None}


def _words_of(template: str) -> str:
    return "".join(words for words, *_ in Formatter().parse(template))


def _is_only_joining(template: str) -> bool:
    return bool(template) and not any(map(str.isalpha, _words_of(template)))


def _pattern_of(template: str) -> re.Pattern[str]:
    def group(name: str | None, spec: str | None) -> str:
        value = r"\d+" if name == "count" else _NUMBER.pattern if spec else ".+?"
        return f"(?P<{name}>{value})" if name else ""

    parts = Formatter().parse(template)
    return re.compile(
        "".join(re.escape(words) + group(name, spec) for words, name, spec, _ in parts)
    )
