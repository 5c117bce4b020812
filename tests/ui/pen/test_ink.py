"""The pad's own ink."""

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtGui import QTransform
from PySide6.QtWidgets import QWidget

from sigcap.capture.samples import Sample
from sigcap.ui.pen.ink import InkLayer


def test_a_fast_circle_is_inked_round_within_what_is_repainted(qtbot):
    qtbot.addWidget(pad := QWidget())
    pad.resize(500, 500)
    ink = InkLayer(pad, QTransform(), lambda painter: None, grey=False)
    circle = 250 + 250j + 200 * np.exp(2j * np.pi * np.arange(33) / 32)
    samples = [Sample(0, 0, -1, z.real, z.imag, 0.5, 0, 0, 0, 1, True, False) for z in circle[::2]]
    repainted = list(map(ink.add, samples, samples[1:]))
    image = ink.picture.toImage()
    for between, box in zip(circle[3::2], repainted[1:], strict=True):  # A chord is 3.8 px off.
        point = QPoint(int(between.real), int(between.imag))
        assert abs(image.pixelColor(point).lightness() - image.pixelColor(0, 0).lightness()) > 60
        assert box.contains(point)
