"""Build each of Growth's node groups once. Later tests inherit it, or append it from a file.

Building takes a third of a usual test, and appending a tenth. A group counts as made only when
Growth asks for it, and through the same journal. A snapshot passes over the others, and so holds
just the groups that an artist's file would. One that Growth deletes becomes such an other again.
"""

from graphlib import TopologicalSorter

import bpy

from growth_addon.scene.blender import changes as journal
from growth_addon.scene.playback import groups
from growth_addon.scene.store import records
from growth_addon.scene.store.schema import Field

_find_or_build = groups.ensure
_find_or_build_around = groups.around
_is_edited = groups._is_edited
_remove = journal._remove
_UNCLAIMED = "unclaimed"  # a property of a group that an earlier test has left


def _current_groups():
    return {
        role: group
        for group in bpy.data.node_groups
        if (role := records.role(group)) and groups.is_current(group) and not group.library
    }


def _current_group(role):
    """It mostly has its role for a name, which is quicker to look up."""
    group = bpy.data.node_groups.get((role, None))
    named = records.role(group) == role and groups.is_current(group)
    return group if named else _current_groups().get(role)


def _outermost_first(linked):
    """Blender copies a group that a linked one still uses, where it could just make it local."""
    users = bpy.data.user_map(subset=linked, value_types={"NODETREE"})
    return list(TopologicalSorter(users).static_order())


def _with_inner(outer):
    users, found = (
        bpy.data.user_map(subset=bpy.data.node_groups, value_types={"NODETREE"}),
        {*outer},
    )
    while inner := {group for group, own in users.items() if own & found} - found:
        found |= inner
    return found


def is_unclaimed(block):
    return _UNCLAIMED in block


def is_edited(group):
    """In the place of `groups._is_edited`, which reads every node."""
    return not is_unclaimed(group) and _is_edited(group)


def _claim(changes, outer):
    for group in _with_inner([outer]) if is_unclaimed(outer) else ():
        if group.pop(_UNCLAIMED, False):
            changes.created(group)


class SharedGroups:
    def __init__(self, folder):
        self._folder, self._saved, self._building = folder, {}, False
        self._around = set()  # the roles of those that play a Growth group

    def ensure(self, changes, name, *arguments, **options):
        """In the place of `groups.ensure`, which still has the last word."""
        if known := _current_group(name):
            _claim(changes, known)
        if self._building or known:
            return _find_or_build(changes, name, *arguments, **options)
        if name in self._saved:
            self._append(changes, *self._saved[name])
        self._building = True
        try:
            group = _find_or_build(changes, name, *arguments, **options)
        finally:
            self._building = False
        if name not in self._saved:
            path = str(self._folder / f"{len(self._saved)}.blend")
            bpy.data.libraries.write(path, {group})
            self._saved[name] = path, group.name
        return group

    def around(self, changes, name, growth, build):
        """In the place of `groups.around`."""
        self._around.add(name)
        _claim(changes, group := _find_or_build_around(changes, name, growth, build))
        return group

    def _worth_keeping(self):
        current = _current_groups()
        plays = {n: records.get(current[n], Field.ORIGINAL) for n in self._around & current.keys()}
        names = {*self._saved, *(name for name in plays if plays[name] in current.values())}
        return _with_inner(group for name, group in current.items() if name in names)

    def remove(self, blocks):
        """In the place of the journal's deleting, which still decides what goes."""
        if not any(isinstance(block, bpy.types.GeometryNodeTree) for block in blocks):
            return _remove(blocks)
        kept = self._worth_keeping()
        going = kept.intersection(blocks)
        _remove([block for block in blocks if block not in going])
        users = (
            bpy.data.user_map(subset=claimed)
            if (claimed := [g for g in kept if not is_unclaimed(g)])
            else {}
        )
        # With them go those that nothing else holds, which the journal would find unused next.
        while going := going or {
            group
            for group, own in users.items()
            if own and not (is_unclaimed(group) or group.use_fake_user)
            if all(map(is_unclaimed, own))
        }:
            while going:
                going.pop()[_UNCLAIMED] = True

    def empty_all_but_groups(self):
        """Leave one new scene in the file. Says whether the file was plain enough for that."""
        data = bpy.data
        if data.filepath or data.libraries or bpy.context.mode != "OBJECT":
            return False
        kept = self._worth_keeping()
        for group in kept:
            group[_UNCLAIMED], group.use_fake_user = True, False
        bpy.context.window.scene = scene = data.scenes.new("")
        interface = *data.window_managers, *data.screens, *data.workspaces
        data.batch_remove(data.user_map().keys() - {scene, *kept, *interface})
        scene.name = "Scene"
        bpy.context.evaluated_depsgraph_get()  # or Blender 4 would not write matrices back
        return True

    def _append(self, changes, path, group_name):
        present = _current_groups()
        earlier_groups, earlier_libraries = set(bpy.data.node_groups), set(bpy.data.libraries)
        # Linking and making local takes two thirds of the time that appending does.
        with bpy.data.libraries.load(path, link=True) as (_, wanted):
            wanted.node_groups = [group_name]
        linked = [group for group in bpy.data.node_groups if group not in earlier_groups]
        added = [group.make_local() for group in _outermost_first(linked)]
        spare = [library for library in bpy.data.libraries if library not in earlier_libraries]
        # A test may have changed what counts as current, and then the group has to be built.
        usable = all(map(groups.is_current, added))
        for group in added:
            if not usable:
                spare.append(group)
            elif twin := present.get(records.role(group)):
                group.user_remap(twin)
                if twin.pop(_UNCLAIMED, False):
                    changes.created(twin)
                spare.append(group)
            else:
                changes.created(group)
        bpy.data.batch_remove(spare)
