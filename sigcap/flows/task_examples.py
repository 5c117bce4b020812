"""The tasks that the protocol form offers to start from."""

from importlib.resources import as_file, files

from sigcap.study.tasks import Task, embed_picture


def task_examples() -> dict[str, tuple[str, Task]]:
    """A name and a task, by caption."""
    with as_file(files("sigcap.study") / "protocols" / "spiral.png") as path:
        spiral = embed_picture(path)
    return {
        "Initials": (
            "initials",
            Task(prompt="Write your initials: {number} of {total}", takes=3, end_of_take_s=2.5),
        ),
        "Name in capitals": (
            "capitals",
            Task(prompt="Write your name in capitals", frame_mm=(110, 25)),
        ),
        "Spiral": (
            "spiral",
            Task(
                prompt="Draw this spiral from the centre outwards",
                frame_mm=(60, 45),
                picture=spiral,
            ),
        ),
        "Something else": ("text", Task(prompt="Write this sentence: …")),
    }
