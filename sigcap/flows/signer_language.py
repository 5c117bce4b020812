"""The language in which one person in a study is addressed, and the protocol's wording in it."""

from sigcap.errors import SigcapError
from sigcap.languages import ENGLISH, Language, load_language
from sigcap.languages.catalogues import english_name
from sigcap.study.signers import Signer
from sigcap.study.study import Study
from sigcap.words import listed

_PARTS = {
    "consent": "consent form",
    "questions": "questions",
    "prompts": "prompts",
    "tasks": "tasks",
}


class SignerLanguage:
    """It starts as `chosen`, or else as the person's last one, or else as the protocol's."""

    def __init__(
        self, study: Study, signer: Signer | None = None, chosen: Language | None = None
    ) -> None:
        self._original = study.protocol
        try:
            self.choose(chosen or load_language(_last_code(study, signer)))
        except SigcapError as error:  # Its file may be on another station. That stops no visit.
            self.choose(ENGLISH)
            self._problem = f"{error} English is used instead."

    def choose(self, language: Language) -> None:
        self.language, self._problem = language, ""
        self.protocol = self._original.in_language(language.code)

    @property
    def of_consent_text(self) -> str:
        """The code of the language that the consent text is really shown in."""
        code = self.language.code
        return self._original.untranslated(code).get("consent.text", code)

    def warning(self, *tables: str) -> str:
        """For the operator: which texts in these tables of the protocol are not translated."""
        code = self.language.code
        names = [name for name in self._original.untranslated(code) if name.startswith(tables)]
        if self._problem or not names:
            return self._problem
        parts = dict.fromkeys(_PARTS[name.partition(".")[0]] for name in names)
        return (
            f"Not translated into {english_name(code)}: your {listed(parts)}. "
            "Add translations under Study ▸ Amend the protocol."
        )


def _last_code(study: Study, signer: Signer | None) -> str:
    visits = study.overview.visits(signer) if signer else []
    codes = [signer.consent_language if signer else None, *(visit.language for visit in visits)]
    return next(filter(None, reversed(codes)), study.protocol.language)
