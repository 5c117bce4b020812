"""An operator is recorded by their initials, so that a study holds no name."""

import re

from sigcap.errors import SigcapError


def initials(typed: str) -> str:
    """``JM`` for "jm", "J.M." or "J M". What reads as a name, such as "Ann", is refused."""
    parts = re.split(r"[\s.-]+", typed.strip())
    letters = "".join(parts)
    has_case = all(letter.isalpha() and letter.lower() != letter.upper() for letter in letters)
    is_a_word = any(len(part) > 1 and part.istitle() for part in parts)
    if not (1 <= len(letters) <= 3 and has_case) or is_a_word:
        raise SigcapError("Give the operator's initials, not a name: up to three letters, as JM.")
    return letters.upper()
