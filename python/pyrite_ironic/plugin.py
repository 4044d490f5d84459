"""The pytest plugin. Installing the wheel turns it on, and it starts nothing until it is asked."""

from __future__ import annotations

import contextlib
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING, Any

import pytest

from pyrite_ironic import launch, report
from pyrite_ironic.errors import PyriteError
from pyrite_ironic.launch import Cluster
from pyrite_ironic.world import World

if TYPE_CHECKING:
    from openstack.connection import Connection

MARKERS = (
    "pyrite(**lab): what pyrite_sandbox starts with, such as nodes=2, clock='manual'",
    "pyrite_cluster(*flags, **options): the arguments of pyrite_ironic.up, such as hosts=2",
)


def pytest_configure(config: pytest.Config) -> None:
    for marker in MARKERS:
        config.addinivalue_line("markers", marker)


def marked(request: pytest.FixtureRequest, name: str) -> tuple[list[Any], dict[str, Any]]:
    """A test's marker adds to those of its class and module, and its keys win."""
    markers = list(request.node.iter_markers(name))[::-1]
    keys = {key: value for marker in markers for key, value in marker.kwargs.items()}
    return [word for marker in markers for word in marker.args], keys


@contextlib.contextmanager
def plainly() -> Iterator[None]:
    """The message says what to do, and a traceback would only bury it."""
    try:
        yield
    except PyriteError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None


@pytest.fixture(scope="session")
def pyrite_simulator() -> Iterator[World]:
    """The one simulator of this process. Under pytest-xdist each worker has its own."""
    with plainly(), launch.simulator() as world:
        yield world


@pytest.fixture
def pyrite_sandbox(request: pytest.FixtureRequest, pyrite_simulator: World) -> Iterator[World]:
    """A new Ironic for this test, with the lab of its `pyrite` marker."""
    words, lab = marked(request, "pyrite")
    if words:
        pytest.fail("the marker pyrite takes only keywords, such as nodes=2", pytrace=False)
    with plainly(), pyrite_simulator.sandbox(**lab) as world:
        yield world


@pytest.fixture
def pyrite_connection(pyrite_sandbox: World) -> Iterator[Connection]:
    """An openstacksdk connection to `pyrite_sandbox`."""
    try:
        from openstack.connection import Connection
    except ImportError as error:
        message = f"pyrite_connection needs openstacksdk ({error}): pip install openstacksdk"
        raise pytest.fail.Exception(message, pytrace=False) from None
    # Unlike `openstack.connect`, this reads neither clouds.yaml nor OS_* variables.
    with Connection(auth_type="none", baremetal_endpoint_override=pyrite_sandbox.url) as connection:
        # A proxy in the environment could not reach loopback.
        connection.session.session.trust_env = False
        yield connection


@pytest.fixture
def pyrite_cluster(request: pytest.FixtureRequest) -> Iterator[Cluster]:
    """A new `pyrite up` for this test, with one host unless its marker says otherwise."""
    flags, options = marked(request, "pyrite_cluster")
    with plainly(), launch.up(*flags, **{"hosts": 1, **options}) as cluster:
        yield cluster


def accounts(name: str, world: World) -> Iterator[tuple[str, str]]:
    try:
        yield f"The end of the journal of {name}", report.ending(world.journal())
    except PyriteError as error:
        yield f"The journal of {name} cannot be read", str(error)
    if isinstance(world, Cluster):
        yield f"The end of the log of {name}", world.log()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, Any, None]:
    """Covers every fixture that is a World, a project's own too."""
    result = (yield).get_result()
    if result.failed and result.when != "teardown":
        fixtures = getattr(item, "funcargs", None) or {}
        worlds = {it: name for name, it in fixtures.items() if isinstance(it, World)}
        for world, name in worlds.items():
            result.sections += [section for section in accounts(name, world) if section[1]]
