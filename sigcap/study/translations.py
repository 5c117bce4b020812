"""A protocol's wording in a signer's language.

Each text comes from the protocol's own `[translations.CODE]`, or else from the catalogue, or else
stays as it is. A catalogue is keyed by the English, so it has nothing for a text that a lab has
replaced: nobody is shown a translation of a consent text that is not the study's.
"""

import copy
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import AfterValidator

from sigcap.errors import SigcapError
from sigcap.languages import ENGLISH, load_language
from sigcap.languages.catalogues import language_code
from sigcap.languages.language import placeholders_in

Dump = Mapping[str, Any]  # A protocol's, as `model_dump` gives them.
SettingPath = tuple[str, ...]  # Such as ("tasks", "spiral", "prompt").

_SHIPPED_TABLES = ("prompts", "consent")
_WORDED = {"tasks": ("prompt",), "questions": ("text", "choices", "unit")}
_OFTEN_THE_SAME = ("contact", "unit")  # In every language.
_VERSION = ("consent", "version")


def _checked_code(name: str) -> str:
    """`name` as a language's code. Its catalogue may be on another computer."""
    if not re.fullmatch("[a-z]{2,3}(_[A-Za-z0-9]{2,4}){0,2}", code := language_code(name)):
        raise ValueError("a language is given by its code, such as de or pt_BR")
    return code


LanguageCode = Annotated[str, AfterValidator(_checked_code)]


def wording(settings: Dump) -> dict[SettingPath, Any]:
    """All that a signer reads of a protocol: texts, and for a question's choices lists of them."""
    return {
        path: text
        for path, text in _leaves(settings)
        if text
        and path != _VERSION
        and (path[0] in (*_SHIPPED_TABLES, "contact") or path[-1] in _WORDED.get(path[0], ()))
    }


def translated(settings: Dump, code: str) -> dict[str, Any]:
    """The settings with their wording in a language, as far as there are translations."""
    return reworded(settings, _found(settings, code)) | {"language": code}


def own_translations(settings: Dump, code: str) -> dict[SettingPath, Any]:
    """The protocol's own, less any of a consent text that is no longer in force."""
    own = dict(_leaves(settings["translations"].get(code, {})))
    current = settings["consent"]["version"]
    is_outdated = own.pop(_VERSION, current) != current
    return {path: text for path, text in own.items() if not (is_outdated and path[0] == "consent")}


def reworded(settings: Dump, texts: Mapping[SettingPath, Any]) -> dict[str, Any]:
    """The settings with these texts in place of their own, and without translations."""
    result = copy.deepcopy(dict(settings))
    for path, text in texts.items():
        put(result, path, text)
    for name, question in settings["questions"].items():
        if question["under_18"]:  # It names choices, which are now in other words.
            said = dict(zip(question["choices"], result["questions"][name]["choices"], strict=True))
            result["questions"][name]["under_18"] = [said[each] for each in question["under_18"]]
    return result | {"translations": {}}


def put(table: dict[str, Any], path: SettingPath, value: object) -> None:
    """Set a value in nested tables, making those that are missing."""
    for key in path[:-1]:
        table = table.setdefault(key, {})
    table[path[-1]] = value


def untranslated(settings: Dump, code: str, shipped: Dump) -> dict[str, str]:
    """The settings that stay in another language, each with that language's code."""
    found, in_english = _found(settings, code), wording(shipped)
    languages = {
        ".".join(path): ENGLISH.code if text == in_english.get(path) else settings["language"]
        for path, text in wording(settings).items()
        if path not in found and path[-1] not in _OFTEN_THE_SAME
    }
    return {name: language for name, language in languages.items() if language != code}


def check_translations(settings: Dump) -> None:
    """Raise ValueError unless each translation fits a text of the protocol."""
    originals = wording(settings) | {_VERSION: ""}
    for code, table in settings["translations"].items():
        given = dict(_leaves(table))
        for path, text in given.items():
            name = ".".join(("translations", code, *path))
            if path not in originals:
                similar = get_close_matches(".".join(path), list(map(".".join, originals)), 1)
                hint = f" (is {similar[0]} meant?)" if similar else ""
                raise ValueError(f"{name} translates no text of the protocol{hint}")
            if mistake := _mistake_in(text, originals[path], path[0] in ("prompts", "tasks")):
                raise ValueError(f"{name} {mistake}")
        if ("consent", "text") in given and _VERSION not in given:
            raise ValueError(f"translations.{code}.consent needs the version that it translates")


def still_valid(before: Dump, after: Dump) -> dict[str, Any]:
    """The translations of `before`, without those of the texts that `after` changes or removes."""
    old, new = wording(before), wording(after)
    kept: dict[str, Any] = {}
    for code, table in before["translations"].items():
        for path, text in _leaves(table):
            if old.get(path) == new.get(path):
                put(kept, (code, *path), text)
    return kept


def _found(settings: Dump, code: str) -> dict[SettingPath, Any]:
    found = {}
    with suppress(SigcapError):  # Whoever chooses a language hears of a missing or faulty file.
        catalogue = load_language(code).translations
        found = {
            path: catalogue[text].forms[0]
            for path, text in wording(settings).items()
            if path[0] in _SHIPPED_TABLES and text in catalogue
        }
    return found | own_translations(settings, code)


def _leaves(table: Dump, path: SettingPath = ()) -> Iterator[tuple[SettingPath, Any]]:
    for name, value in table.items():
        if isinstance(value, Mapping):
            yield from _leaves(value, (*path, name))
        else:
            yield (*path, name), list(value) if isinstance(value, tuple) else value


def _mistake_in(text: object, original: str | list[str], is_prompt: bool) -> str:
    if isinstance(original, list):
        given = text if isinstance(text, list) else []
        different = {choice.strip().casefold() for choice in filter(_is_text, given)}
        if len(different) == len(given) == len(original):
            return ""
        return f"must be a list of {len(original)} different texts, in the order of the original"
    if not _is_text(text):
        return "must be text in quotes"
    if is_prompt and (wanted := _placeholders(original)) != _placeholders(str(text)):
        braces = " and ".join(f"{{{name}}}" for name in wanted or ()) or "none"
        return f"must have the placeholders of the original: {braces}"
    return ""


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _placeholders(prompt: str) -> dict[str, str] | None:
    try:
        return placeholders_in(prompt)
    except ValueError:
        return None
