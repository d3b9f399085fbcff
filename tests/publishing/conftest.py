import pytest
from publishing.rules_file import publish_four


@pytest.fixture
def published(project):
    return publish_four(project)
