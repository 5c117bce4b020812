"""Whole collections in which anything may happen, against a simple count of their own."""

import itertools
import random
import shutil
import time
from collections import Counter

import pytest

from sigcap.study.integrity import check_integrity
from sigcap.study.merge import merge
from sigcap.study.reassigning import reassign_visit
from sigcap.study.records import Draft
from sigcap.study.signers import Consent
from sigcap.study.study import Study
from sigcap.study.withdrawal import withdraw
from sigcap.synthetic import SyntheticSigner
from tests.study.collecting import FAULT, new_study, short

SIGNATURE = SyntheticSigner(1, duration=1).sign(1)[0]
GENUINE, SET_SIZE = 4, 2


class Lab:
    """A study, and a ledger of its counted takes: (writer, target, session) by id."""

    def __init__(self, folder, seed, sessions):
        self.folder, self.chance, self.names = folder, random.Random(seed), itertools.count()
        self.study = new_study(folder, protocol=short(sessions=sessions, days_between_sessions=7))
        self.ledger, self.agrees, self.signers = {}, {}, set()
        self.forgers = 2 * sessions
        self.days = 0

    def enrol(self, forge_only=False):
        agrees = self.chance.random() < 0.85
        code = self.study.signers.enrol(Consent(forged=agrees), forge_only=forge_only).code
        self.agrees[code] = agrees
        if not forge_only:
            self.signers.add(code)
        return code

    def anyone(self):
        return self.chance.choice(list(self.agrees)) if self.agrees else self.enrol()

    def sets_of(self, target):
        return Counter(by for by, of, _ in self.ledger.values() if of == target)

    def whole_sets(self, target):
        return sum(count >= SET_SIZE for count in self.sets_of(target).values())

    def visit_of(self, code, mishaps=0.3):
        """Returns how many takes were asked for, and checks that each one was lacking."""
        schedule, takes = self.study.schedule, self.study.takes
        schedule.begin_visit(code, early=self.chance.random() < mishaps)
        for asked in range(200):
            if (step := schedule.advance(code)) is None:
                break
            entry = code, step.target, step.session
            if step.target:
                assert step.target != code
                assert self.agrees[step.target]
                assert self.ledger[step.shown][:2] == (step.target, None)
                assert self.sets_of(step.target)[code] < SET_SIZE
                assert self.whole_sets(step.target) < self.forgers
            else:
                assert code in self.signers
                assert list(self.ledger.values()).count(entry) < GENUINE
            mishap = self.chance.random() < mishaps and self.chance.choice("ssffrrpl")
            if mishap == "p":
                return asked
            if mishap == "l":
                break
            if mishap == "s":
                schedule.skip(step, whole_set=self.chance.random() < 0.5)
                continue
            take = takes.save(Draft(step, SIGNATURE, [FAULT] if mishap == "f" else []))
            if mishap == "r":
                takes.redo(take.id, "blot")
            elif not mishap:
                self.ledger[take.id] = entry
        else:
            pytest.fail("The visit never ends.")
        schedule.end_visit(code)
        return asked

    def arrive(self):
        self.visit_of(self.enrol(forge_only=self.chance.random() < 0.15))

    def come_back(self):
        self.visit_of(self.anyone())

    def wait(self):
        self.days += self.chance.choice([1, 8])

    def change_mind(self):
        code = self.anyone()
        self.agrees[code] = not self.agrees[code]
        self.study.signers.set_consent(code, Consent(forged=self.agrees[code]))

    def exclude(self):
        if self.ledger:
            take = self.chance.choice(list(self.ledger))
            self.study.takes.exclude(take, "smudged")
            del self.ledger[take]

    def withdraw(self):
        withdraw(self.study, code := self.anyone())
        self.ledger = {take: entry for take, entry in self.ledger.items() if code not in entry}
        self.signers.discard(code)
        del self.agrees[code]

    def reassign(self):
        wrong, right = self.anyone(), self.enrol()
        written = self.study.takes.by(wrong)
        if not written:
            return
        visit = self.chance.choice(written).visit
        moved = {take.id for take in written if take.visit == visit}
        imitations = {
            take.id
            for take in self.study.takes.imitating(wrong)
            if take.circumstances.shown in moved
        }
        reassign_visit(self.study, visit, right)
        for take, (by, of, session) in list(self.ledger.items()):
            if take in moved:
                self.ledger[take] = right, of, 1
            elif take in imitations and self.agrees[right]:
                self.ledger[take] = by, right, session
            elif take in imitations:
                del self.ledger[take]

    def merge_with_an_older_self(self):
        older = shutil.copy(self.study.path, self.folder / f"{next(self.names)}.sigcap")
        for _ in range(3):
            self.anything(merging=False)
        path = self.folder / f"{next(self.names)}.sigcap"
        with self.study, Study.open(older) as other:
            merge(self.chance.sample([self.study, other], 2), path)
        self.study = Study.open(path)

    def anything(self, merging=True):
        rare = [self.wait, self.change_mind, self.exclude, self.withdraw, self.reassign]
        common = [self.arrive, self.come_back] * 4
        merges = [self.merge_with_an_older_self] if merging else []
        self.chance.choice(rare + common + merges)()

    def check(self):
        pairs = [entry[:2] for entry in self.ledger.values()]
        assert {
            progress.signer.code: (progress.genuine, progress.forgeries, progress.forgers)
            for progress in self.study.overview.all_progress()
        } == {
            code: (pairs.count((code, None)), self.sets_of(code).total(), self.whole_sets(code))
            for code in self.agrees
        }


@pytest.mark.parametrize("seed", range(8))
def test_nothing_needless_is_asked_for_and_every_gap_can_be_filled(tmp_path, monkeypatch, seed):
    lab, clock = Lab(tmp_path, seed, sessions=1 + seed % 2), time.time_ns
    monkeypatch.setattr("time.time_ns", lambda: clock() + lab.days * 86_400 * 10**9)
    for _ in range(30):
        lab.anything()
        lab.check()

    for _ in range(3):
        lab.days += 8
        for code in list(lab.agrees):
            lab.visit_of(code, mishaps=0)
    while lab.visit_of(lab.enrol(forge_only=True), mishaps=0):
        pass
    lab.check()
    last_session = lab.study.protocol.sessions
    for code in lab.signers:
        assert list(lab.ledger.values()).count((code, None, last_session)) == GENUINE
        assert lab.whole_sets(code) == lab.forgers or not lab.agrees[code]
    assert check_integrity(lab.study).problems == []
    lab.study.close()
