"""The product's settings on a scratch data folder, with no model configured whatever the environment holds."""

import atexit
import gc
import os
import shutil
import tempfile

from hrassist.cli import OBJECTS_BETWEEN_COLLECTIONS

gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
for name in [name for name in os.environ if name.startswith(("HRASSIST_", "OPENAI_", "AZURE_", "SLACK_"))]:
    del os.environ[name]
os.environ["HRASSIST_DATA_DIR"] = tempfile.mkdtemp(prefix="hrassist-tests-")
atexit.register(shutil.rmtree, os.environ["HRASSIST_DATA_DIR"], ignore_errors=True)

from hrassist.settings import *  # noqa: E402, F403
from hrassist.settings import DATA_DIR, DATABASE_URL, DATABASES, MIDDLEWARE  # noqa: E402

if not DATABASE_URL:
    # A file, because threads cannot share an in-memory database the way they share the real one.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "PRAGMA synchronous=OFF;"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# It would list all static files for each test client. The tests with real servers fetch those files.
MIDDLEWARE = [name for name in MIDDLEWARE if not name.startswith("servestatic.")]
MESSAGES_PER_MINUTE = 0
CELERY_TASK_ALWAYS_EAGER = True
CELERY_TASK_EAGER_PROPAGATES = True
