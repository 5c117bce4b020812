"""The light and dark themes: named colours, and the palette and style sheet made from them."""

from dataclasses import asdict, dataclass
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

_Role = QPalette.ColorRole


@dataclass(frozen=True)
class Colors:
    window: str
    surface: str
    line: str
    text: str
    muted: str
    accent: str
    on_accent: str
    accent_tint: str
    good: str
    good_tint: str
    warn: str
    warn_tint: str
    bad: str
    bad_tint: str


LIGHT = Colors(
    window="#f3f4f7",
    surface="#ffffff",
    line="#d0d5de",
    text="#1a2130",
    muted="#5c6678",
    accent="#2458c5",
    on_accent="#ffffff",
    accent_tint="#e4ecfc",
    good="#17713f",
    good_tint="#e0f3e7",
    warn="#935800",
    warn_tint="#fdf0d5",
    bad="#b92b27",
    bad_tint="#fce5e3",
)
DARK = Colors(
    window="#14171d",
    surface="#1e232c",
    line="#3b4352",
    text="#e8ebf1",
    muted="#9ba5b6",
    accent="#7ba7ff",
    on_accent="#0d1830",
    accent_tint="#233350",
    good="#62cf8f",
    good_tint="#1a3327",
    warn="#f0b650",
    warn_tint="#3b3018",
    bad="#ff8a80",
    bad_tint="#422324",
)
THEMES = ("system", "light", "dark")


def colors() -> Colors:
    """The current colours. Call this while painting, so that a change of theme shows at once."""
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def apply_theme(name: str) -> None:
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    chosen = DARK if name == "dark" or (name == "system" and system_is_dark) else LIGHT
    folder = Path(__file__).parent
    sheet = Template((folder / "style.qss").read_text(encoding="utf-8"))
    app.setPalette(_palette(chosen))
    app.setStyleSheet(sheet.substitute(asdict(chosen), icons=(folder / "icons").as_posix()))


def _palette(chosen: Colors) -> QPalette:
    palette = QPalette(QColor(chosen.surface), QColor(chosen.window))
    for color, roles in (
        (chosen.surface, (_Role.Base, _Role.ToolTipBase)),
        (chosen.window, (_Role.AlternateBase,)),
        (chosen.text, (_Role.Text, _Role.WindowText, _Role.ButtonText, _Role.ToolTipText)),
        (chosen.muted, (_Role.PlaceholderText,)),
        (chosen.line, (_Role.Mid,)),
        (chosen.accent, (_Role.Highlight, _Role.Link, _Role.Accent)),
        (chosen.on_accent, (_Role.HighlightedText,)),
    ):
        for role in roles:
            palette.setColor(role, QColor(color))
    for role in (_Role.Text, _Role.WindowText, _Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor(chosen.muted))
    return palette
