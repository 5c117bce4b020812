"""What an amendment would do, and what the earlier ones did, for the window and the commands."""

from collections.abc import Iterator
from dataclasses import dataclass

from sigcap.flows.messages import Message, counted
from sigcap.flows.setting_captions import full_caption, with_captions
from sigcap.study import amendments
from sigcap.study.protocol import Protocol
from sigcap.study.signers import Participation
from sigcap.study.study import Study
from sigcap.study.versions import ProtocolVersion


@dataclass(frozen=True, slots=True)
class Amendment:
    number: int
    changes: list[str]  # The settings' names.
    consequences: list[str]  # A sentence each.


def preview(study: Study, new: Protocol) -> Amendment:
    """Raises SigcapError where `Study.amend` would."""
    amendments.require_fit(study.store, new)
    changes = amendments.changed_settings(study.protocol, new)
    return Amendment(len(study.protocol_versions()) + 1, changes, list(_consequences(study, new)))


def history(study: Study) -> list[tuple[ProtocolVersion, list[str]]]:
    """Each version, with the settings in which it differs from the one before."""
    versions = study.protocol_versions()
    return [
        (version, amendments.changed_settings(before.protocol, version.protocol))
        for before, version in zip([versions[0], *versions], versions, strict=False)
    ]


def effect(study: Study, new: Protocol) -> tuple[Message, bool]:
    """What the editor says of `new` while it is typed, and whether it can be put in force."""
    if not (changes := amendments.changed_settings(study.protocol, new)):
        return Message("Nothing is changed yet. Earlier takes keep their version."), False
    if reasons := amendments.refusals(study.store, new):
        return Message(with_captions(f"Refused: {'; '.join(reasons)}."), "bad"), False
    return Message(f"Changed: {captions_of(changes)}."), True


def captions_of(changes: list[str]) -> str:
    return ", ".join(f"“{full_caption(path)}”" for path in changes)


def _consequences(study: Study, new: Protocol) -> Iterator[str]:
    old = study.protocol
    people = [each for each in study.signers.all() if each.participation != Participation.IMPORTED]
    readers = [each for each in people if each.consent_version not in (None, new.consent.version)]
    if readers and new.consent.version != old.consent.version:
        yield f"The new consent text is put to {_people(len(readers))}, if they return."
    for name, question in new.questions.items():
        if question.required and not (name in old.questions and old.questions[name].required):
            lacking = sum(name not in study.signers.replies(each.code) for each in people)
            if lacking:
                yield f"The question {name} is put to {_people(lacking)}, if they return."
    signers = sum(each.participation is Participation.SIGNER for each in people)
    before = old.task_takes_per_session
    more = [name for name, n in new.task_takes_per_session.items() if n > before.get(name, 0)]
    if new.sessions > old.sessions:
        more.append(counted(new.sessions - old.sessions, "more session"))
    if signers and more:
        yield f"Also owed by {_people(signers)} already enrolled: {', '.join(more)}."
    if signers and new.days_between_sessions != old.days_between_sessions and new.sessions > 1:
        yield "The days on which signers are due back move, and their slips show the old ones."
    for code in old.translations:
        if lost := sorted(new.untranslated(code).keys() - old.untranslated(code).keys()):
            yield f"No longer in translations.{code}: {', '.join(lost)}."


def _people(count: int) -> str:
    return counted(count, "person", "people")
