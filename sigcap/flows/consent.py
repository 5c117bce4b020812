"""The consent form's rules: what it asks of whom, and what is recorded."""

from collections.abc import Mapping
from dataclasses import replace

from sigcap.errors import SigcapError
from sigcap.flows.signer_language import SignerLanguage
from sigcap.languages import Language
from sigcap.phrases import phrase
from sigcap.study.replies import Reply, is_minor
from sigcap.study.signers import Consent, Details, Participation, Signer
from sigcap.study.study import Study


class ConsentFlow:
    """One filling-in of the form, by `signer` or else by someone new.

    `typed` is what the form's fields hold, by question: a choice, a number as text, or "".
    """

    def __init__(
        self,
        study: Study,
        signer: Signer | None = None,
        *,
        forge_only: bool = False,
        language: Language | None = None,
    ) -> None:
        self.study, self.signer = study, signer
        self.protocol = study.protocol
        self.forge_only = signer.participation is Participation.FORGER if signer else forge_only
        self.details = signer.details if signer else Details()
        self.replies = study.signers.replies(signer.code) if signer else {}
        self.signer_language = SignerLanguage(study, signer, language)

    @property
    def permissions(self) -> tuple[str, ...]:
        """The fields of Consent that the form offers. Whoever only forges gives no signature."""
        return ("published",) if self.forge_only else ("forged", "training", "published")

    @property
    def has_new_text(self) -> bool:
        """Whether they consented before, but to another text than the one in force."""
        agreed_to = self.signer.consent_version if self.signer else None
        return agreed_to not in (None, self.protocol.consent.version)

    @property
    def ticked(self) -> Consent | None:
        """What the boxes start from. Under a text that is new to them, none is ticked."""
        return self.signer.consent if self.signer and not self.has_new_text else None

    @property
    def given_permissions(self) -> list[str]:
        """Those of `permissions` that they gave before, and may take back if they decline."""
        earlier = self.signer.consent if self.signer else None
        return [name for name in self.permissions if earlier and getattr(earlier, name)]

    def needs_guardian(self, details: Details, typed: Mapping[str, str]) -> bool:
        replies = self.replies | self._accepted(typed)
        given = {name: reply for name, reply in replies.items() if reply is not None}
        return is_minor(self.study.all_questions(), details.age_band, given)

    def problems(self, typed: Mapping[str, str]) -> dict[str, str]:
        """What to say under each question whose reply is missing or does not fit."""
        found: dict[str, str] = {}
        for name, reply in self._accepted(typed).items():
            question = self.protocol.questions[name]
            if reply is None and typed[name].strip():
                found[name] = phrase(
                    "Please give a number from {minimum:.10g} to {maximum:.10g}.",
                    minimum=question.minimum,
                    maximum=question.maximum,
                )
            elif reply is None and question.required:
                found[name] = phrase("This question needs a reply.")
        return found

    def record(self, consent: Consent, details: Details, typed: Mapping[str, str]) -> str:
        """Enrol the person, or bring their record up to date. Returns their code."""
        if problems := self.problems(typed):
            raise SigcapError(next(iter(problems.values())))
        if self.needs_guardian(details, typed) and not consent.guardian:
            raise SigcapError("Under 18, a parent or guardian must agree too.")
        signers, replies = self.study.signers, self._accepted(typed)
        if self.signer is None:
            return signers.enrol(
                consent,
                details,
                forge_only=self.forge_only,
                replies=replies,
                language=self.signer_language.of_consent_text,
            ).code
        with self.study.transaction():
            signers.set_consent(
                self.signer.code, consent, language=self.signer_language.of_consent_text
            )
            signers.set_details(self.signer.code, details)
            signers.set_replies(self.signer.code, replies)
        return self.signer.code

    def decline(self, still_allowed: Mapping[str, bool]) -> None:
        """Record that they refuse a new text. They need not agree to take back a permission."""
        assert self.signer
        assert self.signer.consent
        self.study.signers.decline(self.signer.code, replace(self.signer.consent, **still_allowed))

    def _accepted(self, typed: Mapping[str, str]) -> dict[str, Reply | None]:
        """None for a field that is empty, or holds no reply."""
        questions = self.protocol.questions
        return {
            name: questions[name].accept(text) if questions[name].allows(text) else None
            for name, text in typed.items()
        }
