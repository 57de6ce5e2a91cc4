"""The weights that the step cursor plays through."""

from engine.labs.faces.snapshot import Frame, Run
from tuiapp.views.common.view import Scene


def playable(run: Run) -> list[Frame]:
    """Training from start to end, and then a return to the weights that were kept."""
    if not run.training:
        return []
    return [*run.training.frames, run.training.kept] if run.score else [*run.training.frames]


def frame_at(scene: Scene[Run]) -> Frame:
    return playable(scene.run)[scene.at["step"]]


def is_result(run: Run, at: int) -> bool:
    return bool(run.score) and at == len(playable(run)) - 1
