"""An import that is not yet made: what the operator states, and what is understood with that."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from sigcap.errors import SigcapError
from sigcap.exchange.preview import Preview, preview
from sigcap.flows.jobs import NamedRunner, report_progress
from sigcap.formats.options import ReadOptions


class ImportPlan:
    """Reads the paths again whenever the options change, and calls `changed` at each step.

    `found` is what `options` give. It is None during a reading, and if there is an `error`.
    """

    def __init__(
        self, paths: Sequence[Path], run_job: NamedRunner, changed: Callable[[], None]
    ) -> None:
        self.paths = paths
        self.options: ReadOptions | None = None
        self.found: Preview | None = None
        self.error = ""
        self._run_job = run_job
        self._changed = changed
        self._is_reading = False

    def state(
        self,
        *,
        format: str | None = None,
        pattern: str = "",
        y_down: bool | None = None,
        rate: str = "",
        pressure_max: str = "",
        angle_unit: str | None = None,
    ) -> None:
        """Take the options as they were typed. An empty one is not stated."""
        try:
            numbers = _number("rate", rate), _number("full pressure", pressure_max)
            options = ReadOptions(format, pattern.strip() or None, y_down, *numbers, angle_unit)
        except SigcapError as error:
            self.options = None
            self._show(None, str(error))
            return
        if options != self.options:
            self.options = options
            self._show(None)
            self._read()

    def close(self) -> None:
        """Drop any answer that is still to come."""
        self.options = None

    def _read(self) -> None:
        """One reading runs at a time. If the options change meanwhile, another follows it."""
        options = self.options
        if self._is_reading or options is None:
            return

        def finished(found: Preview | None, error: str = "") -> None:
            self._is_reading = False
            if options == self.options:
                self._show(found, error)
            else:
                self._read()

        def failed(error: BaseException) -> None:
            finished(None, str(error))
            if not isinstance(error, SigcapError):
                raise error

        self._is_reading = True
        self._run_job("Reading", partial(_preview_all, self.paths, options), finished, failed)

    def _show(self, found: Preview | None, error: str = "") -> None:
        self.found, self.error = found, error
        self._changed()


def _number(name: str, typed: str) -> float | None:
    try:
        return float(typed) if typed.strip() else None
    except ValueError:
        raise SigcapError(f"The {name} must be a number, such as 200, not {typed!r}.") from None


def _preview_all(paths: Sequence[Path], options: ReadOptions) -> Preview:
    found = Preview()
    for path in paths:
        try:
            found += preview(path, options, progress=report_progress)
        except SigcapError as error:
            found.problems.append(str(error))
    if not found.writers:
        raise SigcapError(found.problems[0] if found.problems else "There are no takes to import.")
    return found
