"""A recorder with a made-up pen, on a clock that never sleeps."""

import numpy as np

from sigcap.capture.recorder import Recorder
from sigcap.capture.samples import Sample


class Bench:
    """A recorder and a 100 Hz pen whose clock is about to wrap. A dot is up to 8 pixels."""

    def __init__(self):
        self.recorder, self.takes, self.ms = Recorder(tap_size=8), [], 0
        self.arrival_ms = None  # Set while the app is stalled.
        self.pressure = 0.5

    @property
    def now_ns(self):
        return self.ms * 10**6

    def send(self, x, contact):
        self.ms += 10
        arrival = (self.arrival_ms or self.ms) * 10**6
        stamp, pressure = (self.ms - 1505) % 2**32, self.pressure * contact
        self.keep(self.recorder.add(Sample(stamp, arrival, -1, x, 50, pressure, contact=contact)))

    def keep(self, take):
        if take is not None:
            self.takes.append(take)

    def touch(self, start, end, seconds):
        for x in np.linspace(start, end, round(seconds * 100)):
            self.send(x, True)

    def stroke(self, start, end, seconds=0.5):
        self.touch(start, end, seconds)
        self.send(end, False)

    def dot(self, x, seconds=0.05):
        self.stroke(x, x + 2, seconds)

    def hover(self, seconds, start=0, end=None):
        for x in np.linspace(start, start if end is None else end, round(seconds * 100)):
            self.send(x, False)

    def away(self, seconds):
        for _ in range(round(seconds * 20)):
            self.ms += 50
            self.keep(self.recorder.poll(self.now_ns))

    def judge(self, seconds):
        self.recorder.on_pause = lambda samples, answer: answer(seconds)

    def inked(self):
        return [int(take["contact"].sum()) for take in self.takes]
