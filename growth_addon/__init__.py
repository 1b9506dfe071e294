"""Growth: make any mesh grow from root to tips. Scripts use `growth_addon.api`."""


def register() -> None:
    # Imported here, so that `core` can be used where there is no bpy.
    from . import ui

    ui.register()


def unregister() -> None:
    from . import ui

    ui.unregister()
