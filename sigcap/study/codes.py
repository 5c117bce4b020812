"""Signers' codes, such as KD-014-J: a station, a number and a check letter."""

import re
import secrets

from sigcap.errors import SigcapError

# A prime number of letters, none like a digit: any wrong or swapped digit changes the check.
_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ"
_LOOKALIKES = str.maketrans("OIL", "011")


def make_code(station: str, number: int) -> str:
    check = _LETTERS[int(f"{station}{number:09}", 36) % len(_LETTERS)]
    return f"{station}-{number:03}-{check}"


def station_prefix(wanted: str | None) -> str:
    """The prefix asked for, or else a random one, so that stations rarely share it."""
    if not wanted:
        return "".join(secrets.choice(_LETTERS) for _ in range(2))
    if not re.fullmatch("[A-Za-z]{1,4}", wanted.strip()):
        raise SigcapError(f"A station prefix is one to four letters A to Z, not {wanted!r}.")
    return wanted.strip().upper()


def read_code(typed: str, station: str) -> str | None:
    """The code of this station that was typed, whatever the case, dashes and leading zeros."""
    plain = re.sub(r"[\W_]", "", typed.upper()).translate(_LOOKALIKES)
    match = re.fullmatch(station.translate(_LOOKALIKES) + "([0-9]{1,9})([A-Z])", plain)
    if match and (code := make_code(station, int(match[1]))).endswith(match[2]):
        return code
    return None
