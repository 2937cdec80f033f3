"""Pictures of a study's screens, painted as the window paints them, without a display."""

from collections.abc import Iterator
from pathlib import Path

from ...data.sessions import SaveError
from ...data.sessions.reading import ANSWERS
from ...stimuli import Study
from ..layout.scene import Shape
from ..rehearsal import Shown, rehearsal
from .form import Form
from .paint import picture
from .player import pause_screen, unsaved_screen


def scenes(study: Study, language: str = "en") -> Iterator[tuple[str, list[Shape]]]:
    """Each page once, with a name. The window's own two screens come last."""
    screens = list(rehearsal(study, language))
    texts, full_disk = screens[0].texts, SaveError(Path(ANSWERS), OSError("No space left on device"))
    screens += [Shown(own.key, own, texts) for own in (pause_screen(texts), unsaved_screen(texts, full_disk))]
    for shown in screens:
        form = Form(shown.screen, shown.texts)
        for cell in shown.opened:
            form.take(form.step_towards(cell))
            form.seen.add(cell)
        for page in range(len(form.scenes)):
            form.page = page
            if form.find("slider"):  # It has no marker until it is touched.
                form.take(form.step_towards(shown.answer))
            yield shown.name, form.shapes()


def screen_pictures(
    study: Study, folder: str | Path, language: str = "en", size: tuple[int, int] = (1280, 800)
) -> list[Path]:
    """Write a numbered PNG of each of the study's screens into the folder."""
    paths = []
    Path(folder).mkdir(parents=True, exist_ok=True)
    for number, (name, scene) in enumerate(scenes(study, language), 1):
        paths.append(Path(folder) / f"{number:03}-{name.replace('/', '-')}.png")
        picture(scene, size).save(paths[-1], compress_level=1)
    return paths
