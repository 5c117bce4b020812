"""The editor's pages that are plain lists of settings."""

from sigcap.flows.protocol_form import ProtocolForm
from sigcap.study.protocol import Prompts
from sigcap.ui.protocol.fields import ProtocolPage
from sigcap.ui.widgets.basics import STRETCH, column, label, panel, scrolling
from sigcap.ui.widgets.dialogs import form as labelled

_FORGER_SEES_CHOICES = (
    ("A still image", "still"),
    ("A replay", "replay"),
    ("A replay, and traces it", "traced"),
)
_PROMPT_CAPTIONS = {
    "genuine": "Signing",
    "forgery": "Forging",
    "practice": "Practising",
    "next_genuine": "Before signing",
    "next_forgery": "Before forging",
    "next_task": "Before a task",
    "wait": "Waiting",
    "gesture": "To begin",
    "gesture_practice": "To end practice",
    "come_back": "Coming back",
    "slip": "On the slip",
}


class CapturePage(ProtocolPage):
    def __init__(self, form: ProtocolForm) -> None:
        super().__init__(form)
        settings = labelled(
            ("Frame", self.size_mm("frame_mm")),
            ("Area that frames fill", self.size_mm("sheet_mm")),
            ("A take ends after", self.number("end_of_take_s", 0.3, 30, "s with the pen up")),
            ("A forger sees", self.one_of("forger_sees", _FORGER_SEES_CHOICES)),
        )
        switches = (
            self.switch("show_feedback", "Signers may see their live results"),
            self.switch("pen_gesture", "Signers may go on with a gesture of the pen"),
            self.switch("paper", "Inking pen on printed sheets"),
            self.switch("allow_mouse", "Accept the mouse (for trying out only)"),
        )
        self.setLayout(column(settings, *switches, STRETCH))


class PromptsPage(ProtocolPage):
    def __init__(self, form: ProtocolForm) -> None:
        super().__init__(form)
        lines = labelled(
            *(
                (_prompt_caption(name), self.line(f"prompts.{name}"))
                for name in Prompts.model_fields
            )
        )
        lines.setContentsMargins(0, 0, 8, 0)
        hint = label("What signers read. The words in braces are filled in.", "muted")
        self.setLayout(column(hint, scrolling(panel(lines), "Prompts")))


class ConsentPage(ProtocolPage):
    def __init__(self, form: ProtocolForm) -> None:
        super().__init__(form)
        text = self.paragraphs("consent.text")
        text.setAccessibleName("Consent text")
        rest = labelled(
            ("Agreeing", self.line("consent.agree")),
            ("Being forged", self.line("consent.forged")),
            ("Training", self.line("consent.training")),
            ("Publishing", self.line("consent.published")),
            ("A guardian", self.line("consent.guardian")),
            ("Version", self.line("consent.version")),
        )
        self.setLayout(column((text, 1), rest))


class AboutPage(ProtocolPage):
    def __init__(self, form: ProtocolForm) -> None:
        super().__init__(form)
        contact = self.paragraphs("contact", "How a signer reaches you. It is printed on the slip.")
        settings = labelled(
            ("Protocol's name", self.line("name")),
            ("Description", self.paragraphs("description", "Optional. It appears in the report.")),
            ("Contact", contact),
        )
        self.setLayout(column(settings))


def _prompt_caption(name: str) -> str:
    return _PROMPT_CAPTIONS.get(name, name.replace("_", " ").capitalize())
