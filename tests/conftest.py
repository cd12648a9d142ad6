import pytest
from hypothesis import settings
from planted import reviews

import gistline

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def nlp():
    """A trained pipeline of all four components. Tests must leave it as it is."""
    return gistline.train(*reviews(400), lang="en", topics=4)
