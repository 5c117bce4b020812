"""Finds, reads and checks the catalogues. A lab's entries take the place of the shipped ones."""

import gettext
import io
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from sigcap.errors import SigcapError
from sigcap.files import app_folder
from sigcap.languages.language import ENGLISH, Language, Translation, placeholders_in

if TYPE_CHECKING:  # Babel is imported when it is needed, which in English is never.
    from babel import Locale
    from babel.messages import Catalog, Message

SHIPPED_FOLDER = Path(__file__).parent
MODEL_TRANSLATED = "model-translated"  # A catalogue says so in its Last-Translator.
USUAL_COUNTS = range(200)  # Some languages have a plural for millions, which nobody needs here.

_MAX_FILE_BYTES = 1_000_000
# Babel reads past a missing quote or a misspelt keyword, and so loses words in silence.
_SOUND_LINE = re.compile(r'#.*|((msgid(_plural)?|msgstr(\[\d\])?)\s+)?"([^"\\]|\\.)*"|')


def lab_folder() -> Path:
    """Where a lab keeps its own catalogues."""
    return app_folder("languages")


def language_code(name: str) -> str:
    """A code in its usual spelling: "PT-br" is "pt_BR"."""
    first, *rest = re.split("[-_]", name.strip())
    return "_".join([first.lower(), *(p.title() if len(p) == 4 else p.upper() for p in rest)])


def available_languages() -> list[str]:
    """The codes of English and then of every language that has a catalogue."""
    codes = {*_files_in(SHIPPED_FOLDER), *_files_in(lab_folder())}
    return [ENGLISH.code, *sorted(codes - {ENGLISH.code})]


def catalogue_files(code: str) -> list[Path]:
    """The shipped catalogue of a language and then the lab's, where they exist."""
    folders = map(_files_in, (SHIPPED_FOLDER, lab_folder()))
    return [files[code] for files in folders if code in files]


def load_language(code: str) -> Language:
    """The language of a code such as "de". A mistake in its catalogue is a `SigcapError`."""
    if (code := language_code(code)) == ENGLISH.code:
        return ENGLISH
    if not (paths := catalogue_files(code)):
        raise SigcapError(
            f"There is no language {code!r:.40} on this computer: use "
            f"{', '.join(available_languages())}, or add it with `sigcap languages --add`."
        )
    return _load(code, tuple((path, _text_of(path)) for path in paths))


def own_name(code: str) -> str:
    """Such as "Deutsch"."""
    name = "English" if code == ENGLISH.code else locale_of(code).display_name or code
    return name[0].upper() + name[1:]


def english_name(code: str) -> str:
    return locale_of(code).english_name or code


def full_name(code: str) -> str:
    """Such as "Deutsch · German, model-translated", for the signer and the operator to find."""
    if code == ENGLISH.code:
        return own_name(code)
    try:
        name = f"{own_name(code)} · {english_name(code)}"
        # Every shipped catalogue is a model's, and reading them all would hold up the menu.
        by_model = code not in _files_in(lab_folder()) or any(
            each.by_model for each in load_language(code).translations.values()
        )
    except SigcapError:
        return f"{code} (its file has a mistake)"
    return f"{name}, {MODEL_TRANSLATED}" if by_model else name


def locale_of(code: str) -> "Locale":
    from babel import Locale, UnknownLocaleError

    try:
        return Locale.parse(code)
    except (ValueError, UnknownLocaleError):
        raise SigcapError(
            f"{code!r:.40} is not a language's code, such as it, ja or pt_BR. "
            "A catalogue is named after one, as in it.po."
        ) from None


def read_catalogue(path: Path, text: str | None = None) -> "Catalog":
    """The catalogue at `path`, or in `text` if that has been read from there already."""
    from babel.messages.pofile import PoFileError, read_po

    locale = locale_of(language_code(path.stem))
    lines = [line.strip() for line in (_text_of(path) if text is None else text).split("\n")]
    for number, line in enumerate(lines, 1):
        if not _SOUND_LINE.fullmatch(line):
            raise SigcapError(
                f"{path}, line {number}: expected msgid or msgstr, and then text between two "
                'straight quotes. Inside the text, write a quote as \\".'
            )
    try:
        return read_po(io.StringIO("\n".join(lines)), locale, abort_invalid=True)
    except (PoFileError, ValueError, LookupError) as error:
        raise SigcapError(f"{path} cannot be read as a gettext catalogue: {error}.") from None


def forms_of(side: str | tuple[str, ...] | list[str] | None) -> tuple[str, ...]:
    """A message's id or string, which Babel gives as one text or as several."""
    return tuple(side) if isinstance(side, tuple | list) else (side or "",)


def _files_in(folder: Path) -> dict[str, Path]:
    paths = sorted(path for path in folder.glob("*.[pP][oO]") if not path.name.startswith("."))
    return {language_code(path.stem): path for path in paths}


def _text_of(path: Path) -> str:
    try:
        if path.stat().st_size > _MAX_FILE_BYTES:
            raise SigcapError(f"{path} is over 1 MB, too large for a catalogue.")
        return path.read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise SigcapError(f"{path} cannot be read as text in UTF-8: {error}.") from None


@lru_cache(maxsize=16)  # By the files' contents, so a correction needs no restart.
def _load(code: str, files: tuple[tuple[Path, str], ...]) -> Language:
    from babel.numbers import get_decimal_symbol

    translations = {each.english[0]: each for file in files for each in _translations_in(*file)}
    return Language(code, translations, get_decimal_symbol(code))


def _translations_in(path: Path, text: str) -> Iterator[Translation]:
    catalogue = read_catalogue(path, text)
    by_model = MODEL_TRANSLATED in catalogue.last_translator
    try:
        rule = gettext.c2py(catalogue.plural_expr)
        needed = set(map(rule, USUAL_COUNTS))
    except (ValueError, ArithmeticError):
        raise SigcapError(f"{path}: its Plural-Forms line is no rule for plurals.") from None
    for message in catalogue:
        if message.id and any(forms_of(message.string)) and not message.fuzzy:
            if mistake := _mistake_in(message, needed):
                raise SigcapError(f"{path}, line {message.lineno}: {mistake}.")
            yield Translation(forms_of(message.id), forms_of(message.string), rule, by_model)


def _mistake_in(message: "Message", needed_plurals: set[int]) -> str:
    english = forms_of(message.id)
    forms = {index: form for index, form in enumerate(forms_of(message.string)) if form}
    subject = f"the translation of {english[0]!r:.70}"
    if message.pluralizable and (lacking := needed_plurals - forms.keys()):
        return f"{subject} lacks the plural form msgstr[{min(lacking)}]"
    try:
        wanted = set(placeholders_in(english[-1]))
        used_in_forms = [set(placeholders_in(form)) for form in forms.values()]
    except ValueError:
        return f"{subject} has a brace without its partner"
    optional = {"count"} if message.pluralizable else set()  # As in "once".
    for used in used_in_forms:
        if unknown := used - wanted:
            return f"{subject} has {_braced(unknown)}, but the English has {_braced(wanted)}"
        if missing := wanted - used - optional:
            return f"{subject} lacks {_braced(missing)}"
    return ""


def _braced(names: set[str]) -> str:
    return " and ".join(f"{{{name}}}" for name in sorted(names)) or "no placeholder"
