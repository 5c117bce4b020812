"""The editor's pages that are plain lists of settings."""

from sigcap.flows.protocol_form import ProtocolForm
from sigcap.flows.setting_captions import caption
from sigcap.study.protocol import Prompts
from sigcap.ui.protocol.fields import ProtocolPage
from sigcap.ui.widgets.basics import STRETCH, column, label, panel, scrolling
from sigcap.ui.widgets.dialogs import form as labelled

_FORGER_SEES_CHOICES = (
    ("A still image", "still"),
    ("A replay", "replay"),
    ("A replay, and traces it", "traced"),
)


class CapturePage(ProtocolPage):
    def __init__(self, form: ProtocolForm) -> None:
        super().__init__(form)
        settings = labelled(
            (caption("frame_mm"), self.size_mm("frame_mm")),
            (caption("sheet_mm"), self.size_mm("sheet_mm")),
            (caption("end_of_take_s"), self.number("end_of_take_s", 0.3, 30, "s with the pen up")),
            (caption("forger_sees"), self.one_of("forger_sees", _FORGER_SEES_CHOICES)),
        )
        switches = (
            self.switch("show_feedback", caption("show_feedback")),
            self.switch("pen_gesture", caption("pen_gesture")),
            self.switch("paper", caption("paper")),
            self.switch("allow_mouse", caption("allow_mouse")),
        )
        self.setLayout(column(settings, *switches, STRETCH))


class PromptsPage(ProtocolPage):
    def __init__(self, form: ProtocolForm) -> None:
        super().__init__(form)
        lines = labelled(
            *(
                (caption(f"prompts.{name}"), self.line(f"prompts.{name}"))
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
            (caption("consent.agree"), self.line("consent.agree")),
            (caption("consent.forged"), self.line("consent.forged")),
            (caption("consent.training"), self.line("consent.training")),
            (caption("consent.published"), self.line("consent.published")),
            (caption("consent.guardian"), self.line("consent.guardian")),
            (caption("consent.version"), self.line("consent.version")),
        )
        self.setLayout(column((text, 1), rest))


class AboutPage(ProtocolPage):
    def __init__(self, form: ProtocolForm) -> None:
        super().__init__(form)
        contact = self.paragraphs("contact", "How a signer reaches you. It is printed on the slip.")
        settings = labelled(
            (caption("name"), self.line("name")),
            (
                caption("description"),
                self.paragraphs("description", "Optional. It appears in the report."),
            ),
            (caption("contact"), contact),
        )
        self.setLayout(column(settings))
