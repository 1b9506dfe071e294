"""The real window, under Xvfb, with the extension installed."""

from itertools import combinations

import numpy as np
from PIL import Image


def test_an_artist_grows_corrects_undoes_and_cancels(run, blender, project, installed, tmp_path):
    screen = ("xvfb-run", "-a", "-s", f"-screen 0 1400x1000x24 -fbdir {tmp_path}")
    script = project / "tests/system/scripts/window_session.py"
    run(
        blender,
        "-b",
        "--python-expr",
        "import bpy; bpy.context.preferences.view.show_splash = False; bpy.ops.wm.save_userpref()",
        env=installed,
    )
    printed = run(
        *screen,
        blender,
        "--enable-event-simulate",
        "-p",
        0,
        0,
        1400,
        1000,
        "--python",
        script,
        env=installed,
        cwd=tmp_path,
    )
    assert "session passed" in printed, printed[-3000:]
    assert "Traceback" not in printed
    run("mogrify", "-format", "png", *tmp_path.glob("*.xwd"))
    plain, *coloured = (
        np.asarray(Image.open(tmp_path / f"{name}.png").convert("RGB")).astype(int)[:, :700]
        for name in ("panel", "gradient", "parts")
    )
    for first, second in combinations([plain, *coloured], 2):
        assert (np.abs(first - second).max(axis=2) > 30).sum() > 3000
