"""All that Growth stores, once. The nodes, the exports and the manual are built or tested from it.

A column or input that is missing reads as zero or as its setting's `before`, so each is defined
such that this means "as it was before it existed". Adding one then needs no migration.
"""

from __future__ import annotations

from enum import IntEnum, StrEnum

from ...settings import CLOCKS, LIVE
from ..blender.attributes import Attribute

FORMAT = 3
RECORD = "growth_record"  # the custom property that holds a data-block's fields
RIG_LAG = "growth_lag"  # and that of a rig which its skins' materials read
# A shape key can hold no record, and its name may change, so baked ones have this odd slider limit.
BAKED_MARK = 1 + 1 / 1024
HOLD = "Growth Hold"  # the F-curve modifier that overrules a driver of a hidden object's visibility


def _attributes(*rows: tuple[str, str, str]) -> tuple[Attribute, ...]:
    return tuple(Attribute(*row) for row in rows)


# fmt: off
POSITION = Attribute("position", "FLOAT_VECTOR", "Where it is on the finished plant")

# For each vertex: on the playing mesh, or else on its vertex binding.
VERTEX = DISPLACEMENT, GRADIENT, ROW, ALONG, PARTNER, LEAN, KIND = _attributes(
    ("growth_displacement", "FLOAT_VECTOR", "Reference minus position, in object space"),
    ("growth_gradient", "FLOAT", "Arc length from root to reference, over the plant's longest"),
    ("growth_row", "INT", "The anchor's row; -1 stays put"),
    ("growth_along", "FLOAT", "The anchor's share of that row's segment"),
    ("growth_partner", "FLOAT",
     "Near a seam or in a bloom, a row plus share on another branch or meridian"),
    ("growth_lean", "FLOAT", "The weight toward that partner"),
    ("growth_kind", "INT", "The kind of part that it is of, for materials"),
)
# Beside those, on an object that has shape keys or a deformer.
UNDEFORMED = Attribute(
    "growth_undeformed", "FLOAT_VECTOR", "Only on a deformed object: its place without that"
)

# What the nodes add to the evaluated geometry.
SHOWN = AGE, REST, GENERATED, SHIFT, COLOUR, RANDOM, STALE, AGEING = _attributes(
    ("growth_age", "FLOAT", "The share of the growing time since it appeared"),
    ("growth_rest", "FLOAT_VECTOR", "Its place on the finished plant, in object space"),
    ("growth_generated", "FLOAT_VECTOR", "On a copy of the plant: its Generated coordinates"),
    ("growth_shift", "FLOAT_VECTOR", "While it grows: its Generated coordinates less Blender's"),
    ("growth_colour", "FLOAT_VECTOR", "On a copy of the plant: the colour of its object"),
    ("growth_random", "FLOAT_VECTOR",
     "On a copy or a stand-in: its object's random number, and 1 if the wearer's own is not added"),
    ("growth_stale", "BOOLEAN", "Present if the geometry is no longer that which was bound"),
    ("growth_ageing", "FLOAT_VECTOR",
     "On a recording of several plants: the Lag at no age, a quarter of its age, and all of it"),
)
PROPERTY_PREFIX = "growth_property_"  # and a checksum of its name: as COLOUR, for a custom property
MARK_PREFIX = "growth_mark_"  # and a mark's number: the vertices that it is on


def is_own_attribute(name: str) -> bool:
    """The artist's own names may begin as Growth's do."""
    known = name in (*VERTEX, UNDEFORMED, *SHOWN, *SCATTERED)
    return known or name.startswith((PROPERTY_PREFIX, MARK_PREFIX))


# For each table row. `core.motion.table.Table` has a field of each name.
TABLE = (
    PARENT, TAIL, BRANCH, SPROUTS, ROW_KIND, RIGID, CLINGS, STEP, STEP_TOGETHER, SPREAD,
    ROW_GRADIENT, DOUBLINGS, AREA, HOLD, STEP_DEVELOP, ONSET, SPAN, LAG, OPENING, ROOM, LADEN,
    FORK, COLLAR, BEND, CURL, TUCK, FLEX, BENDINESS, FLUTTER, GAP, HIDDEN, SHORTFALL,
    PLANT, FIRST_BRANCH, SLIMNESS, SWELLING,
) = _attributes(
    ("parent", "INT", "The row that it follows; -1 for a root"),
    ("tail", "INT", "The row at which its segment begins; itself if it is a point"),
    ("branch", "INT", "Its branch. Each organ is a branch of its own"),
    ("sprouts", "BOOLEAN", "Whether it is the first row of a branch that has a parent"),
    ("kind", "INT", "0 stem, 1 leaf, 2 petal, 3 fruit, 4 crown, 5 support"),
    ("rigid", "BOOLEAN", "Whether its part swells as a whole about a pivot"),
    ("clings", "BOOLEAN", "Whether its part stays on the surface of a parent that is still thin"),
    ("step", "FLOAT", "The time from its parent, with all tips at one speed"),
    ("step_together", "FLOAT", "The same, with all tips finishing together"),
    ("spread", "FLOAT", "A factor on the time that it takes to fill out"),
    ("gradient", "FLOAT", "As `growth_gradient`"),
    ("doublings", "INT", "The passes that summing along a path takes"),
    ("area", "FLOAT", "For a few rows, the share of the surface that each stands for"),
    ("hold", "INT", "0 free, 1 on a held stem, 2 held by a support, 3 held by a loop"),
    ("step_develop", "FLOAT", "The time from its parent in Develop"),
    ("onset", "FLOAT", "When its organ or blade appears in Develop"),
    ("span", "FLOAT", "How long that then grows"),
    ("lag", "FLOAT", "How far along its blade it is"),
    ("opening", "FLOAT", "The share of its span before its organ opens"),
    ("room", "FLOAT", "How much sooner than the plant its organ may reach full size"),
    ("laden", "FLOAT", "The share of its girth that large parts need, the first from `onset`"),
    ("fork", "INT", "The row from which its branch leaves"),
    ("collar", "FLOAT", "How far it lies inside that row's stem, and so goes with it"),
    ("bend", "FLOAT_VECTOR", "Its turn while young or closed, as an axis times an angle"),
    ("curl", "FLOAT_VECTOR", "Its further turn while coiled"),
    ("tuck", "FLOAT", "For the rim of a cap, how far it draws in while closed"),
    ("flex", "FLOAT", "Its angle as a growing tip circles"),
    ("bendiness", "FLOAT_VECTOR",
     "Its angle for each of the wind's three signals; an organ's matches its bark"),
    ("flutter", "FLOAT_VECTOR", "The weights of the two signals by which its organ trembles"),
    ("gap", "FLOAT", "The share of its organ's distance from its parent that is empty air"),
    ("hidden", "FLOAT", "The share of its size that its plant has when it first shows above a pot"),
    ("shortfall", "FLOAT", "One less the largest gradient of its plant"),
    ("plant", "INT", "Which plant it is of, counted from zero along the ground"),
    ("first_branch", "INT", "That plant's first branch, from which its random numbers count"),
    ("slimness", "FLOAT", "Its girth in a seedling as tall as the plant; 0 if it is part of none"),
    ("swelling", "FLOAT", "For a seedling's first leaves, the share by which they are then larger"),
)

# Table columns that change without binding again.
STEERING = DELAY, WAIT, SLOWNESS = _attributes(
    ("delay", "FLOAT", "The painted delay that it adds to its parent's"),
    ("wait", "FLOAT", "The delay that a mark gives to the branch that starts here"),
    ("slowness", "FLOAT", "The logarithm of the factor by which marks lengthen its times"),
)

# On the table and the instance binding of a mesh that deforms.
PINS = PIN_A, PIN_B, PIN_C, PIN = _attributes(
    ("pin_a", "INT", "A corner of the triangle that carries it; -1 if none does"),
    ("pin_b", "INT", "The second corner"),
    ("pin_c", "INT", "The third corner"),
    ("pin", "FLOAT_VECTOR", "Its place along that triangle's two sides and its normal"),
)

# For each instance, on the instance binding, which also has `growth_row` and `growth_kind`.
INSTANCE = COUNT, SOURCE, PLACEMENT, IDENTITY, AS_GEOMETRY, VIEWED, *UNPACK = _attributes(
    ("count", "INT", "How many instances were bound"),
    ("source", "INT", "If copied from particles, vertices or faces: which object it shows"),
    ("placement", "FLOAT4X4", "Its matrix, in object space or in that of its pin"),
    ("identity", "INT", "The number from which Blender derives its random value"),
    ("as_geometry", "BOOLEAN", "Whether it shows the object's geometry and not the object"),
    ("viewed", "BOOLEAN", "Present on a view, which has no particles of its own to end with"),
    ("unpack_1", "BOOLEAN", "Whether it is made real, since it is too large to grow as one part"),
    ("unpack_2", "BOOLEAN", "The same for the instances that there are after that"),
)

# What the nodes work out for each row on every frame. Exports read these; none is stored.
POSED = (
    TIMES, BEGIN, END, DURATION, PAST, REACH, GIRTH, NESTLED, TURN, HEAD, MATRIX, SWAY,
) = _attributes(
    ("times", "FLOAT_VECTOR", "Along its path: the time spent growing, and that spent waiting"),
    ("begin", "FLOAT", "When the front enters its segment"),
    ("end", "FLOAT", "When the front leaves it"),
    ("duration", "FLOAT", "How long it takes to fill out"),
    ("past", "FLOAT", "With Overshoot, the share by which it is past its size"),
    ("reach", "FLOAT", "The share that it has of its distance from its parent"),
    ("girth", "FLOAT", "The share that it has of its thickness"),
    ("nestled", "FLOAT", "The share by which its organ is drawn in, to close its gap"),
    ("turn", "FLOAT_VECTOR", "Its rotation against its parent, as an axis times an angle"),
    ("head", "FLOAT_VECTOR", "Where it is now"),
    ("matrix", "FLOAT4X4", "Takes the finished surface about it to where that is now"),
    ("sway", "FLOAT_VECTOR", "Its weight for each of the wind's three signals"),
)

# For each plant of a field, on the layout's points.
LAYOUT = SPECIES, FIRST_POSE, POSE_COUNT, PLANT_TURN, PLANT_SIZE, PASSED, REMOTENESS, TRAIL = (
    _attributes(
        ("growth_species", "INT", "Which of the field's plants it is, counted from zero"),
        ("growth_first_pose", "INT", "Where that plant's poses begin among the layout's instances"),
        ("growth_pose_count", "INT", "How many poses follow the first, which is empty"),
        ("growth_turn", "QUATERNION", "Its rotation"),
        ("growth_size", "FLOAT", "Its scale"),
        ("growth_passed", "FLOAT", "The Progress at which a moving source passes it"),
        ("growth_remoteness", "FLOAT", "Its place in the wave from 0 to 1; 2 if out of reach"),
        ("growth_trail", "BOOLEAN", "Whether the field is a trail along a moving source's path"),
    )
)
# On a survey of a field's ground, which also has pins and `growth_rest`.
SURVEYED = DENSITY, WAVE = _attributes(
    ("growth_density", "FLOAT", "The weight in the density group"),
    ("growth_wave", "FLOAT", "The weight in the wave group"),
)
# What the field's nodes add to each instance.
SCATTERED = START, DURATION_SHARE, PROGRESS = _attributes(
    ("growth_start", "FLOAT", "The field's Progress at which it starts"),
    ("growth_duration", "FLOAT", "The share of the field's Progress that it takes"),
    ("growth_progress", "FLOAT", "Its own Progress"),
)
# fmt: on


class Role(StrEnum):
    """What a data-block that Growth made is for. A node group's role is its name."""

    SKELETON = "SKELETON"
    TABLE = "TABLE"
    BINDING = "BINDING"
    ACTION = "ACTION"
    VIEW = "VIEW"  # shows its originals live
    FRAME = "FRAME"  # reads a view's originals
    MEMBERS = "MEMBERS"  # a collection of objects that nodes read
    SNAPSHOT = "STAND_IN"  # an evaluated copy of its originals
    TWIN = "TWIN"  # the copy whose motion a snapshot of format 1 follows
    BAKED = "BAKED"
    RIG = "RIG"
    MATERIAL = "MATERIAL"
    FIELD = "FIELD"
    LAYOUT = "LAYOUT"  # a field's points, with the poses of its plants
    SURVEY = "SURVEY"  # a copy of a field's ground
    POSES = "POSES"  # one plant at many moments


class Field(StrEnum):
    """The fields of a record. docs/format.md says what each holds."""

    FORMAT = "format"
    ROLE = "role"
    # On what Growth has made from the artist's data.
    MADE_FROM = "made_from"
    AS_MADE = "as_made"
    TINTED = "tinted"
    # On the lead.
    SETTINGS = "settings"
    CURVE = "curve"
    SKELETON = "skeleton"
    PICKED_ROOTS = "picked_roots"
    PLAYERS = "players"
    BUILT_WITH = "built_with"
    BOUND_WITH = "bound_with"
    BOUND_MESH = "bound_mesh"
    BOUND_SKELETON = "bound_skeleton"
    CURVE_PLACED = "curve_placed"
    STOWED = "stowed"
    AUTO_STYLE = "auto_style"
    SUPPORTS = "supports"
    MARKS = "marks"
    RIG = "rig"
    TAKE = "take"
    KEYED_FROM = "keyed_from"
    LINKED_FROM = "linked_from"
    AS_BUILT = "as_built"
    BOUND_PAINT = "bound_paint"
    BOUND_DELAY = "bound_delay"
    RECORDED_FROM = "recorded_from"
    # On the other members.
    LEAD = "lead"
    # On each object that holds the growth.
    TABLE = "table"
    RIDES = "rides"
    HELPERS = "helpers"
    VERTEX_COUNT = "vertex_count"
    PLACED = "placed"
    BOUND_SETTINGS = "bound_settings"
    PROTOTYPES = "prototypes"
    BAKED_COPY = "baked_copy"
    SWITCHED_OFF = "switched_off"
    # On an object that is hidden while another plays for it.
    STAND_IN = "stand_in"
    HIDDEN_BEFORE = "hidden_before"
    HELD_HIDDEN = "held_hidden"
    # On stand-ins.
    ORIGINAL = "original"
    FRAME = "frame"
    FIRST_PLACE = "first_place"
    MIRRORED_LOOKS = "mirrored_looks"
    MIRRORED_SCHEDULE = "mirrored_schedule"
    SIMPLIFIED = "simplified"
    INSTANCE_NAMES = "instance_names"
    PARTICULAR = "particular"
    INSTANCED_OFF = "instanced_off"
    MIRRORED_SLOTS = "mirrored_slots"
    MEMBERS = "members"
    COPIED_FROM = "copied_from"
    COPIED_LAYERS = "copied_layers"
    COPIED_SHAPE = "copied_shape"
    COPIED_AT = "copied_at"
    TWIN = "twin"
    # On a field, and on a plant's poses.
    LAYOUT = "layout"
    SOURCES = "sources"
    GROUND = "ground"
    PLANTS = "plants"
    FRAME_SURVEYED = "frame_surveyed"
    TOPOLOGY = "topology"
    LEFT_OUT = "left_out"
    PLANT = "plant"
    # On a skeleton.
    BUILT = "built"
    ROOTS = "roots"
    # On shape keys, an action and a node group.
    MADE_BASIS = "made_basis"
    OFFSETS = "offsets"
    BAKED_NAMES = "baked_names"
    ON_TRACK = "on_track"
    TOKEN = "token"
    FIRST_NAME = "first_name"
    SIGNATURE = "signature"


LEAD_FIELDS = (
    Field.SETTINGS, Field.CURVE, Field.SKELETON, Field.PICKED_ROOTS, Field.PLAYERS,
    Field.BUILT_WITH, Field.BOUND_WITH, Field.BOUND_MESH, Field.BOUND_SKELETON, Field.BOUND_PAINT,
    Field.BOUND_DELAY, Field.CURVE_PLACED, Field.STOWED, Field.AUTO_STYLE,
    Field.SUPPORTS, Field.MARKS,
)  # fmt: skip


class Group(StrEnum):
    """The node groups that modifiers use."""

    GROWTH = "Growth"
    RIDER = "Growth Rider"
    VIEW = "Growth View"
    ORIGINALS = "Growth Originals"
    MATERIALS = "Growth Materials"
    POSES = "Growth Poses"
    LAYOUT = "Growth Layout"
    FIELD = "Growth Field"
    INSTANCES = "Growth Instances"  # for the artist's own node trees
    COPYING = "Growth Copying"  # only while a copy is made
    FOLLOW = "Growth Follow"  # only in files of format 1


class Input(StrEnum):
    """The inputs of those groups, other than the live settings."""

    GEOMETRY = "Geometry"
    RESULT = "Result"  # the output, which takes a number among the inputs
    INFLATE = "Inflate"
    DEVELOP = "Develop"
    TABLE = "Table"
    VERTICES = "Vertices"
    INSTANCES = "Instances"
    RENDER_TABLE = "Render Table"
    RENDER_VERTICES = "Render Vertices"
    RENDER_INSTANCES = "Render Instances"
    SOURCES = "Sources"
    VERTEX_COUNT = "Vertex Count"
    CARRIES = "Carries Riders"
    SKEWED = "Skewed"
    OUTPUT = "Output"
    LEAD = "Lead"
    FIRST_VERTEX = "First Vertex"
    SOURCE = "Source"
    MEMBERS = "Members"
    FRAME = "Frame"
    MIRRORED = "Mirrored"
    POSE_COUNT = "Pose Count"
    GROUND = "Ground"
    BED = "Bed"
    SURVEY = "Survey"
    RENDER_SURVEY = "Render Survey"
    CARRIED = "Carried"
    SALT = "Salt"
    LAG = "Lag"
    PLACES = "Places"
    SHAPES = "Shapes"
    PATH = "Path"
    LAYOUT = "Layout"
    PLANT = "Plant"  # in the layout, these three have a species' number after them
    POSES = "Poses"
    SHARE = "Share"


RENDER_VARIANTS = {
    Input.TABLE: Input.RENDER_TABLE,
    Input.VERTICES: Input.RENDER_VERTICES,
    Input.INSTANCES: Input.RENDER_INSTANCES,
}


class Output(IntEnum):
    """What the Growth modifier gives. Exports ask for the others while they work."""

    GROWING = 0
    REALIZED = 1  # with instances made real
    AT_REST = 2  # the same, fully grown
    TABLE = 3


# Keys and drivers name a socket by its number, so this order of the Growth group's sockets never
# changes. Live settings are named as in the API, and any that is not listed comes last.
_NUMBERED = (
    Input.GEOMETRY, "progress", Input.INFLATE, "tip_length", "tip_shape", "girth", "ease_in",
    "ease_out", "finish_together", "delay_variation", "speed_variation", "seed", "painted_delay",
    "leaf_delay", "leaf_duration", Input.TABLE, Input.RESULT,
    Input.VERTICES, Input.INSTANCES, Input.RENDER_TABLE, Input.RENDER_VERTICES,
    Input.RENDER_INSTANCES, Input.SOURCES, Input.VERTEX_COUNT, Input.CARRIES, Input.OUTPUT,
    Input.DEVELOP, "even_pace", "youth", "unfold", "bloom", "curl", "sway", "wind_strength",
    "wind_direction", "wind_gustiness", "wind_flutter", "wind_loop",
    "stagger", "leaf_progress", "bloom_progress", "bloom_open", "fruit_progress", "overshoot",
    Input.SKEWED,
)  # fmt: skip
CONTROLS = {setting.name: setting for setting in LIVE if not setting.choices}
# Inputs of the poses: the shares of the time before a control's first key and after its last, and
# how far it rises between them.
RAMPS = {name: f"{CONTROLS[name].label} Ramp" for name in ("progress", *CLOCKS)}
# With neither on, the style is Extend.
STYLE_SWITCHES = {"INFLATE": Input.INFLATE, "DEVELOP": Input.DEVELOP}
SOCKETS = tuple(dict.fromkeys([*_NUMBERED, *CONTROLS]))
