import pytest


@pytest.fixture
def mail(settings):
    """Mail is set up, and stays in the outbox."""
    settings.EMAIL_HOST, settings.DEFAULT_FROM_EMAIL = "127.0.0.1", "hr@example.com"
    settings.PUBLIC_URL = "https://hr.example.com"
