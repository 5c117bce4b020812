"""Which device to record, when a mouse or a second pen sends samples too.

A take is written with one device. Another takes over by being used while the first is not, so a
pen that lies on the tablet neither blocks the one in the hand nor takes the pad back from it.
"""

from math import hypot

from sigcap.capture.live_clock import seconds_between
from sigcap.capture.recorder import Recorder
from sigcap.capture.samples import Device, Sample, Source

_TAKE_OVER_S = 0.5  # How long another pen must write, with the first one idle, to end its take.
_FORGET_S = 2.0


class PenChoice:
    """`route` says which samples go to `recorder`. `device` is the one that they come from."""

    def __init__(self, recorder: Recorder) -> None:
        self.device: Device | None = None
        self.pen_was_ignored = False  # Whether another pen wrote while this one was writing.
        self._recorder = recorder
        self._moved: dict[Device, Sample] = {}  # Where each last landed, lifted or moved to.
        self._last_to_travel: Device | None = None
        self._rival: Device | None = None
        self._rival_samples: list[Sample] = []  # Since it touched, during the other's take.
        self._rival_wrote = False

    def route(self, device: Device, sample: Sample) -> list[Sample]:
        """The samples to record now. If another device takes over, all that it has written."""
        before = self._moved.get(device)
        travelled = before is not None and (
            hypot(sample.x - before.x, sample.y - before.y) > self._recorder.tap_size
        )
        moved = travelled or before is None or before.contact != sample.contact
        if moved:
            self._moved[device] = sample
        if device.source is Source.PEN and (travelled or before is None):
            self._last_to_travel = device
        wrote = travelled and sample.contact and before is not None and before.contact
        if device == self.device:
            if travelled and sample.contact:
                self.pen_was_ignored |= self._rival_wrote
                self._forget_rival()
            return [sample]
        if self._recorder.started and device.source is Source.PEN and self._is_pen:
            return self._contest(device, sample, moved, wrote)
        is_free = not self._recorder.has_ink or (sample.contact and device.source is Source.PEN)
        # A pen that lies on the tablet may touch and lift by itself, but it does not travel.
        is_in_use = (moved and device == self._last_to_travel) or (
            sample.contact and device.source is Source.MOUSE
        )
        return self._take_over(device, sample) if is_free and is_in_use else []

    @property
    def other_pen_touches(self) -> bool:
        """Whether a pen that is not being recorded was last seen on the tablet."""
        return any(
            sample.contact and device != self.device and device.source is Source.PEN
            for device, sample in self._moved.items()
        )

    def pen_left(self, device: Device) -> None:
        self._moved.pop(device, None)

    def forget_pens(self) -> None:
        """Forget where the pens were, since samples are about to be missed."""
        self._moved.clear()
        self._forget_rival()
        self.pen_was_ignored = False

    @property
    def _is_pen(self) -> bool:
        return self.device is not None and self.device.source is Source.PEN

    def _contest(self, device: Device, sample: Sample, moved: bool, wrote: bool) -> list[Sample]:
        if not self._is_rival(device, sample):
            if not (moved and sample.contact):
                return []
            self._forget_rival()
            self._rival = device
        self._rival_wrote |= wrote
        first = self._rival_samples[0] if self._rival_samples else sample
        if self._rival_wrote and seconds_between(first, sample) >= _TAKE_OVER_S:
            return self._take_over(device, sample)
        self._rival_samples.append(sample)
        return []

    def _is_rival(self, device: Device, sample: Sample) -> bool:
        if device != self._rival:
            return False
        return seconds_between(self._rival_samples[-1], sample) < _FORGET_S

    def _take_over(self, device: Device, sample: Sample) -> list[Sample]:
        earlier = self._rival_samples if self._is_rival(device, sample) else []
        self.device = device
        self._forget_rival()
        return [*earlier, sample]

    def _forget_rival(self) -> None:
        self._rival, self._rival_samples, self._rival_wrote = None, [], False
