"""The test command shares its tests among Blenders, and reports them as one run."""

import sys

import pytest

SAMPLE = """
import os, pathlib, time, warnings
import pytest

HERE = pathlib.Path(__file__).parent

@pytest.mark.parametrize("number", range(24))
def test_it(request, number):
    with open(HERE / f"ran in {os.getpid()}", "a") as file:
        print(number, file=file)
    deadline = time.monotonic() + 60
    while len(list(HERE.glob("ran in *"))) < 2 and time.monotonic() < deadline:
        time.sleep(0.05)
    if request.config.option.work_in and not (HERE / "done").exists():
        (HERE / "done").touch()
        IN_THE_WORKER
"""


@pytest.mark.parametrize(
    ("in_the_worker", "code", "summary"),
    [
        ("warnings.warn('take care')", 0, "24 passed, 1 warning"),
        ("pytest.skip()", 0, "23 passed, 1 skipped"),
        ("assert number < 0", 1, "1 failed, 23 passed"),
        ("os._exit(0)", 1, "2 failed, 22 passed"),
    ],
)
def test_what_happens_in_a_worker_is_reported(run, project, tmp_path, in_the_worker, code, summary):
    (sample := tmp_path / "test_sample.py").write_text(
        SAMPLE.replace("IN_THE_WORKER", in_the_worker)
    )
    printed = run(sys.executable, project / "tools/run.py", "test", "--jobs=2", sample, code=code)
    assert summary in printed
    first, second = (path.read_text().split() for path in tmp_path.glob("ran in *"))
    assert len(set(first + second)) == len(first + second) >= 23
