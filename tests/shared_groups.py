"""Build each of Growth's node groups once, and from then on append it from a file.

Building takes a third of a usual test. A group arrives only when Growth asks for it, and through
the same journal, so a test's file holds just the groups that it would hold for an artist.
"""

from graphlib import TopologicalSorter

import bpy

from growth_addon.scene.playback import groups
from growth_addon.scene.store import records

_find_or_build = groups.ensure


def _current_groups():
    return {
        role: group
        for group in bpy.data.node_groups
        if (role := records.role(group)) and groups.is_current(group) and not group.library
    }


def _outermost_first(linked):
    """Blender copies a group that a linked one still uses, where it could just make it local."""
    users = bpy.data.user_map(subset=linked, value_types={"NODETREE"})
    return list(TopologicalSorter(users).static_order())


class SharedGroups:
    def __init__(self, folder):
        self._folder, self._saved, self._building = folder, {}, False

    def ensure(self, changes, name, *arguments, **options):
        """In the place of `groups.ensure`, which still has the last word."""
        if self._building or name in _current_groups():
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
                spare.append(group)
            else:
                changes.created(group)
        bpy.data.batch_remove(spare)
