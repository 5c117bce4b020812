"""The codes by which people are known, such as ``KD-014-J``: making them and reading them."""

import re
import secrets

from sigcap.errors import SigcapError

# No letter looks like a digit. There are 23, a prime, so that a wrong digit or a swap of two
# neighbours always changes the check letter.
_CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ"
_LOOKALIKES = str.maketrans("OIL", "011")

# A label in an export, after any folder: the code, that without its suffix, station and number.
EXPORTED_CODE = re.compile(r"(?:.*/)?((([A-Z]{1,4})-(\d{3,9})-[A-Z])(?:-[0-9A-F]{6})?)")


def make_code(station: str, number: int) -> str:
    """The station's prefix, the signer's number and a check letter, as in ``KD-014-J``."""
    check = _CODE_LETTERS[int(f"{station}{number:09}", 36) % len(_CODE_LETTERS)]
    return f"{station}-{number:03}-{check}"


def station_prefix(wanted: str | None) -> str:
    """The prefix asked for, or else a random one, so that stations rarely share it."""
    if not wanted:
        return "".join(secrets.choice(_CODE_LETTERS) for _ in range(2))
    if not re.fullmatch("[A-Za-z]{1,4}", wanted.strip()):
        raise SigcapError(f"A station prefix is one to four letters A to Z, not {wanted!r}.")
    return wanted.strip().upper()


def bare_code(typed: str) -> str:
    """In capitals, without dashes or spaces."""
    return re.sub(r"[\W_]", "", typed.upper())


def read_code(typed: str, station: str) -> str | None:
    """The code of this station that `typed` stands for, or None if its check letter is wrong."""
    plain = bare_code(typed).translate(_LOOKALIKES)
    match = re.fullmatch(station.translate(_LOOKALIKES) + "([0-9]{1,9})([A-Z])", plain)
    if match and (code := make_code(station, int(match[1]))).endswith(match[2]):
        return code
    return None
