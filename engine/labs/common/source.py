"""The settings that name a lab's data, and the examples that they lead to."""

from dataclasses import dataclass, fields

from engine.data.dataset import Dataset
from engine.data.loading import built_in_name, load_dataset
from engine.data.roles import Roles
from engine.data.tables.hints import LISTS, Hints, as_entries
from engine.data.worlds import WORLDS, World
from engine.errors import InputError
from engine.labs.common import knobs
from engine.labs.common.knob import Knob, Settings


@dataclass(frozen=True)
class Reading(Settings):
    """What the user says about how a table is written."""

    kinds: tuple[str, ...] = knobs.KINDS.at(())
    na: tuple[str, ...] = knobs.NA.at(())
    not_na: tuple[str, ...] = knobs.NOT_NA.at(())
    sheet: str | None = knobs.SHEET.at(None)
    header: int | str | None = knobs.HEADER.at(None)
    skip: tuple[str, ...] = knobs.SKIP.at(())

    def __post_init__(self) -> None:
        for name in LISTS:  # Python may give a mapping
            object.__setattr__(self, name, as_entries(getattr(self, name)))
        super().__post_init__()

    @classmethod
    def knobs(cls) -> dict[str, Knob]:
        """These are seldom needed, so they are listed after the lab's own."""
        last = {each.name for each in fields(Reading)}
        return dict(sorted(super().knobs().items(), key=lambda item: item[0] in last))

    @property
    def hints(self) -> Hints:
        return Hints.of(self)


@dataclass(frozen=True)
class Source(Reading):
    """A table, and the roles of its columns."""

    data: str = knobs.DATA.at("bits")
    target: str | None = knobs.TARGET.at(None)
    features: tuple[str, ...] = knobs.FEATURES.at(())
    ignore: tuple[str, ...] = knobs.IGNORE.at(())
    group: str | None = knobs.GROUP.at(None)
    time: str | None = knobs.TIME.at(None)
    task: str | None = knobs.TASK.at(None)
    missing: str = knobs.MISSING.at("impute")

    @property
    def roles(self) -> Roles:
        return Roles.of(self)

    def load(self) -> Dataset:
        return load_dataset(self.data, self.roles)


@dataclass(frozen=True)
class WorldOrFile(Source):
    """A table, or a built-in world to draw examples from."""

    noise: float | None = knobs.NOISE.at(None)
    seed: int = knobs.SEED.at(0)

    def world(self) -> World | None:
        """The world that `data` names, or None for a table."""
        world = WORLDS.get(built_in_name(self.data) or "")
        if world is None:
            if self.noise is not None:
                raise InputError("--noise applies to the built-in worlds, not to a file.")
            return None
        if self.roles not in (Roles(), Roles(task=world.task)):
            raise InputError(f"{world.name} is a built-in world: column options apply to files.")
        return world.with_noise(self.noise)
