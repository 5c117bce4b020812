"""The languages in which a signer can be addressed.

Code marks a signer's words with `sigcap.phrases`. A `Language` says them, from a gettext catalogue
that `catalogues` finds and checks: a `.po` file beside this one, a lab's own, or both.
"""

from sigcap.languages.catalogues import available_languages, load_language
from sigcap.languages.language import ENGLISH, Language

__all__ = ["ENGLISH", "Language", "available_languages", "load_language"]
