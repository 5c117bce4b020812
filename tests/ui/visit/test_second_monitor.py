"""Qt's offscreen platform can have two monitors, but only from the start: hence a child process."""

import os

from tests.remote import RemoteApp
from tests.study.collecting import collect, new_study, short
from tests.systems import offscreen

SIGN = (
    "[__import__('tests.pens.offscreen').pens.offscreen.OffscreenPen(screen.pad).sign(each).size"
    " for each in __import__('sigcap.synthetic').synthetic.SyntheticSigner(2).sign(2)]"
)


def test_the_signer_gets_a_monitor_while_the_keys_and_results_stay_with_the_operator(tmp_path):
    platform = {"QT_QPA_PLATFORM": offscreen("two-screens.json")}
    with new_study(tmp_path, protocol=short(show_feedback=False)) as study:
        collect(study, 1)
    with RemoteApp(os.environ | platform, study.path) as app:
        for screen, keys in (("StudyScreen", ["F2"]), ("ConsentScreen", ["Space", "Return"])):
            app.reach(screen)
            for key in keys:
                app.press(key)
        app.reach("VisitScreen")
        for key in ("Esc", "M", "Esc"):
            app.press(key)
            app.reach("VisitScreen")
        assert app.ask("[screen.pad.screen().name(), screen.panel.isVisible()]") == ["signer", True]
        app.ask(SIGN)
        seen = app.ask("[take.circumstances.feedback_visible for take in screen.visit.takes]")
        assert seen == [False, False]
        app.press("Return")
        app.ask("screen.signer_view.target.match_scale(2)")
        assert app.ask("screen.signer_view.target.size_note.text()") == "True size"
        app.press("Z")
        assert app.ask("screen.signer_view.target.size_note.text()").startswith("Enlarged")
