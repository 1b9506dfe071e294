"""Make a bound plant play, and change how it plays."""

from __future__ import annotations

from typing import Any

from ...errors import GrowthError
from ...settings import CLOCKS, LIVE, Values
from ..binding import dressing, migrations, recorded, status, steering, tracking
from ..binding.status import Status
from ..blender import versions
from ..blender.changes import Changes, leave_edit_mode
from ..playback import modifiers
from ..store import controls, keyframes, records, stack, stored_settings
from ..store.plants import Hosts, Plant, is_lead
from ..store.schema import CONTROLS, Field, Group
from ..store.stored_settings import FRAMES
from . import housekeeping, recordings, selection, succession

_PLAYBACK = {*FRAMES, *CLOCKS.values(), "delay_group", "tint", *(setting.name for setting in LIVE)}


def animate(
    changes: Changes,
    plant: Plant,
    hosts: Hosts,
    kept: set[Any],
    values: Values,
    given: Values,
    former: Any = None,
) -> None:
    """Hosts in `kept` keep their modifiers, and on those only what is `given` changes.

    `former` is the modifier of a lead that has given way to this one.
    """
    before = stack.modifier_of(plant.lead)
    modifier = modifiers.animate(changes, list(hosts), kept, values)
    if former:
        succession.pass_on_controls(changes, former, modifier)
    frames = {name: values[name] for name in FRAMES}
    asked = given if modifier == before or former else frames
    if "progress" not in given and controls.never_shows(modifier):
        asked = frames | asked
    # A new modifier has no keys yet, nor has a clock that an older node group lacked.
    asked = {name: values[name] for name in CLOCKS.values() if values[name]} | asked
    # What Auto chooses may have changed with the binding.
    asked = asked | ({"style": "AUTO"} if values["style"] == "AUTO" else {})
    _set_controls(changes, modifier, values, asked)
    controls.merge_overruled(changes, modifier)
    if keyframes.is_silenced(plant.lead, controls.progress_path(modifier)):
        changes.tell(
            f'The Progress keys of "{plant.lead.name}" do not play. In the NLA editor, switch its '
            "tracks on and take Solo off."
        )
    _take_in_delay(changes, plant, hosts, values)
    dressing.dress(changes, list(hosts))


def configure(changes: Changes, plant: Plant, given: Values) -> None:
    lead = plant.lead
    if given.keys() & _PLAYBACK:
        _check_live(plant)
    modifier = stack.modifier_of(lead)
    # A library override keeps its modifiers' inputs, and nothing else that Growth stores.
    if lead.override_library and modifier and _are_inputs(modifier, given):
        controls.write(changes, modifier, given)
        return
    selection.check_local([lead])
    migrated = migrations.migrate(changes, plant)
    values = stored_settings.settings_of(plant) | given
    stored_settings.store(changes, lead, values, given)
    if modifier and stack.role_of(modifier) == Group.GROWTH:
        _set_controls(changes, modifier, values, given)
        if "delay_group" in given and status.is_bound(plant, hosts := plant.hosts):
            leave_edit_mode(changes)
            _take_in_delay(changes, plant, hosts, values)
    if migrated or given.keys() & {"delay_group", "tint"}:
        housekeeping.tidy(changes, plant)


def check_current(changes: Changes, plant: Plant) -> None:
    """Refuse a plant whose binding is stale, and take in any other edits."""
    state, name = status.status_of(plant), plant.lead.name
    if state in (Status.UNBOUND, Status.BOUND):
        raise GrowthError(f'"{name}" is not animated. Press Grow first.')
    if state in status.NEEDS_BIND:
        raise GrowthError(f'"{name}" is out of date ({state.value.lower()}). Press Bind first.')
    take_in_edits(changes, plant)
    dressing.dress(changes, list(plant.hosts))


def take_in_edits(changes: Changes, plant: Plant) -> bool:
    """New delay paint, and keys that hide Growth's. Says whether there were any."""
    lead, modifier = plant.lead, stack.modifier_of(plant.lead, Group.GROWTH)
    if not modifier or not is_lead(lead):
        return False
    values = stored_settings.parsed(records.get(lead, Field.SETTINGS))
    painted = values["delay_group"] and tracking.has_other_delay(lead, plant.hosts, values)
    overruled = controls.overruled_paths(modifier)
    if not (painted or overruled):
        return False
    # A recording stays as it is, but the next one, an export or a field has the edit.
    if status.status_of(plant) not in (*status.TAKEN_IN, Status.RECORDING_CHANGED):
        return False
    migrations.migrate(changes, plant)
    controls.merge_overruled(changes, modifier)
    _take_in_delay(changes, plant, plant.hosts, values)
    return True


def _are_inputs(modifier: Any, given: Values) -> bool:
    return all(n in CONTROLS and versions.has_input(modifier, CONTROLS[n].label) for n in given)


def _set_controls(changes: Changes, modifier: Any, values: Values, given: Values) -> None:
    controls.write(changes, modifier, given)
    if given.keys() & set(FRAMES):
        controls.set_frames(changes, modifier, *(values[name] for name in FRAMES))
    controls.set_clock_frames(changes, modifier, given)


def _take_in_delay(changes: Changes, plant: Plant, hosts: Hosts, values: Values) -> None:
    delays = steering.painted_delays(changes, list(hosts), values["delay_group"])
    steering.write(changes, list(hosts), delays | steering.marked_timing(plant))
    tracking.remember_delay(changes, plant.lead, hosts, values)


def retime_branches(changes: Changes, plant: Plant) -> None:
    _check_live(plant)
    steering.write(changes, list(plant.hosts), steering.marked_timing(plant))
    housekeeping.tidy(changes, plant)


def _check_live(plant: Plant) -> None:
    recordings.check_unrigged(plant.lead)
    if recorded.is_baked(plant):
        raise GrowthError(
            f'"{plant.lead.name}" plays baked shape keys, which this would not change. '
            "Press Remove Shape Keys first."
        )
