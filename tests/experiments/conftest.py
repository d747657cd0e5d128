import pytest

from reader.demo.fill import fill


@pytest.fixture
def reader(user):
    """Has the demo's feeds and history."""
    fill(user)
    return user


@pytest.fixture
def admin(client, django_user_model):
    """A browser of an admin who follows nothing."""
    client.force_login(django_user_model.objects.create_superuser("root"))
    return client
