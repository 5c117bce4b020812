"""A protocol's tasks: what a set may ask for other than a signature, such as a spiral."""

import base64
import io
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from sigcap.errors import SigcapError
from sigcap.files import require_portable_name
from sigcap.study.protocol_fields import (
    Count,
    EndOfTake,
    Millimetres,
    NonEmptyText,
    ProtocolTable,
    placeholders,
)

SIGNATURE_SETS = ("genuine", "forgery")
MAX_PICTURE_BYTES = 500_000  # All of a protocol's together, so that its file stays under 1 MB.
MAX_PICTURE_PIXELS = 4000  # On either side.

_NAME = re.compile("[a-z][a-z0-9_-]{0,23}")  # It names files and folders in an export.
_RESERVED_NAMES = (*SIGNATURE_SETS, "practice", "training", "task")
_EMBEDDED = re.compile("data:image/(?:png|jpeg);base64,")


def embed_picture(path: Path) -> str:
    """A PNG or JPEG file as a `data:` URL, which is how a protocol holds a picture."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_PICTURE_BYTES + 1)
        return f"data:image/{_picture_format(data)};base64,{base64.b64encode(data).decode()}"
    except OSError as error:
        raise SigcapError(f"The picture {path} cannot be read: {error.strerror}.") from None
    except ValueError as error:
        raise SigcapError(f"{path.name} cannot be used: {error}.") from None


@lru_cache(maxsize=16)  # The form checks its protocol at every key.
def _picture_format(data: bytes) -> str:
    from PIL import Image

    if len(data) > MAX_PICTURE_BYTES:
        raise ValueError(f"a picture may have at most {MAX_PICTURE_BYTES // 1000} kB")
    try:
        with Image.open(io.BytesIO(data), formats=("PNG", "JPEG")) as image:
            if max(image.size) <= MAX_PICTURE_PIXELS:
                image.load()
                return "png" if image.format == "PNG" else "jpeg"
    except (OSError, SyntaxError):
        raise ValueError("a picture must be a whole PNG or JPEG file") from None
    except Image.DecompressionBombError:
        pass
    raise ValueError(f"a picture may have at most {MAX_PICTURE_PIXELS} pixels a side")


def picture_bytes(picture: str | None) -> bytes:
    """The PNG or JPEG file that `embed_picture` was given. Empty for None."""
    return base64.b64decode((picture or "").partition(",")[2])


def _check_picture(picture: str) -> str:
    if not _EMBEDDED.match(picture):
        raise ValueError("only a protocol file can name a picture's file: use embed_picture")
    _picture_format(picture_bytes(picture))
    return picture


_EmbeddedPicture = Annotated[str, AfterValidator(_check_picture)]


class Task(ProtocolTable):
    """Something other than a signature that a set asks for.

    Attributes
    ----------
    prompt : str
        What the signer reads. ``{number}`` and ``{total}`` are filled in.
    takes : int
        Takes in a set, 1 to 100.
    frame_mm : tuple of float, optional
        Width and height in mm, if not those of the signatures' frame.
    end_of_take_s : float
        The least time that the pen must stay up to end a take. It is longer than for signatures,
        since people stop between letters, and to look at the picture.
    picture : str, optional
        What the signer is to copy, as `embed_picture` gives it.
    """

    prompt: Annotated[NonEmptyText, placeholders("number", "total")]
    takes: Count = 1
    frame_mm: tuple[Millimetres, Millimetres] | None = None
    end_of_take_s: EndOfTake = 4.0
    picture: _EmbeddedPicture | None = Field(default=None, repr=False)

    @property
    def picture_bytes(self) -> bytes:
        """The picture's PNG or JPEG file. Empty if there is none."""
        return picture_bytes(self.picture)


def with_pictures_embedded(tasks: object, folder: Path) -> object:
    """A protocol file's `tasks`, with each picture in the place of its path from `folder`."""

    def embedded(task: Any) -> object:
        picture = task.get("picture") if isinstance(task, dict) else None
        if not isinstance(picture, str) or _EMBEDDED.match(picture):
            return task
        return task | {"picture": embed_picture(folder / picture)}

    if not isinstance(tasks, dict):
        return tasks
    return {name: embedded(task) for name, task in tasks.items()}


def check_task_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise ValueError(
            f"a task cannot be called {name!r:.40}: use up to 24 of a-z, 0-9, - and _, "
            "starting with a letter"
        )
    if name in _RESERVED_NAMES:
        raise ValueError(f"a task cannot be called {name!r}, which is a take's role")
    try:
        require_portable_name(name)
    except SigcapError:
        raise ValueError(f"a task cannot be called {name!r}, which Windows reserves") from None


def check_tasks(tasks: Mapping[str, Task], sets: Sequence[str]) -> None:
    """Raise ValueError unless the sets and the tasks fit together."""
    for name in tasks:
        check_task_name(name)
    for name in sets:
        if name not in (*SIGNATURE_SETS, *tasks):
            known = " or ".join(map(repr, (*SIGNATURE_SETS, *tasks)))
            raise ValueError(f"sets has {name!r:.40}, but a set must be {known}, or a new task")
    if unused := [name for name in tasks if name not in sets]:
        raise ValueError(f"no set asks for the task {unused[0]!r}: add it to sets, or remove it")
    if sum(len(task.picture_bytes) for task in tasks.values()) > MAX_PICTURE_BYTES:
        raise ValueError(f"the pictures may have at most {MAX_PICTURE_BYTES // 1000} kB together")
