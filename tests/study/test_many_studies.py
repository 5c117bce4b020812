"""Several studies under every operation, with a jumping clock, against what each was told."""

import itertools
import os
import shutil
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace

from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

import sigcap
from sigcap.exchange.exporting import export
from sigcap.exchange.importing import import_into
from sigcap.study.integrity import check_integrity
from sigcap.study.merge import merge
from sigcap.study.reassigning import reassign_visit
from sigcap.study.signers import Consent
from sigcap.study.study import Study
from sigcap.study.withdrawal import withdraw
from tests.study.collecting import new_study, short, visit

ANY = st.integers(0, 99)
MOST_LABS = 4
PROTOCOL = short(sets=["genuine", "forgery"], genuine_per_set=2, forgeries_per_set=1)


@dataclass(eq=False)
class Lab:
    """A study, and what it has been told."""

    study: Study
    takes: dict[str, bool] = field(default_factory=dict)  # Whether it has the original.
    reassigned: set[str] = field(default_factory=set)  # Visits.
    withdrawn: set[str] = field(default_factory=set)
    consents: set[int] = field(default_factory=set)
    older: list[tuple[Path, set[str]]] = field(default_factory=list)  # Copies, and their takes.

    def learn(self, other):
        self.takes |= {take: self.takes.get(take) or whole for take, whole in other.takes.items()}
        self.reassigned |= other.reassigned
        self.withdrawn |= other.withdrawn
        self.consents |= other.consents

    @property
    def people(self):
        return {signer.id: signer for signer in self.study.signers.all()}

    def counted(self):
        corpus = self.study.corpus()
        return [t.uid for one in corpus.values() for t in one.genuine_takes + one.forged_takes]


def pick(choices, number):
    choices = list(choices)
    return choices[number % len(choices)] if choices else None


class Labs(RuleBasedStateMachine):
    def __init__(self, folder, clock):
        super().__init__()
        self.folder, self.clock, self.numbers = folder, clock, itertools.count()
        self.labs, self.changed = [], set()
        self.visits_in = {}  # By take: the visit that made it, and that of the take it imitates.
        self.owners = {}  # By visit: whom it was filed under, the right person last.
        self.points = {}  # By take.
        self.consents = []  # The person and whether they may be published.
        self.replaced = set()
        self.withdrawn_in = {}

    def teardown(self):
        for lab in self.labs:
            lab.study.close()

    def new_path(self, suffix=".sigcap"):
        return self.folder / f"{next(self.numbers)}{suffix}"

    def lab(self, number):
        self.changed.add(lab := pick(self.labs, number))
        return lab

    def add(self, lab):
        if len(self.labs) == MOST_LABS:
            self.labs.pop(0).study.close()
        self.labs.append(lab)
        self.changed.add(lab)

    def enrol(self, lab, published):
        signer = lab.study.signers.enrol(Consent(forged=True, published=published))
        self.note_consent(lab, signer.id, published)
        return signer

    def note_consent(self, lab, person, published):
        self.replaced |= {old for old in lab.consents if self.consents[old][0] == person}
        lab.consents.add(len(self.consents))
        self.consents.append((person, published))

    def sit(self, lab, signer):
        for take in visit(lab.study, signer.code):
            shown = self.visits_in[take.circumstances.shown][:1] if take.target else ()
            self.visits_in[take.id] = (take.visit, *shown)
            self.owners.setdefault(take.visit, [signer.id])
            self.points[take.id] = lab.study.takes.signature(take.id).x.tobytes()
            lab.takes[take.id] = True

    def people_in(self, take, lab=None):
        """Whom the take is filed under in this lab, as far as the model can be sure."""
        people = set()
        for made_in in self.visits_in[take]:
            is_sure = lab and lab.takes.get(take) and made_in in lab.reassigned
            people |= set(self.owners[made_in][-1:] if is_sure else self.owners[made_in])
        return people

    @initialize()
    def start(self):
        for station in "AB":
            self.add(Lab(new_study(self.folder, station, PROTOCOL, station=station)))
        for number in (0, 0, 0, 1):
            self.collect(number, True)
        self.back_up(0, True)
        # Two copies that disagree, which chance alone would seldom give.
        self.copy_to_another_station(0)
        self.reassign(0, 0)
        for lab in (0, 2):
            self.change_consent(lab, 1, published=lab == 0)
        self.merge(0, 2)

    @rule(lab=ANY, published=st.booleans())
    def collect(self, lab, published):
        lab = self.lab(lab)
        self.sit(lab, self.enrol(lab, published))

    @rule(lab=ANY, take=ANY)
    def redo(self, lab, take):
        lab = self.lab(lab)
        if take := pick((each for each in lab.counted() if lab.takes.get(each)), take):
            self.sit(lab, lab.study.signers.get(lab.study.takes.redo(take, "blot").signer))

    @rule(lab=ANY, take=ANY)
    def reassign(self, lab, take):
        lab = self.lab(lab)
        own = (self.visits_in[each][0] for each in lab.counted() if lab.takes.get(each))
        if misfiled := pick((each for each in own if len(self.owners[each]) == 1), take):
            right = self.enrol(lab, published=True)
            reassign_visit(lab.study, misfiled, right.code)
            self.owners[misfiled].append(right.id)
            lab.reassigned.add(misfiled)

    @rule(lab=ANY, person=ANY, published=st.booleans())
    def change_consent(self, lab, person, published):
        lab = self.lab(lab)
        if signer := pick(lab.people.values(), person):
            lab.study.signers.set_consent(signer.code, Consent(forged=True, published=published))
            self.note_consent(lab, signer.id, published)

    @rule(lab=ANY, person=ANY)
    def withdraw(self, lab, person):
        lab = self.lab(lab)
        if signer := pick(lab.people.values(), person):
            assert withdraw(lab.study, signer.code).backups_missed == []
            lab.withdrawn.add(signer.id)
            self.withdrawn_in.setdefault(signer.id, set()).add(lab)

    @rule(lab=ANY, by_the_app=st.booleans())
    def back_up(self, lab, by_the_app):
        lab = self.lab(lab)
        copy = lab.study.backups.make() if by_the_app else lab.study.path
        lab.older.append((shutil.copy(copy, self.new_path()), set(lab.takes)))

    @rule(lab=ANY, copy=ANY, how=st.sampled_from(["closed", "written over", "renamed over"]))
    def restore(self, lab, copy, how):
        lab = self.lab(lab)
        if not lab.older:
            return
        (older, held), path = pick(lab.older, copy), lab.study.path
        if how == "closed" or sys.platform == "win32":
            lab.study.close()
            shutil.copy(older, path)
            lab.study = Study.open(path)
        elif how == "written over":
            shutil.copy(older, path)
        else:
            shutil.copy(older, self.new_path()).replace(path)
        # An import must be repeated, and a withdrawal from another copy reaches the ledger too.
        elsewhere = {person for person, labs in self.withdrawn_in.items() if labs != {lab}}
        for take, is_original in list(lab.takes.items()):
            if not (is_original or take in held) or self.people_in(take) & elsewhere:
                del lab.takes[take]
        lab.withdrawn |= elsewhere & self.erased_in(lab)

    @rule(lab=ANY)
    def copy_to_another_station(self, lab):
        lab = self.lab(lab)
        copy = Lab(Study.open(shutil.copy(lab.study.path, self.new_path())))
        copy.learn(lab)
        self.add(copy)

    @rule(one=ANY, other=ANY)
    def merge(self, one, other):
        one, other, path = self.lab(one), self.lab(other), self.new_path()
        merge([one.study, other.study], path)
        merged = Lab(Study.open(path))
        merged.learn(one)
        merged.learn(other)
        self.add(merged)

    @rule(
        source=ANY,
        into=ANY,
        route=st.sampled_from(["study", "csv", "iso", "svc"]),
        internal=st.booleans(),
    )
    def export_and_import(self, source, into, route, internal):
        source, into, folder = self.lab(source), self.lab(into), self.new_path("")
        if route == "study":
            if source is not into:
                import_into(into.study, source.study.path)
                self.note_import(into, source, source.counted())
                into.withdrawn |= source.withdrawn
                into.consents |= source.consents
            return
        if not any(
            w.genuine + w.forgeries for w in source.study.corpus(published_only=True).values()
        ):
            return
        export(source.study, folder, route, internal=internal)
        exported = sigcap.load(folder)
        people = set(exported.uids.values())
        assert not people & (source.withdrawn | (set() if internal else self.refusers(source)))
        import_into(into.study, folder)
        sent = [t.uid for one in exported.values() for t in one.genuine_takes + one.forged_takes]
        self.note_import(into, source, sent)
        for person in people & self.refusers(source) & into.people.keys():
            assert not into.people[person].consent.published
        for code in exported.unpublished:  # The import may have recorded a refusal of its own.
            self.consents.append((exported.uids[code], False))

    @rule(days=st.sampled_from([-400, -1, 1, 400]))
    def jump_the_clock(self, days):
        self.clock.days += days

    def note_import(self, into, source, takes):
        for take in takes:
            if take in source.takes and not self.people_in(take) & self.withdrawn_in.keys():
                into.takes.setdefault(take, False)

    def refusers(self, lab):
        standing = (self.consents[number] for number in lab.consents - self.replaced)
        return {person for person, published in standing if not published}

    def erased_in(self, lab):
        return set(lab.study.store.column("SELECT id FROM signers WHERE withdrawn NOT NULL"))

    @invariant()
    def all_is_well(self):
        for lab in self.changed & set(self.labs):
            self.check_takes(lab)
            self.check_people(lab)
            assert check_integrity(lab.study).problems == []
        self.changed.clear()

    def check_takes(self, lab):
        """None is lost, doubled, altered or under the wrong person."""
        ids = {signer.code: signer.id for signer in lab.people.values()}
        held = [take for code in ids for take in lab.study.takes.by(code)]
        by_id = {take.id: take for take in held}
        assert len(by_id) == len(held)
        assert by_id.keys() <= self.visits_in.keys()
        for take_id, is_original in list(lab.takes.items()):
            people = self.people_in(take_id, lab)
            if people & lab.withdrawn:
                if len(people) == len(self.visits_in[take_id]):
                    assert take_id not in by_id
                del lab.takes[take_id]
                continue
            take = by_id[take_id]
            assert {ids[code] for code in (take.signer, take.target) if code} <= people
            points = lab.study.takes.signature(take_id).x.tobytes()
            assert points == self.points[take_id] or not is_original

    def check_people(self, lab):
        """A withdrawal or a refusal holds, and touches nobody else."""
        assert self.erased_in(lab) == lab.withdrawn
        public = lab.study.corpus(published_only=True)
        named = {take.forger for one in public.values() for take in one.forged_takes} | set(public)
        assert not {public.uids[code] for code in named} & self.refusers(lab)
        ever_refused = {person for person, published in self.consents if not published}
        assert {public.uids[code] for code in public.unpublished} <= ever_refused


def test_no_take_is_lost_or_doubled_and_nobody_is_revived(tmp_path_factory, monkeypatch):
    clock, real_time = SimpleNamespace(days=0), time.time_ns
    monkeypatch.setattr("time.time_ns", lambda: real_time() + clock.days * 86_400 * 10**9)
    examples = int(os.environ.get("SIGCAP_TEST_EXAMPLES", 10))
    run_state_machine_as_test(
        lambda: Labs(tmp_path_factory.mktemp("labs"), clock),
        settings=settings(
            max_examples=examples,
            stateful_step_count=25,
            phases=[Phase.generate],  # Shrinking would take many minutes.
            suppress_health_check=list(HealthCheck),
        ),
    )
