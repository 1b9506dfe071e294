"""A pytest plugin that shares the tests among several processes, and reports them as one run.

Every process collects the same tests, and runs those that it is the first to claim. The first
process starts the others and passes their reports to pytest as its own, so the summary, the exit
code and options such as `-x` and `--junitxml` work as usual. pytest-xdist cannot do this job, as it
starts a plain Python, which has no `bpy`.
"""

from __future__ import annotations

import builtins
import hashlib
import json
import os
import subprocess
import tempfile
import time
import warnings
from collections.abc import Iterator
from itertools import chain, groupby, pairwise
from pathlib import Path
from typing import Any

import pytest

_MOST_JOBS = 4  # each is a whole Blender
_FEWEST_TESTS = 20  # fewer are over before another Blender has started


class Options:
    """The plugin to give to `pytest.main`. `command` starts pytest again, given its arguments."""

    def __init__(self, command: list[str]) -> None:
        self._command = command

    def pytest_addoption(self, parser: pytest.Parser) -> None:
        jobs = min(os.cpu_count() or 1, _MOST_JOBS)
        parser.addoption("--jobs", type=int, default=jobs, help="how many processes run tests")
        parser.addoption("--work-in", type=Path, help="given by the first process to the others")

    def pytest_configure(self, config: pytest.Config) -> None:
        if config.option.work_in:
            config.pluginmanager.register(_Worker(config))
        elif config.option.jobs > 1 and not (config.option.collectonly or config.option.usepdb):
            config.pluginmanager.register(_Leader(config, self._command))


def _claim(folder: Path, name: str) -> bool:
    """Only one process can make a folder, on any system."""
    try:
        (folder / hashlib.sha256(name.encode()).hexdigest()).mkdir()
    except FileExistsError:
        return False
    return True


def _claimed_tests(items: list[pytest.Item], claims: Path) -> Iterator[pytest.Item]:
    """Whole files first, so that what a file shares is made once; then what others have left."""
    for path, tests in groupby(items, lambda item: item.path):
        if _claim(claims, str(path)):
            yield from (item for item in tests if _claim(claims, item.nodeid))
    yield from (item for item in items if _claim(claims, item.nodeid))


def _run_share(session: pytest.Session, claims: Path) -> Iterator[None]:
    """Run tests until none is unclaimed, and pause after each."""
    # pytest has to know the next test, to keep the fixtures that it needs.
    for item, following in pairwise(chain(_claimed_tests(session.items, claims), [None])):
        session.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        yield


class _Worker:
    """Runs its share, and writes a line of JSON for each report and warning."""

    def __init__(self, config: pytest.Config) -> None:
        self._config, self._folder, self._leader = config, config.option.work_in, os.getppid()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        for _ in _run_share(session, self._folder.parent):
            if os.getppid() != self._leader:  # it has crashed, and nobody reads the reports
                break
        return True

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        hook = self._config.hook
        self._send(report=hook.pytest_report_to_serializable(config=self._config, report=report))

    def pytest_warning_recorded(self, warning_message: Any, when: str, nodeid: str) -> None:
        if when == "runtest":
            said = warning_message
            parts = str(said.message), said.category.__name__, said.filename, said.lineno
            self._send(warning=parts, nodeid=nodeid)

    def _send(self, **message: Any) -> None:
        with open(self._folder / "reports", "a", encoding="utf-8") as file:
            file.write(json.dumps(message, default=repr) + "\n")


class _WorkerProcess:
    def __init__(self, command: list[str], folder: Path) -> None:
        folder.mkdir()
        (folder / "reports").touch()
        self._folder, self._bytes_read = folder, 0
        with open(folder / "log", "wb") as log:
            self.process = subprocess.Popen(
                [*command, f"--work-in={folder}", f"--basetemp={folder / 'tmp'}"],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def new_messages(self) -> list[Any]:
        with open(self._folder / "reports", "rb") as file:
            file.seek(self._bytes_read)
            *lines, _unfinished = file.read().split(b"\n")
        self._bytes_read += sum(len(line) + 1 for line in lines)
        return [json.loads(line) for line in lines]

    def last_words(self) -> str:
        printed = (self._folder / "log").read_text("utf-8", "replace")[-3000:]
        return f"A process ended with code {self.process.returncode}, after printing:\n{printed}"


class _Leader:
    """Starts the workers, runs its own share, and reports for all."""

    def __init__(self, config: pytest.Config, command: list[str]) -> None:
        self._config, self._command = config, [*command, *config.invocation_params.args]
        self._workers: list[_WorkerProcess] = []
        self._finished: set[str] = set()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool | None:
        if session.testsfailed or len(session.items) < _FEWEST_TESTS:
            return None  # pytest's own loop takes over, and deals with errors of collection
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            try:
                for number in range(1, self._config.option.jobs):
                    self._workers.append(_WorkerProcess(self._command, Path(folder, str(number))))
                for _ in chain(_run_share(session, Path(folder)), self._wait()):
                    self._relay()
                    if session.shouldfail or session.shouldstop:
                        raise session.Failed(session.shouldfail or session.shouldstop)
                self._fail_lost_tests(session)
            finally:
                for worker in self._workers:
                    worker.process.kill()
                    worker.process.wait()
        return True

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "teardown":
            self._finished.add(report.nodeid)

    def _wait(self) -> Iterator[None]:
        """Pause until the workers have ended, and once more for their last reports."""
        while any(worker.process.poll() is None for worker in self._workers):
            time.sleep(0.1)
            yield
        yield

    def _relay(self) -> None:
        hook = self._config.hook
        for message in (each for worker in self._workers for each in worker.new_messages()):
            if data := message.get("report"):
                report = hook.pytest_report_from_serializable(config=self._config, data=data)
                if isinstance(report.longrepr, list):  # the place of a skip, which JSON has changed
                    report.longrepr = tuple(report.longrepr)
                hook.pytest_runtest_logreport(report=report)
            else:
                text, kind, path, line = message["warning"]
                said = warnings.WarningMessage(text, getattr(builtins, kind, Warning), path, line)
                details = {"when": "runtest", "nodeid": message["nodeid"], "location": None}
                hook.pytest_warning_recorded.call_historic(
                    kwargs={"warning_message": said, **details}
                )

    def _fail_lost_tests(self, session: pytest.Session) -> None:
        """Those that a worker claimed and never finished, as when Blender crashes."""
        for item in [item for item in session.items if item.nodeid not in self._finished]:
            words = "\n".join(worker.last_words() for worker in self._workers)
            reason = f"This test, or the one before it, ended its process.\n{words}"
            report = pytest.TestReport(item.nodeid, item.location, {}, "failed", reason, "call")
            self._config.hook.pytest_runtest_logreport(report=report)
