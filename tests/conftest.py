"""Fixtures for every test: homes that real DSH wrote, and the command line on them."""

import itertools
import os
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support.cli import Cli
from support.dsh import KINDS
from support.homes import original

pytest_plugins = ["support.not_run"]


def pytest_addoption(parser):
    parser.addoption("--homes", type=Path, help="keep the homes that DSH writes in this folder, and reuse them")
    parser.addoption("--engine", choices=("webkit", "chromium"), default="webkit", help="what draws the window's page")
    parser.addoption("--screenshots", type=Path, help="save every view there, in each language, theme and size")


@pytest.fixture(scope="session")
def originals(request, tmp_path_factory):
    """The folder of the homes that tests copy. All workers of a run share it."""
    if kept := request.config.getoption("homes"):
        return kept.resolve()
    own = tmp_path_factory.getbasetemp()
    return (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "homes"


@pytest.fixture
def make_home(originals, tmp_path):
    """Gives a fresh copy of a home, by default of the current release."""
    serial = itertools.count(1)
    return lambda kind="0.2.1": original(kind, originals).copy(tmp_path / f"home{next(serial)}")


@pytest.fixture
def make_cli(tmp_path):
    """Gives the command line on a home."""
    return lambda home: Cli(home.path, tmp_path / "user", home.tmp)


# The scope makes pytest order tests by kind, so two workers start on different homes.
@pytest.fixture(scope="session", params=KINDS)
def kind(request):
    return request.param


@pytest.fixture
def home(make_home, kind):
    """Runs the test on every kind of home, unless it is parametrized with a `kind` of its own."""
    return make_home(kind)


@pytest.fixture
def cli(make_cli, home):
    return make_cli(home)
