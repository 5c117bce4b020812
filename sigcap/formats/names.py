"""What the words in one folder's or file's name say: a role, a session and a forger.

The words of languages other than English were listed by a model, and no native speaker has
checked them. They are written in lower case and without accents.
"""

import re
import unicodedata
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache


class NamedRole(StrEnum):
    GENUINE = "genuine"
    FORGERY = "forgery"
    QUESTIONED = "questioned"  # Forensic sets keep the answer elsewhere.


_GENUINE = r"""
    genuin[eaoi]s? | gen | originals? | original[ei]s? | originais | orig | org | references?
    | refs? | reals? | reales | reais | true | authentic | bonafide | legit(imate)?
    | enroll?ment | autentic[ao]s? | autentic?h[ei] | verdadei?r[ao]s? | authentiques? | vraie?s?
    | echte?[ns]? | originele? | origineel | oryginaln[ey] | prawdziw[ey] | autentyczn[ey]
    | gercek | asli | eredeti | valodi | prave | подлинн(ая|ые)
    | оригиналы? | настоящие | 真实 | 真签名 | 真 | 本人 | 진짜
"""
_FORGERY = r"""
    forger(y|ies|ys) | forged? | forgs? | (un)?skilled | fake[sd]? | false | impost[eo]rs?
    | imitat(ions?|ed) | simulat(ions?|ed) | counterfeits? | spoof(s|ed)? | attacks? | fraud(ulent)?
    | fals[ao]s? | falsi | falsifica(cion(es)?|d[ao]s?|cao|coes|zion[ei]|t[aeio]|tions?|ties?)
    | imitaci(on|ones) | imitazion[ei] | imitaties? | faux | fausses? | contrefa(cons?|ites?)
    | (ge)?fae?lsch(t?e?|ung(en)?) | vervals(t|te|ing|ingen) | valse? | falszerstw[ao] | falszyw[ey]
    | podrobion[ey] | sahte | taklit | palsu | hamis(itott|itvany)? | padel(ek|ky)
    | поддел(ка|ки|ьная|ьные) | 伪造 | 伪签名 | 假 | 偽造 | 偽筆 | 위조
"""
_QUESTIONED = r"questioned | disguised? | dubitadas?"
_ROLE_WORDS = {
    role: re.compile(unicodedata.normalize("NFKD", words), re.VERBOSE)
    for role, words in zip(NamedRole, (_GENUINE, _FORGERY, _QUESTIONED), strict=True)
}
# Beside a role word these name nobody: `Online Genuine`, `full_forg`, `simple forgeries`.
_FILLERS = re.compile(
    r"""on | online | line | dynamic | full | all | of | sig(n|s|natures?)? | samples | takes | set
    | simple | random | blind | static | replay | traced | trained | firmas? | firme | assinaturas?
    | unterschriften | handtekeningen | podpisy | imza(lar)? | подписи""",
    re.VERBOSE,
)

_START = r"(?:(?<![^\W\d_])|(?-i:(?<=[a-z])(?=[A-Z])))"  # Of a word, as in `a_b` or `aB`.
_SESSION = re.compile(
    rf"""{_START}(?:sessions?|sess?|sesi[oó]n|sess[aã]o|sessione|sessie|s[eé]ance|sitzung|sesja|oturum
    |сессия|visit|(?:day|week|round)(?=[ _-]?\d+(?:\D+\d|/)))[ _.#-]*(\d{{1,6}})(?!\d)
    |^(\d{{1,2}})(?:st|nd|rd|th)?[ _.-]*session(?=/)""",
    re.IGNORECASE | re.VERBOSE,
)
_FORGER = re.compile(
    rf"{_START}(?:(?:by|forger)[ _-]+|(?:by|forger)(?=\d))((?:user|signer|writer)[ _-]\d+|[^\W_]+)",
    re.IGNORECASE,
)
_FORGER_FIRST = re.compile(r"^(.+?)[ _-](?:forges|forging|imitates|imitating)[ _-]", re.IGNORECASE)
_NOT_GENUINE = re.compile(rf"{_START}no[nt][ _-]?(genuine|authentic|original|real)", re.IGNORECASE)
_RUN_TOGETHER = re.compile(
    r"(forger(?:y|ies)|forged|genuine(?:s(?!ig))?|(?:forg|fake)(?![a-z]))", re.IGNORECASE
)
_COUNT_OF_FILES = re.compile(r"\s*\(\d+\)$")  # As in SigComp2011's `Reference(646)`.
WORD = re.compile(r"[A-Z]?[a-z]+(?![^\W\d_A-Z])|[A-Z]+(?=[A-Z][a-z])|[^\W\d_]+|\d+")
"""A word or a number. `annForged2` has three."""
SEPARATORS = " _-.,()[]"
_CUT = "\0"  # Marks where something was taken out of a name. No file's name can hold it.
_AROUND_CUTS = re.compile(r"([ _.-]?)[ _.(-]*\0[\0 _.)-]*")


@dataclass(frozen=True, slots=True)
class Name:
    """What a name says, and the `rest` of it, which may name a person."""

    rest: str
    role: NamedRole | None = None
    session: int | None = None
    forger: str | None = None


@lru_cache(4096)
def role_of_word(word: str) -> NamedRole | None:
    plain = "".join(
        letter
        for letter in unicodedata.normalize("NFKD", word.casefold().translate({305: "i", 322: "l"}))
        if not unicodedata.combining(letter)
    )
    return next((role for role, words in _ROLE_WORDS.items() if words.fullmatch(plain)), None)


def is_filler(name: str) -> bool:
    return bool(_FILLERS.fullmatch(name.lower()))


@lru_cache(4096)
def parse_name(name: str, *, is_folder: bool = False) -> Name:
    """Take apart a folder's name, or a file's without its suffix.

    >>> name = parse_name("ann_Session2_forged_by_bo_1")
    >>> name.rest, name.role.value, name.session, name.forger
    ('ann_1', 'forgery', 2, 'bo')
    >>> parse_name("Online Genuine", is_folder=True).rest
    ''
    """
    text, session, forger = unicodedata.normalize("NFC", name), None, None
    if found := _SESSION.search(text + "/" if is_folder else text):
        text, session = _cut(text, found), int(found[1] or found[2])
    if found := _FORGER.search(text) or _FORGER_FIRST.search(text):
        text, forger = _cut(text, found), found[1]
    without_role, role = _without_role(text)
    if role:
        text = _COUNT_OF_FILES.sub("", without_role) if is_folder else without_role
    if _CUT not in text:
        return Name(name)
    rest = _AROUND_CUTS.sub(lambda gap: gap[1] or "_", text).strip(" _-.")
    return Name(rest, role, session, forger)


def _without_role(text: str) -> tuple[str, NamedRole | None]:
    """A name with both roles, such as `genuine and forged`, has none."""
    text = _RUN_TOGETHER.sub(rf"{_CUT}\1{_CUT}", _NOT_GENUINE.sub("forged", text))
    roles = {
        role for word in WORD.findall(text) if not word.isdigit() and (role := role_of_word(word))
    }
    if len(roles) != 1:
        return text, None

    def cut(word: re.Match[str]) -> str:
        return _CUT if role_of_word(word[0]) or is_filler(word[0]) else word[0]

    return WORD.sub(cut, text), roles.pop()


def _cut(text: str, found: re.Match[str]) -> str:
    return text[: found.start()] + _CUT + text[found.end() :]
