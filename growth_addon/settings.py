"""Every setting, once. The panel, the operators, the API, batch and the nodes are built from it."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from numbers import Integral, Real
from typing import Any

from .errors import GrowthError

Values = dict[str, Any]
FRAME_PAIR = "FRAME_PAIR"
# The controls that hold one kind of part back, each with the setting for the frames of its keys.
CLOCKS = {
    "leaf_progress": "leaf_frames",
    "bloom_progress": "bloom_frames",
    "bloom_open": "bloom_open_frames",
    "fruit_progress": "fruit_frames",
}


class Stage(Enum):
    """What has to run before a change shows."""

    SKELETON = "skeleton"
    BIND = "bind"
    LIVE = "live"  # an input of the modifier
    DIRECT = "direct"  # acts at once, but is no input of the modifier
    BAKE = "bake"


@dataclass(frozen=True)
class Setting:
    name: str
    stage: Stage
    default: Any  # its type is the setting's; a tuple holds names, or two frames or none
    tooltip: str
    low: float = 0
    high: float = 1
    choices: tuple[str, ...] = ()
    formerly: Any = None  # for plants saved before it existed, if that is not the default
    subtype: str = "FACTOR"  # how Blender shows a number

    @property
    def before(self) -> Any:
        return self.default if self.formerly is None else self.formerly

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").title()

    def _in_range(self, number: Any) -> bool:
        """Blender hands back 32-bit floats, which can fall just outside."""
        return self.low - 1e-6 <= number <= self.high + 1e-6

    def checked(self, value: Any) -> Any:
        kind = type(self.default)
        if self.choices:
            fits, wanted = str(value).upper() in self.choices, f"one of {', '.join(self.choices)}"
            value = str(value).upper() if fits else value
        elif self.subtype == FRAME_PAIR:
            value = () if value is None else value
            fits = isinstance(value, list | tuple) and len(value) in (0, 2)
            fits = fits and all(isinstance(v, Integral) and self._in_range(v) for v in value)
            fits = fits and sorted(value) == list(value)
            value = [*map(int, value)] if fits else value
            wanted = "a first frame and a later one, or None for no keys"
        elif kind is tuple:
            value = [value] if isinstance(value, str) else value
            fits = isinstance(value, list | tuple) and all(isinstance(v, str) for v in value)
            wanted = "a list of names"
        elif kind in (int, float):
            number = isinstance(value, Integral if kind is int else Real)
            fits = number and self._in_range(value)
            wanted = f"a {'whole ' * (kind is int)}number from {self.low:,} to {self.high:,}"
        else:
            fits, wanted = isinstance(value, kind), "a name" if kind is str else "True or False"
        if not fits:
            raise GrowthError(f"{self.name} is {value!r}. Give {wanted}.")
        return type(self.default)(value)


_FRAMES = 1_048_574  # Blender's own limit
_SKELETON, _BIND, _LIVE, _DIRECT, _BAKE = Stage
# fmt: off
SETTINGS = {setting.name: setting for setting in (
    Setting("progress", _LIVE, 1.0,
            "How far the plant has grown. Key it downward to make it wither"),
    Setting("frame_start", _DIRECT, 1, "The frame of the first Progress key", -_FRAMES, _FRAMES),
    Setting("frame_end", _DIRECT, 250, "The frame of the last Progress key", -_FRAMES, _FRAMES),
    Setting("leaf_progress", _LIVE, 1.0,
            "From a bare plant to one in leaf, as far as Progress allows"),
    Setting("bloom_progress", _LIVE, 1.0,
            "Buds appear, swell and open, as far as Progress allows"),
    Setting("bloom_open", _LIVE, 1.0, "From closed buds to open blooms, with no change of size"),
    Setting("fruit_progress", _LIVE, 1.0, "Fruit sets and swells, as far as Progress allows"),
    *(Setting(frames, _DIRECT, (),
              f"The frames of the first and the last {name.replace('_', ' ').title()} key",
              -_FRAMES, _FRAMES, subtype=FRAME_PAIR) for name, frames in CLOCKS.items()),
    Setting("style", _LIVE, "AUTO",
            "Develop grows from a seedling, as the living plant did. Extend pushes tips out along "
            "the finished shape. Inflate fills it out from its skeleton. Auto picks Develop for "
            "what stands as a plant, and else Extend",
            choices=("AUTO", "DEVELOP", "EXTEND", "INFLATE")),
    Setting("even_pace", _LIVE, True,
            "Spread the visible change evenly over the frames", formerly=False),
    Setting("youth", _LIVE, 0.8,
            "How slender and upright the young plant is, in Develop"),
    Setting("unfold", _LIVE, 1.0,
            "How far a young leaf lies folded along its shoot, in Develop"),
    Setting("bloom", _LIVE, 0.5,
            "How long buds and caps stay closed, in Develop. At 0 they are open from the start"),
    Setting("curl", _LIVE, 1.0,
            "How tightly young fronds and tendrils are coiled, in Develop", 0, 2),
    Setting("sway", _LIVE, 0.3, "How widely growing tips circle, in Develop"),
    Setting("wind_strength", _LIVE, 0.0, "How hard the wind blows. At 0 there is none", 0, 2),
    Setting("wind_direction", _LIVE, 0.0,
            "Degrees from the world's X axis toward which the wind blows", -360, 360,
            subtype="NONE"),
    Setting("wind_gustiness", _LIVE, 0.5, "From a steady breeze (0) to lulls and gusts (1)"),
    Setting("wind_flutter", _LIVE, 0.5, "How much leaves tremble in the wind"),
    Setting("wind_loop", _LIVE, 0,
            "Frames after which the wind repeats. At 0 it repeats every 20 seconds", 0, 100_000),
    Setting("tint", _DIRECT, False, "Make young growth fresh green, on copies of the materials"),
    Setting("tip_length", _LIVE, 0.2,
            "How far behind the front a branch reaches full thickness, as a share of the longest "
            "path from root to tip", 0.01, 1),
    Setting("tip_shape", _LIVE, 0.5, "From a needle (0) through a point (0.5) to a dome (1)"),
    Setting("girth", _LIVE, 0.0,
            "How slender the young plant is. It keeps thickening until the end", 0, 0.95),
    Setting("ease_in", _LIVE, 0.0, "Start slowly"),
    Setting("ease_out", _LIVE, 0.0, "Finish slowly"),
    Setting("overshoot", _LIVE, 0.0, "Each part springs past its size, and settles"),
    Setting("finish_together", _LIVE, False,
            "All tips finish at the same moment, instead of moving at the same speed"),
    Setting("stagger", _LIVE, 0.0,
            "With several plants: the share of the time over which they start, one after another",
            0, 0.95),
    Setting("delay_variation", _LIVE, 0.0, "Each branch and leaf waits a random time to start"),
    Setting("speed_variation", _LIVE, 0.0, "Each branch grows at a random speed"),
    Setting("seed", _LIVE, 0, "Picks another set of random delays and speeds", 0, 1_000_000),
    Setting("delay_group", _DIRECT, "",
            "A vertex group whose weights hold back a region and all that grows from it"),
    Setting("painted_delay", _LIVE, 0.5,
            "How long a weight of 1 in the delay group waits, as a share of the "
            "growing time", 0, 4),
    Setting("leaf_delay", _LIVE, 0.05,
            "How long a leaf waits after its twig has passed, as a share of the growing time"),
    Setting("leaf_duration", _LIVE, 0.25,
            "How long a leaf takes to unfold, as a share of the growing time", 0.01, 1),
    Setting("find_leaves", _SKELETON, True,
            "Tell leaves, petals, fruit and crowns from stems. When off, all that is not marked is "
            "stem"),
    Setting("leaf_group", _SKELETON, "", "A vertex group that marks further leaves"),
    Setting("leaf_materials", _SKELETON, (), "Materials whose faces are leaves too"),
    Setting("roots", _SKELETON, "AUTO",
            "Where growth starts: found by itself, at the 3D cursor, at the selected vertices, or "
            "at a vertex group", choices=("AUTO", "CURSOR", "SELECTED", "GROUP")),
    Setting("root_group", _SKELETON, "", "The vertex group at which growth starts"),
    Setting("grow_supports", _SKELETON, False,
            "Grow the pots, floors and walls that were found, instead of leaving them still",
            formerly=True),
    Setting("static_group", _SKELETON, "", "A vertex group that stays put, such as a pot"),
    Setting("static_materials", _SKELETON, (), "Materials whose faces stay put"),
    Setting("detail", _SKELETON, 1.0,
            "How finely the surface is traced. Higher finds smaller twigs and "
            "takes longer", 0.25, 4),
    Setting("prune", _SKELETON, 0.0,
            "Leave twigs shorter than this share of the plant's size out of the skeleton", 0, 0.5),
    Setting("curve", _BIND, "", "A curve object of your own to grow along"),
    Setting("cone_angle", _BIND, 45.0,
            "Degrees from a vertex's reversed normal within which it looks for "
            "the skeleton", 1, 90),
    Setting("show_gradient", _DIRECT, False,
            "In the viewport, colour the plant from root to tips and draw its skeleton and roots"),
    Setting("show_parts", _DIRECT, False,
            "In the viewport, colour the plant's parts by kind and draw its skeleton and roots"),
    Setting("tolerance", _BAKE, 0.005,
            "The largest error of baked shape keys, as a share of the "
            "plant's diagonal", 0.0001, 0.2),
    Setting("max_bones", _BAKE, 256, "The most bones that a rig may have", 2, 1024),
    Setting("max_keys", _BAKE, 64, "The most shape keys that a bake may use", 2, 256),
)}
BRANCH_TIMING = {setting.name: setting for setting in (
    Setting("delay", _DIRECT, 0.0,
            "How long the branch waits to start, as a share of the growing time", 0, 4),
    Setting("speed", _DIRECT, 1.0, "How fast it grows, against the others", 0.1, 10),
)}
WIND = [name for name in SETTINGS if name.startswith("wind_")]
FIELD_SETTINGS = {setting.name: setting for setting in (
    Setting("progress", _LIVE, 1.0, "How far the wave of growth has gone"),
    *(SETTINGS[name] for name in ("frame_start", "frame_end")),
    Setting("count", _LIVE, 1000, "How many plants there are, if the spacing leaves room",
            0, 1_000_000),
    Setting("density_group", _LIVE, "", "A vertex group of the ground: more weight, more plants"),
    Setting("spacing", _LIVE, 0.0, "The least distance between two plants", 0, 10_000,
            subtype="DISTANCE"),
    Setting("seed", _LIVE, 0, "Picks another arrangement", 0, 1_000_000),
    Setting("size_min", _LIVE, 0.8, "The scale of the smallest plants", 0, 1000, subtype="NONE"),
    Setting("size_max", _LIVE, 1.2, "The scale of the largest plants", 0, 1000, subtype="NONE"),
    Setting("turn", _LIVE, 360.0, "Degrees over which plants are turned at random about their "
            "stems", 0, 360, subtype="NONE"),
    Setting("align", _LIVE, 0.0, "From upright (0) to along the ground's normal (1)"),
    Setting("wave", _LIVE, "SOURCE",
            "Growth spreads from the sources, or else from the middle; from the heaviest weights "
            "of a vertex group; or across the ground in one direction",
            choices=("SOURCE", "GROUP", "DIRECTION")),
    Setting("source", _DIRECT, (),
            "Objects or curves from which growth spreads. One that moves leaves growth behind it"),
    Setting("reach", _LIVE, 0.0, "How far from a source plants grow. At 0 they all do", 0, 10_000,
            subtype="DISTANCE"),
    Setting("wave_group", _LIVE, "", "The ground's vertex group that the wave follows"),
    Setting("wave_direction", _LIVE, 0.0,
            "Degrees from the world's X axis toward which the wave goes", -360, 360,
            subtype="NONE"),
    Setting("width", _LIVE, 0.1,
            "The share of the field over which early and late plants mingle at the wave's edge"),
    Setting("raggedness", _LIVE, 0.3, "How far the wave runs ahead here and lags there"),
    Setting("duration", _LIVE, 0.35, "The share of the whole time that each plant takes", 0.01, 1),
    Setting("smooth_plants", _LIVE, 6,
            "How many plants near the camera get a shape of their own in the viewport, if they "
            "grow at another rate than the rest. A render takes ten times as many", 0, 1000),
    *(SETTINGS[name] for name in WIND if name != "wind_flutter"),
)}
# fmt: on
DEFAULTS: Values = {name: setting.default for name, setting in SETTINGS.items()}
LIVE = [setting for setting in SETTINGS.values() if setting.stage is Stage.LIVE]


def checked(values: Values, known: dict[str, Setting] = SETTINGS) -> Values:
    for name in values.keys() - known.keys():
        raise GrowthError(f"There is no setting {name!r}. Use one of: {', '.join(known)}.")
    return {name: known[name].checked(value) for name, value in values.items()}
