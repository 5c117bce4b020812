"""What the report's charts share: the page's width, a look for each group, and saving as SVG."""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sigcap.engine.menagerie import Animal, Level

Panel = Callable[[Axes], None]
Corner = Literal["upper right", "lower right"]

INK, GREY = "#1a2130", "#8a93a3"
_WIDTH = 9.0  # Inches, as are the margins.
_LEFT, _RIGHT, _ABOVE, _BELOW, _KEY = 0.62, 0.14, 0.3, 0.52, 0.3
_MANY_DOTS = 200  # More become a picture, which keeps the file small.
_STYLE = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.axisbelow": True,
    "grid.color": "#e6e9ef",
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "legend.fontsize": 8,
    "legend.edgecolor": "none",
    "lines.linewidth": 1.5,
    "text.color": INK,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "sigcap",  # The same data then gives the same bytes.
}


@dataclass(frozen=True)
class Look:
    """Groups differ in marker and dash as well as in colour, for print and colour-blind readers."""

    color: str
    marker: str
    dash: str


def scatter(axes: Axes, groups: Mapping[str, tuple[Look, Sequence[tuple[float, float]]]]) -> None:
    """Each group's points, under its label. An empty group is left out of the key."""
    many = sum(len(points) for _, points in groups.values()) > _MANY_DOTS
    for label, (look, points) in groups.items():
        if points:
            axes.plot(
                *zip(*points, strict=True),
                look.marker,
                color=look.color,
                markersize=3.5 if many else 5.5,
                markeredgewidth=0,
                alpha=0.85,
                label=label,
                rasterized=many,
            )


RED, BLUE, GREEN = Look("#d55e00", "o", "-"), Look("#0072b2", "s", "--"), Look("#009e73", "^", ":")
LEVELS = {Level.HIGH: RED, Level.MEDIUM: BLUE, Level.LOW: GREEN}
ANIMALS = {
    Animal.GOAT: RED,
    Animal.SHEEP: Look(GREY, "s", "--"),
    Animal.LAMB: Look("#e69f00", "v", "-."),
    Animal.WORM: Look("#8c2d04", "X", "-"),
    Animal.CHAMELEON: GREEN,
    Animal.PHANTOM: Look("#cc79a7", "P", "-."),
    Animal.DOVE: Look("#0072b2", "D", "--"),
}


def chart(rows: Sequence[Sequence[Panel]], height: float = 2.9, *, key: bool = False) -> bytes:
    """Draw a grid of panels, each row `height` inches high, with one `key` beneath if asked.

    The margins are fixed, since a layout engine would draw everything twice.
    """
    with style.context(["default", _STYLE]):
        total = height * len(rows) + _KEY * key
        figure = Figure((_WIDTH, total))
        for down, panels in enumerate(rows, 1):
            width = _WIDTH / len(panels)
            for across, draw in enumerate(panels):
                left, bottom = across * width + _LEFT, total - down * height + _BELOW
                size = (width - _LEFT - _RIGHT) / _WIDTH, (height - _ABOVE - _BELOW) / total
                draw(figure.add_axes((left / _WIDTH, bottom / total, *size)))
        if key:
            lines = (line for axes in figure.axes for line in axes.get_legend_handles_labels()[0])
            distinct = {line.get_label(): line for line in lines}
            figure.legend(handles=distinct.values(), loc="lower center", ncols=len(distinct))
        file = io.BytesIO()
        figure.savefig(file, format="svg", dpi=200, metadata={"Date": None, "Creator": None})
    return file.getvalue()


def finish(axes: Axes, title: str, x: str, y: str, legend: Corner | None = None) -> None:
    """Label a panel, and say so if nothing could be drawn in it."""
    axes.set(title=title, xlabel=x, ylabel=y)
    if not axes.has_data():
        axes.set(xticks=[], yticks=[])
        axes.text(0.5, 0.5, "Too few writers", ha="center", color=GREY, transform=axes.transAxes)
    elif legend:
        axes.legend(loc=legend, handletextpad=0.4, borderaxespad=0.2, labelspacing=0.3)
