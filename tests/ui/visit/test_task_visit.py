import pytest
from PySide6.QtGui import QImage

from sigcap.flows.task_examples import task_examples
from sigcap.flows.visit_state import Phase
from sigcap.study.protocol import Protocol
from sigcap.synthetic import SyntheticSigner
from sigcap.ui.visit.screen import VisitScreen
from tests.drawings import capitals, spiral
from tests.pens.offscreen import OffscreenPen
from tests.study.collecting import ALL, new_study
from tests.ui.driving import press


def test_a_whole_visit_with_tasks(shell, tmp_path):
    tasks = dict(task_examples().values())
    sets = ["genuine", "capitals", "spiral", "initials"]
    protocol = Protocol.of(
        {"sets": sets, "genuine_per_set": 1, "tasks": {name: tasks[name] for name in sets[1:]}}
    )
    with new_study(tmp_path, protocol=protocol) as study:
        screen = VisitScreen(shell, study, study.signers.enrol(ALL).code, lambda: None)
        shell.push(screen)
        press(shell, "F12")  # Lets the window take its full size.
        pen, visit, picture = OffscreenPen(screen.pad), screen.visit, screen.signer_view.picture
        place = screen.pad.geometry()

        def frame_shape():
            return screen.pad.frame_rect.width() / screen.pad.frame_rect.height()

        pen.sign(SyntheticSigner(2, duration=2).sign(1)[0])
        press(shell, "Return")
        assert (frame_shape(), picture.isVisible()) == (pytest.approx(110 / 25), False)
        # A signature would end in the first pause. The second ends the name too, and J mends that.
        pen.sign(capitals("AT LE", space_s=3), rate_hz=100)
        pen.sign(capitals("TILL"), rate_hz=100)
        assert [take.counts for take in visit.takes] == [True, True, False]
        press(shell, "J", "Return")

        assert frame_shape() == pytest.approx(60 / 45)
        assert picture.isVisible()
        assert picture.image == QImage.fromData(tasks["spiral"].picture_bytes)
        assert screen.pad.geometry() == place
        pen.write(spiral(4), rate_hz=100)
        press(shell, "Space", "Return")
        pen.sign(capitals("I", line_s=0.2), rate_hz=100)
        press(shell, "R")
        pen.sign(capitals("AL"), rate_hz=100)
        press(shell, "S")
        pen.sign(capitals("AL"), rate_hz=100)

        assert visit.phase is Phase.DONE
        takes = study.takes.of_tasks(visit.code)
        assert [take.task for take in takes] == ["capitals", "spiral", "initials", "initials"]
        assert len(study.takes.signature(takes[0].id).strokes) == 8 + 5
        assert [gap.tasks_owed for gap in study.overview.gaps()] == [{"initials": 1}]
        shell.pop()
