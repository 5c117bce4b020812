"""What the report's charts share: the page's width, a style for each group, and saving as SVG."""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sigcap.engine.menagerie import Animal, Level

Panel = Callable[[Axes], None]
Corner = Literal["upper right", "lower right"]

INK, GREY = "#1a2130", "#8a93a3"
_WIDTH_IN = 9.0
_LEFT_IN, _RIGHT_IN, _TOP_IN, _BOTTOM_IN = 0.62, 0.14, 0.3, 0.52  # Margins around each panel.
_LEGEND_IN = 0.3
_MAX_VECTOR_POINTS = 200  # More are rasterized, which keeps the file small.
_RC_PARAMS = {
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
class GroupStyle:
    """Groups differ in marker and dash as well as in colour, for print and colour-blind readers."""

    color: str
    marker: str
    dash: str


RED, BLUE, GREEN = (
    GroupStyle("#d55e00", "o", "-"),
    GroupStyle("#0072b2", "s", "--"),
    GroupStyle("#009e73", "^", ":"),
)
LEVEL_STYLES = {Level.HIGH: RED, Level.MEDIUM: BLUE, Level.LOW: GREEN}
ANIMAL_STYLES = {
    Animal.GOAT: RED,
    Animal.SHEEP: GroupStyle(GREY, "s", "--"),
    Animal.LAMB: GroupStyle("#e69f00", "v", "-."),
    Animal.WORM: GroupStyle("#8c2d04", "X", "-"),
    Animal.CHAMELEON: GREEN,
    Animal.PHANTOM: GroupStyle("#cc79a7", "P", "-."),
    Animal.DOVE: GroupStyle("#0072b2", "D", "--"),
}


def chart(rows: Sequence[Sequence[Panel]], height: float = 2.9, *, key: bool = False) -> bytes:
    """A grid of panels as SVG, each row `height` inches high; `key` adds one legend beneath.

    The margins are fixed, since a layout engine would draw everything twice.
    """
    with matplotlib.style.context(["default", _RC_PARAMS]):
        total = height * len(rows) + (_LEGEND_IN if key else 0)
        figure = Figure((_WIDTH_IN, total))
        for row, panels in enumerate(rows, 1):
            width = _WIDTH_IN / len(panels)
            for column, draw in enumerate(panels):
                left, bottom = column * width + _LEFT_IN, total - row * height + _BOTTOM_IN
                size = (
                    (width - _LEFT_IN - _RIGHT_IN) / _WIDTH_IN,
                    (height - _TOP_IN - _BOTTOM_IN) / total,
                )
                draw(figure.add_axes((left / _WIDTH_IN, bottom / total, *size)))
        if key:
            lines = (line for axes in figure.axes for line in axes.get_legend_handles_labels()[0])
            distinct = {line.get_label(): line for line in lines}
            figure.legend(handles=distinct.values(), loc="lower center", ncols=len(distinct))
        file = io.BytesIO()
        figure.savefig(file, format="svg", dpi=200, metadata={"Date": None, "Creator": None})
    return file.getvalue()


def scatter(
    axes: Axes, groups: Mapping[str, tuple[GroupStyle, Sequence[tuple[float, float]]]]
) -> None:
    """Each group's points, under its label. An empty group is left out of the legend."""
    axes.locator_params(axis="x", nbins=5)  # More run together in a narrow panel.
    rasterized = sum(len(points) for _, points in groups.values()) > _MAX_VECTOR_POINTS
    for label, (style, points) in groups.items():
        if points:
            axes.plot(
                *zip(*points, strict=True),
                style.marker,
                color=style.color,
                markersize=3.5 if rasterized else 5.5,
                markeredgewidth=0,
                alpha=0.85,
                label=label,
                rasterized=rasterized,
            )


def label_panel(axes: Axes, title: str, x: str, y: str, legend: Corner | None = None) -> None:
    """Label a panel, and say so if nothing could be drawn in it."""
    axes.set(title=title, xlabel=x, ylabel=y)
    if not axes.has_data():
        axes.set(xticks=[], yticks=[])
        axes.text(0.5, 0.5, "Too few writers", ha="center", color=GREY, transform=axes.transAxes)
    elif legend:
        axes.legend(loc=legend, handletextpad=0.4, borderaxespad=0.2, labelspacing=0.3)
