"""Shows each phrase in the language of the screen that it is on. Other screens are in English.

`label`, `button` and `Notice` do that themselves. A widget that draws its own text calls `say`.
"""

from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QWidget

from sigcap.languages import ENGLISH, Language

_PROPERTY = "language"


def set_language(root: QWidget, language: Language) -> None:
    """Have `root` and all that is in it speak a language. Call it once `root` is built."""
    root.setProperty(_PROPERTY, language)
    QCoreApplication.sendEvent(root, QEvent(QEvent.Type.LanguageChange))  # Qt passes it down.


def language_of(widget: QWidget | None) -> Language:
    while widget is not None:
        if isinstance(language := widget.property(_PROPERTY), Language):
            return language
        widget = widget.parentWidget()
    return ENGLISH


def is_language_change(event: QEvent) -> bool:
    return event.type() == QEvent.Type.LanguageChange


def say(widget: QWidget, text: str) -> str:
    return language_of(widget).say(text)
