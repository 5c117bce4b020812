"""The layout of the paper sheets, in millimetres right of and below the sheet's centre."""

from dataclasses import dataclass

from sigcap.capture.samples import Frame
from sigcap.errors import SigcapError
from sigcap.phrases import phrase

Size = tuple[float, float]
Point = tuple[float, float]

CROSSES: tuple[Point, ...] = ((-50, -30), (50, -30), (50, 30), (-50, 30))  # In tapping order.
_MIN_SPACING_MM = 1.5


@dataclass(frozen=True, slots=True)
class Sheet:
    """A grid of as many frames as fit on the writing area. The default sizes are MCYT's.

    Frames are numbered from 0, row by row, and the numbers continue on the next sheet.
    """

    frame_mm: Size = (37.5, 17.5)
    area_mm: Size = (127.0, 97.0)

    def __post_init__(self) -> None:
        (width, height), (area_width, area_height) = self.frame_mm, self.area_mm
        if not (0 < width <= area_width and 0 < height <= area_height):
            raise SigcapError(
                f"A frame of {width:g} x {height:g} mm does not fit on a sheet of "
                f"{area_width:g} x {area_height:g} mm: make the frame smaller."
            )

    @property
    def columns(self) -> int:
        return max(1, int(self.area_mm[0] // (self.frame_mm[0] + _MIN_SPACING_MM)))

    @property
    def rows(self) -> int:
        return max(1, int(self.area_mm[1] // (self.frame_mm[1] + _MIN_SPACING_MM)))

    def __len__(self) -> int:
        return self.columns * self.rows

    def frame(self, index: int) -> Frame:
        row, column = divmod(index % len(self), self.columns)
        width, height = self.frame_mm
        x = ((column + 0.5) / self.columns - 0.5) * self.area_mm[0]
        y = ((row + 0.5) / self.rows - 0.5) * self.area_mm[1]
        return Frame(x - width / 2, y - height / 2, width, height)

    def frame_at(self, point: Point, expected: int) -> int:
        """The frame that holds `point`, on the same sheet as frame `expected`; else `expected`."""
        first = expected - expected % len(self)
        for index in range(first, first + len(self)):
            frame = self.frame(index)
            across, down = point[0] - frame.left, point[1] - frame.top
            if 0 <= across <= frame.width and 0 <= down <= frame.height:
                return index
        return expected

    def caption(self, index: int) -> str:
        sheet, frame = divmod(index, len(self))
        return phrase(
            "Sheet {sheet}, frame {frame} of {total}",
            sheet=sheet + 1,
            frame=frame + 1,
            total=len(self),
        )
