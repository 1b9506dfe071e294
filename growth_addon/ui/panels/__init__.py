"""The Growth tab of the 3D view's sidebar."""

from . import field, main, parts, sections

CLASSES = (
    main.GROWTH_PT_main,
    sections.GROWTH_PT_look,
    sections.GROWTH_PT_timing,
    sections.GROWTH_PT_clocks,
    sections.GROWTH_PT_wind,
    parts.GROWTH_PT_parts,
    parts.GROWTH_PT_by_name,
    sections.GROWTH_PT_skeleton,
    field.GROWTH_PT_field,
    sections.GROWTH_PT_export,
)
