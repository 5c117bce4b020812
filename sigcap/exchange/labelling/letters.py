"""Spelling out the letters that stand for roles and sessions, as in `u01_s2_g_03`.

A letter alone proves nothing: `f` may be for female, and `s` for subject, session, sample or
skilled. So it is judged by what the data set's other names have in the same place.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from sigcap.formats.labels import is_role_or_session
from sigcap.formats.names import WORD

# Genuine, verdadera, original, real and true; `c` and `cf` are from the GPDS data sets.
_GENUINE = {"g", "gen", "v", "o", "r", "t", "c"}
_FORGED = {"f", "s", "for", "imp", "sf", "cf"}
_NUMBER = "#"
_RANDOM_ID = re.compile(r"(?=(?:[\d-]*[a-f]){3})[0-9a-f]{8}[0-9a-f-]{4,}", re.IGNORECASE)
_SESSION_FOLDER = re.compile(r"s[ _-]?0?(\d)", re.IGNORECASE)
_SESSION_IN_STEM = re.compile(r"(?<=[\d _/-])s(\d{1,5})(?=[^\d/]+\d[^/]*$)", re.IGNORECASE)
_MAX_SESSIONS = 9

_WordsBefore = tuple[str, ...]  # The words before a word in a path, with every number alike.


def spell_out(paths: Sequence[str]) -> tuple[list[str], list[str]]:
    """Paths without suffixes, with words for such letters; and a sentence for each assumption."""
    with_roles, letters = _spell_out_roles(paths)
    spelled = _spell_out_session_stems(_spell_out_session_folders(with_roles))
    assumptions = [f"In names, {letter!r} is taken to mean {role}." for letter, role in letters]
    if spelled != with_roles:
        assumptions.append("In names, 's' before a number is taken to mean the session.")
    return spelled, assumptions


def without_random_ids(path: str) -> str:
    """A path with digits in place of any hash or UUID, whose letters mean nothing."""
    return _RANDOM_ID.sub(lambda found: "0" * len(found[0]), path)


def _spell_out_roles(paths: Sequence[str]) -> tuple[list[str], list[tuple[str, str]]]:
    words_at = defaultdict[_WordsBefore, set[str]](set)
    for shape in {re.sub(r"\d+", "0", without_random_ids(path)) for path in paths}:
        for place, word, _ in _words(shape):
            words_at[place].add(word)
    # Where one writer's names contrast two letters, they hold for a writer who has only one.
    letters_at = {
        place: words - {_NUMBER}
        for place, words in words_at.items()
        if words <= _GENUINE | _FORGED | {_NUMBER}
    }
    proven = {
        (len(place), letter)
        for place, letters in letters_at.items()
        if _contrast(words_at[place])
        for letter in letters
    }
    if not proven:
        return list(paths), []

    def spelled(path: str) -> str:
        for place, word, (start, end) in reversed(list(_words(without_random_ids(path)))):
            if place in letters_at and (len(place), word) in proven:
                before, after = path[:start], path[end:]
                gaps = ["_" if edge.isalnum() else "" for edge in (before[-1:], after[:1])]
                path = before + _meaning(word).join(gaps) + after
        return path

    return list(map(spelled, paths)), sorted({(word, _meaning(word)) for _, word in proven})


def _words(path: str) -> Iterator[tuple[_WordsBefore, str, tuple[int, int]]]:
    """Each word with its place and span. A name's end counts as a number."""
    place: _WordsBefore = ()
    for found in WORD.finditer(path):
        word = _NUMBER if found[0].isdigit() else found[0].lower()
        yield place, word, found.span()
        place += (word,)
        if path.startswith("/", found.end()):
            yield place, _NUMBER, (found.end(), found.end())
            place += ("/",)
    yield place, _NUMBER, (len(path), len(path))


def _contrast(words: set[str]) -> bool:
    """Whether the words in one place are a genuine mark, or none, and a forged one."""
    genuine, forged = words & _GENUINE, words & _FORGED
    if len(genuine) > 1 or ("c" in genuine and forged != {"cf"}):
        return False
    return bool(forged) and (genuine == {"g"} if "s" in forged else len(words) > len(forged))


def _meaning(letter: str) -> str:
    return "forged" if letter in _FORGED else "genuine"


def _spell_out_session_folders(paths: list[str]) -> list[str]:
    """`ann/s1` and `bo/s1` are sessions. So is `s1/ann`, if there are more such people."""
    people = defaultdict[str, set[tuple[str, ...]]](set)
    is_outermost = False
    for folders in {tuple(path.split("/")[:-1]) for path in paths}:
        names = [name for name in folders if not is_role_or_session(name)]
        for name in filter(_SESSION_FOLDER.fullmatch, names):
            people[name].add(tuple(other for other in names if other != name))
            is_outermost |= name != names[-1]
    most_people = max(map(len, people.values()), default=0)
    if most_people < max(2, len(people) if is_outermost else 0):
        return paths

    def spelled(path: str) -> str:
        *folders, stem = path.split("/")
        return "/".join([*(f"session{f[-1]}" if f in people else f for f in folders), stem])

    return list(map(spelled, paths))


def _spell_out_session_stems(paths: list[str]) -> list[str]:
    """In `ann_s2_03` a take's number follows, so `s2` is not the sample."""
    numbers = {int(number) for path in paths for number in _SESSION_IN_STEM.findall(path)}
    if not numbers or max(numbers) > _MAX_SESSIONS:
        return paths

    def spelled(path: str) -> str:
        folders = path.lower().split("/")[:-1]  # In `S1/S1_03`, it is the subject.
        return _SESSION_IN_STEM.sub(
            lambda found: found[0] if found[0].lower() in folders else f"session{found[1]}", path
        )

    return list(map(spelled, paths))
