import copy
import functools

import pytest

from support.homes import original


@pytest.fixture(scope="session")
def verdicts(originals):
    return functools.cache(lambda kind: original(kind, originals).check())


@pytest.fixture
def untouched(verdicts, kind):
    """What DSH makes of the home before Moorage changes it."""
    return verdicts(kind)


@pytest.fixture
def expected(untouched):
    """DSH's list, for the test to edit into what it should be after a change."""
    return copy.deepcopy(untouched.listing)


@pytest.fixture
def assert_agreed(home, cli):
    """Asserts that DSH starts, shows this list and opens these conversations, and that Moorage says the same."""

    def assert_agreed(listing, *opening):
        verdict = home.check(opening)
        assert verdict.listing == listing
        ours = cli.listing()
        # DSH lists titles from its cache, which can lag. Ours are from the log, as DSH's are once it opens one.
        assert ours.untitled() == listing.untitled()
        for session, opened in verdict.opened.items():
            assert ours.sessions[session].title == opened.title
        return verdict

    return assert_agreed
