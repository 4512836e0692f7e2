from tests.admin.conftest import hr  # noqa: F401
from tests.assistant.conftest import chat, publish  # noqa: F401
