"""What a signer takes home: their code, whether to come back, and a copy of their consent."""

from dataclasses import dataclass

from sigcap.flows.signer_language import SignerLanguage
from sigcap.languages import ENGLISH, Language
from sigcap.phrases import phrase
from sigcap.study.signers import Participation, Signer
from sigcap.study.study import Study


@dataclass(frozen=True, slots=True)
class ConsentCopy:
    """`answers` has each box of the form, as the answer and then the box's wording."""

    heading: str
    text: str
    answers: list[tuple[str, str]]


@dataclass(frozen=True, slots=True)
class Slip:
    """Plain text, in the signer's language. What does not apply is empty."""

    study: str
    code: str
    keep_code: str
    come_back: str
    contact_heading: str
    contact: str
    consent: ConsentCopy | None


def slip_for(study: Study, code: str) -> Slip:
    """In the language of the person's last visit, with the consent in the one that they read."""
    signer = study.signers.get(code)
    language = SignerLanguage(study, signer).language
    protocol = study.protocol.in_language(language.code)
    return Slip(
        study.name,
        signer.code,
        protocol.prompts.slip,
        request_to_return(study, code, language),
        language.say(phrase("How to reach us")),
        protocol.contact,
        _consent_copy(study, signer, language),
    )


def request_to_return(study: Study, code: str, language: Language = ENGLISH) -> str:
    """Why and when the protocol needs this person again. Or else empty."""
    signer = study.signers.get(code)
    progress = study.overview.progress_of(signer)
    if study.is_closed or progress.has_declined:
        return ""
    if progress.due_back:
        prompt = study.protocol.in_language(language.code).prompts.come_back
        return prompt.format(date=language.date(progress.due_back))
    if progress.genuine_owed or progress.tasks_owed:
        return language.say(phrase("We need you again, to finish. Please arrange a time with us."))
    if study.overview.must_return_to_forge(signer):
        return language.say(
            phrase(
                "We need you again near the end of the study, to imitate the signatures of the "
                "last participants. Please arrange a time with us."
            )
        )
    return ""


def _consent_copy(study: Study, signer: Signer, language: Language) -> ConsentCopy | None:
    """Of the text that they agreed to, which an amendment may since have replaced."""
    consent, version = signer.consent, signer.consent_version
    protocols = [each.protocol for each in study.protocol_versions()]
    read = [protocol for protocol in protocols if protocol.consent.version == version]
    if not (consent and signer.consent_time and read):  # An imported consent has no text.
        return None
    protocol = (
        read[-1].in_language(signer.consent_language) if signer.consent_language else read[-1]
    )
    form = protocol.consent
    boxes = [(True, form.agree)]
    if signer.participation is not Participation.FORGER:
        boxes += [(consent.forged, form.forged), (consent.training, form.training)]
    boxes.append((consent.published, form.published))
    if consent.guardian:
        boxes.append((True, form.guardian))
    heading = phrase(
        "Your consent of {date} (version {version})",
        date=signer.consent_time.date(),
        version=version,
    )
    yes, no = language.say(phrase("Yes")), language.say(phrase("No"))
    answers = [(yes if ticked else no, wording) for ticked, wording in boxes]
    return ConsentCopy(language.say(heading), form.text, answers)
