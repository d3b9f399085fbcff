import asyncio
import inspect
import shutil

import pytest
from console.sample import build_sample
from support import Project

from compound_memory.app.console import app
from compound_memory.app.console.launch import fewer_collections


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    """Runs `async def` tests."""
    if not inspect.iscoroutinefunction(pyfuncitem.obj):
        return None
    names = inspect.signature(pyfuncitem.obj).parameters
    asyncio.run(pyfuncitem.obj(**{name: pyfuncitem.funcargs[name] for name in names}))
    return True


@pytest.fixture(autouse=True, scope="module")
def collecting_as_the_console_does():
    with fewer_collections():
        yield


@pytest.fixture(autouse=True)
def lasting_toasts(monkeypatch):
    """On a loaded machine, a toast could go before the test looks."""
    monkeypatch.setattr(app, "TOAST_SECONDS", dict.fromkeys(app.TOAST_SECONDS, 3600))


@pytest.fixture
def sample(tmp_path, tmp_path_factory, home):
    """A copy of the sample project, which is built once."""
    original = tmp_path_factory.getbasetemp() / "console-sample"
    if not original.exists():
        building = tmp_path_factory.mktemp("building")
        build_sample(building)
        building.rename(original)
    return Project(shutil.copytree(original, tmp_path / "harbour"), git=False, use=False)
