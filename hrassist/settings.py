"""Settings, read from the environment. `docs/configuration.md` describes each variable."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import dj_database_url
import django_stubs_ext
from django.core.exceptions import ImproperlyConfigured
from django.http.request import split_domain_port

from hrassist.config import datadir, env, logs, storage, teams, webhook
from hrassist.config.admin_theme import UNFOLD  # noqa: F401
from hrassist.config.jobs import Job, Queue
from hrassist.config.security import CONTENT_SECURITY_POLICY  # noqa: F401
from hrassist.intake.sync import roots
from hrassist.system.mail import addresses

django_stubs_ext.monkeypatch()

PACKAGE_DIR = Path(__file__).resolve().parent
DATA_DIR = datadir.create()
SECRET_KEY = env.text("HRASSIST_SECRET_KEY") or datadir.secret_key(DATA_DIR)
# They only open what was encrypted earlier. Django's SECRET_KEY_FALLBACKS would keep their sessions valid too.
PREVIOUS_SECRET_KEYS = [*env.text("HRASSIST_PREVIOUS_SECRET_KEYS").split(), *datadir.generated_keys(DATA_DIR)]
DEBUG = env.flag("HRASSIST_DEBUG")
# Only `serve --demo` sets this.
SERVING_DEMO = False
DEMO_QUESTIONS = env.flag("HRASSIST_DEMO_QUESTIONS", True)
ADDED_APPS = env.packages("HRASSIST_APPS")

# Addresses

PUBLIC_URL = env.origin("HRASSIST_PUBLIC_URL")
# For links in email when there is no public address. `serve` sets it to where it listens.
SERVED_URL = "http://127.0.0.1:8000"
EXTRA_HOSTS = env.host_names("HRASSIST_ALLOWED_HOSTS")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *EXTRA_HOSTS]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(split_domain_port(PUBLIC_URL.partition("://")[2])[0])
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https://"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_HSTS_SECONDS = env.whole_number("HRASSIST_HSTS_SECONDS", 31_536_000)
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    SECURE_SSL_REDIRECT = True
    # Probes and programs may come straight to the port, and would not follow a redirect.
    SECURE_REDIRECT_EXEMPT = [r"^(healthz|readyz|metrics)$", r"^api/"]
CSRF_FAILURE_VIEW = "hrassist.system.running.views.csrf_failure"

# The assistant

MODEL = env.text("HRASSIST_MODEL")
MODEL_HOSTS = env.host_names("HRASSIST_MODEL_HOSTS")
MODEL_DRAFTS = env.flag("HRASSIST_MODEL_DRAFTS", True)
MODEL_TIMEOUT_SECONDS = env.number("HRASSIST_MODEL_TIMEOUT_SECONDS", 30, minimum=0.1)
DAILY_TOKENS_PER_EMPLOYEE = env.whole_number("HRASSIST_DAILY_TOKENS_PER_EMPLOYEE", 500_000)
DAILY_TOKENS_PER_COMPANY = env.whole_number("HRASSIST_DAILY_TOKENS_PER_COMPANY", 20_000_000)
# For a million tokens.
MODEL_INPUT_PRICE = env.number("HRASSIST_MODEL_INPUT_PRICE", 0)
MODEL_CACHED_PRICE = env.number("HRASSIST_MODEL_CACHED_PRICE", MODEL_INPUT_PRICE)
MODEL_OUTPUT_PRICE = env.number("HRASSIST_MODEL_OUTPUT_PRICE", 0)
MODEL_CURRENCY = env.text("HRASSIST_MODEL_CURRENCY", "USD")[:10]
# docs/reference/review.md gives the source of the default.
ENERGY_WH_PER_1000_TOKENS = env.number("HRASSIST_ENERGY_WH_PER_1000_TOKENS", 0.4)
MODEL_TOOLS = env.choice("HRASSIST_MODEL_TOOLS", "auto", "native", "json")
MODEL_CHECKS_CLAIMS = env.flag("HRASSIST_MODEL_CHECKS_CLAIMS", default=True)
MODEL_CONTEXT_TOKENS = env.whole_number("HRASSIST_MODEL_CONTEXT_TOKENS", 16_000, minimum=2048)
# A small window has no room for a long reply beside its prompt, and strict servers check the sum.
MODEL_MAX_REPLY_TOKENS = env.whole_number(
    "HRASSIST_MODEL_MAX_REPLY_TOKENS", 4096 if MODEL_CONTEXT_TOKENS >= 16_000 else MODEL_CONTEXT_TOKENS // 8, minimum=16
)
AZURE_OPENAI_ENTRA_ID = env.flag("HRASSIST_AZURE_OPENAI_ENTRA_ID")
EMBEDDING_MODEL = env.text("HRASSIST_EMBEDDING_MODEL", "sentence-transformers/all-MiniLM-L6-v2")
RERANKER_MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2+reranker.safetensors"
BASE_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_EMBEDDING_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MESSAGE_MODEL = f"{BASE_ENCODER}+messages.safetensors"
REQUEST_MODEL = f"{BASE_ENCODER}+requests.safetensors"
MULTILINGUAL_MESSAGE_MODEL = f"{MULTILINGUAL_EMBEDDING_MODEL}+messages-multilingual.safetensors"
MULTILINGUAL_RERANKER_MODEL = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
# Read where models are downloaded, in a process without Django. Here a bad value stops start-up.
OFFLINE = env.flag("HRASSIST_OFFLINE")
PREFETCH_MULTILINGUAL = env.flag("HRASSIST_PREFETCH_MULTILINGUAL")
MESSAGES_PER_MINUTE = env.whole_number("HRASSIST_MESSAGES_PER_MINUTE", 20)
MAX_MESSAGE_CHARACTERS = 2000
CASE_WORKING_DAYS = env.whole_number("HRASSIST_CASE_WORKING_DAYS", 3, minimum=1)
MAX_STEPS = 24
STEP_LEASE_SECONDS = env.number("HRASSIST_LEASE_SECONDS", 20, minimum=1)
SHUTDOWN_SECONDS = env.number("HRASSIST_SHUTDOWN_SECONDS", 20, minimum=1)
WORKER_THREADS = env.whole_number("HRASSIST_WORKER_THREADS", 8, minimum=1)
MODEL_THREADS = env.whole_number("HRASSIST_MODEL_THREADS", 32, minimum=1)
MAX_UNFINISHED_RUNS = env.whole_number("HRASSIST_MAX_UNFINISHED_RUNS", 500, minimum=1)

# Named by string, because this package never imports the ones that build on it.
WARM_UP = [
    "policies.passages.embeddings.announce",
    "policies.search.warm_up",
    "agents.reasoners.planning.planner.warm_up",
    "agents.oversight.sensitive.recognition.warm_up",
]
MODEL_IN_USE = "hrassist.language_model.in_use.server"
METERING = "agents.core.metering"
NAME_MENTIONS = [
    "policies.mentions.mentions",
    "hrassist.access.logins.roles.mentions",
    "hrassist.access.company.mentions.mentions",
    "hrassist.schedule.worktime.mentions.mentions",
]
REPEATED_AFTER_RESTORE = [
    "hrassist.language_model.restoring.REPETITION",
    "hrassist.letters.restoring.REPETITION",
    "policies.restoring.REPETITION",
    "agents.channels.messaging.restoring.REPETITION",
    "agents.oversight.approved.restoring.REPETITION",
    "agents.oversight.cases.restoring.REPETITION",
]
# Each is a function from a viewer to what waits for them, as `hrassist.system.waiting.Waiting`.
INBOX_SOURCES = [
    "hrassist.letters.services.waiting",
    "agents.inbox.sources.leave",
    "agents.inbox.sources.forms",
    "agents.inbox.sources.cases",
    "agents.life.checklists.waiting",
    "hrassist.changes.services.waiting",
    "hrassist.changes.webhook.waiting",
]
FOLLOW_REREAD_PASSAGES = "agents.oversight.approved.rereading.follow"
SEALED_KINDS = "agents.personal_data.sealing.KINDS"
ASKER_OF_AUDIT_ENTRY = "agents.personal_data.sealing.asker_of_entry"
LEAVE_OUTSTANDING = "hrassist.schedule.leave.balances.outstanding"
LEAVE_BOOKED_OR_CANCELLED = "hrassist.changes.webhook.queue_leave"
READABLE_RUNS = "agents.oversight.cases.confidential.readable_runs"
HELP_FOR_SENSITIVE_TEXT = "agents.oversight.cases.screening.help_for"
READABLE_AUDIT_ENTRIES = "agents.oversight.cases.confidential.readable_entries"
# The packages with a `personal_data` module, in the order of erasure: the record and the account go last.
PERSONAL_DATA = [
    *(app for app in ADDED_APPS if find_spec(f"{app}.personal_data")),
    "agents.channels.messaging",
    "agents",
    "agents.oversight.review",
    "agents.oversight.approved",
    "agents.oversight.gaps",
    "agents.oversight.dashboard",
    "agents.oversight.skills",
    "agents.oversight.replays",
    "agents.life",
    "hrassist.access.sso",
    "hrassist.access.invitations",
    "policies",
    "hrassist.system.audit",
    "hrassist.changes",
    "hrassist.schedule.leave",
    "hrassist.letters",
    "hrassist.schedule.meetings",
    "hrassist.schedule.calendars",
    "hrassist.schedule.worktime",
    "hrassist.expenses",
    "hrassist.system.mail",
    "hrassist.intake.imports",
    "hrassist.intake.sync",
    "hrassist.language_model",
    "hrassist.access.company",
    "hrassist.access.privacy",
    "hrassist.employees",
    "hrassist.accounts",
]
PERIODIC_JOBS = [
    Job("hrassist.access.privacy.retention.purge", 60, Queue.TIMER),
    Job("hrassist.intake.previews.services.delete_expired", 600, Queue.TIMER),
    Job("hrassist.intake.employees.undo.forget_expired", 3600, Queue.TIMER),
    Job("hrassist.language_model.tasks.find_dialect", 300, Queue.INDEXING),
    Job("policies.tasks.requeue_stalled_versions", 30, Queue.INDEXING),
    Job("policies.tasks.reread_next_version", 30, Queue.INDEXING),
    Job("policies.tasks.draft_for_new_documents", 20, Queue.INDEXING),
    Job("policies.tasks.fill_missing_vectors", 60, Queue.INDEXING),
    Job("agents.loop.runner.requeue_stalled", min(5, STEP_LEASE_SECONDS / 4), Queue.URGENT),
    Job("hrassist.system.audit.chain.seal", 5, Queue.TIMER),
    Job("agents.oversight.cases.services.chase", 60, Queue.TIMER),
    Job("agents.oversight.replays.tasks.requeue_stalled_replays", 60, Queue.INDEXING),
    Job("agents.oversight.review.word_index.compact", 600, Queue.TIMER),
    Job("agents.oversight.approved.watching.check_due", 10, Queue.TIMER),
    Job("agents.oversight.gaps.grouping.group_new", 60, Queue.TIMER),
    Job("agents.oversight.dashboard.counting.catch_up", 10, Queue.TIMER),
    Job("hrassist.access.lifecycle.apply_leaving_dates", 60, Queue.TIMER),
    Job("hrassist.intake.sync.tasks.check_due_sources", 60, Queue.INDEXING),
    Job("hrassist.schedule.calendars.tasks.refresh_due_calendars", 60, Queue.INDEXING),
    Job("hrassist.changes.tasks.deliver_webhooks", 30, Queue.INDEXING),
    Job("hrassist.schedule.leave.chasing.chase_unanswered", 600, Queue.TIMER),
    Job("agents.channels.messaging.queue.sweep", 5, Queue.URGENT),
    Job("agents.channels.messaging.queue.forget_old", 3600, Queue.TIMER),
    Job("agents.inbox.daily.send", 900, Queue.TIMER),
    Job("hrassist.system.admin.resending.forget_old", 600, Queue.TIMER),
    Job("hrassist.system.encryption.reencrypt", 600, Queue.TIMER),
    Job("hrassist.access.logins.lockout.forget_ended", 3600, Queue.TIMER),
    Job("hrassist.system.mail.delivery.discard_old_failures", 3600, Queue.TIMER),
]

# Leave

LEAVE_CHASE_DAYS = env.whole_number("HRASSIST_LEAVE_CHASE_DAYS", 3, minimum=1)
LEAVE_PASS_ON_DAYS = env.whole_number("HRASSIST_LEAVE_PASS_ON_DAYS", 3, minimum=1)

# Letters

LETTER_FONTS = env.folders("HRASSIST_LETTER_FONTS")

# Scheduled sync

# The kinds of source that are taken as a whole folder, and the function that takes it.
SYNC_FOLDERS = {"policies": "policies.intake.syncing.take"}
SYNC_ROOTS = roots.from_environment("HRASSIST_SYNC_ROOTS")
SYNC_AZURE_IDENTITY = env.flag("HRASSIST_SYNC_AZURE_IDENTITY")

# The webhook

WEBHOOK_URL = webhook.address("HRASSIST_WEBHOOK_URL")
WEBHOOK_SECRET = webhook.secret("HRASSIST_WEBHOOK_SECRET", is_needed=bool(WEBHOOK_URL))

# Slack and Teams

# Each names a `Platform`.
CHAT_PLATFORMS = ["agents.channels.slack.platform.SLACK", "agents.channels.teams.platform.TEAMS"]
TELL_IN_CHAT = "agents.channels.messaging.queue.tell"
KEEP_CHAT_CONNECTED = "agents.channels.messaging.platforms.keep_connected"
SLACK_BOT_TOKEN = env.text("SLACK_BOT_TOKEN")
SLACK_SIGNING_SECRET = env.text("SLACK_SIGNING_SECRET")
SLACK_APP_TOKEN = env.text("SLACK_APP_TOKEN")
SLACK_API_URL = env.text("HRASSIST_SLACK_API_URL", "https://slack.com/api/")
TEAMS_APP_ID, TEAMS_APP_SECRET, TEAMS_TENANT_ID = teams.registration()

# Calendars

CALENDAR_HOSTS = env.host_names("HRASSIST_CALENDAR_HOSTS")

# Email

MAIL_TLS = env.choice("HRASSIST_MAIL_TLS", "starttls", "tls", "none")
EMAIL_HOST = addresses.server("HRASSIST_MAIL_HOST")
EMAIL_PORT = addresses.port("HRASSIST_MAIL_PORT", {"starttls": 587, "tls": 465, "none": 25}[MAIL_TLS])
EMAIL_HOST_USER = env.text("HRASSIST_MAIL_USER")
EMAIL_HOST_PASSWORD = env.text("HRASSIST_MAIL_PASSWORD")
MAIL_OAUTH_TOKEN_URL = env.text("HRASSIST_MAIL_OAUTH_TOKEN_URL")
MAIL_OAUTH_CLIENT_ID = env.text("HRASSIST_MAIL_OAUTH_CLIENT_ID")
MAIL_OAUTH_CLIENT_SECRET = env.text("HRASSIST_MAIL_OAUTH_CLIENT_SECRET")
MAIL_OAUTH_SCOPE = env.text("HRASSIST_MAIL_OAUTH_SCOPE", "https://outlook.office365.com/.default")
EMAIL_USE_TLS = MAIL_TLS == "starttls"
EMAIL_USE_SSL = MAIL_TLS == "tls"
EMAIL_TIMEOUT = 15
DEFAULT_FROM_EMAIL = addresses.sender("HRASSIST_MAIL_FROM")

# Storage

DATABASES: dict[str, Any]
if DATABASE_URL := env.text("DATABASE_URL"):
    if not DATABASE_URL.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured("DATABASE_URL must start with postgres://; leave it unset to use SQLite.")
    try:
        DATABASES = {"default": dj_database_url.parse(DATABASE_URL)}
    except ValueError:
        raise ImproperlyConfigured("DATABASE_URL is not a valid URL; percent-encode special characters.") from None
    if not DATABASES["default"]["NAME"]:
        raise ImproperlyConfigured("DATABASE_URL must end with the database's name.")
    DATABASES["default"]["CONN_HEALTH_CHECKS"] = True
    DATABASES["default"]["OPTIONS"] = {
        "connect_timeout": 5,
        "pool": {
            "min_size": 1,
            "max_size": env.whole_number("HRASSIST_DATABASE_CONNECTIONS", 20, 2),
            "timeout": 10,
            # The pauses between tries double until this is up, and would outlast an outage by up to two minutes.
            "reconnect_timeout": 5,
        },
        **DATABASES["default"].get("OPTIONS", {}),
    }
else:
    DATABASES = {
        "default": {
            "ENGINE": "hrassist.system.running.sqlite",
            "NAME": DATA_DIR / "hrassist.sqlite3",
            # Without IMMEDIATE, a transaction that reads and then writes fails at once when another writes.
            "OPTIONS": {
                "transaction_mode": "IMMEDIATE",
                "timeout": 60,
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON;",
            },
        }
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
MEDIA_ROOT = datadir.files(DATA_DIR)
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700
STORAGES = {
    "default": storage.from_environment(),
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}

# The braces put every key into one slot of a clustered Redis, which takes no command that spans slots.
REDIS_KEY_PREFIX = "{hrassist}:"
if REDIS_URL := env.redis_url("REDIS_URL"):
    CACHES: dict[str, dict[str, Any]] = {
        "default": {"BACKEND": "django.core.cache.backends.redis.RedisCache", "LOCATION": REDIS_URL}
    }
    CACHES["default"]["KEY_PREFIX"] = REDIS_KEY_PREFIX
    CACHES["default"]["OPTIONS"] = {"socket_timeout": 2, "socket_connect_timeout": 2}

# Watching it run

DRAIN_DELAY_SECONDS = env.number("HRASSIST_DRAIN_DELAY_SECONDS", 0)
METRICS_TOKEN = env.text("HRASSIST_METRICS_TOKEN")
METRICS = ["agents.metrics.collect", "policies.metrics.collect"]
LOG_FORMAT = env.choice("HRASSIST_LOG_FORMAT", "plain", "json")
LOG_LEVEL = env.choice("HRASSIST_LOG_LEVEL", "warning", "info", "error").upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"},
        "json": {"()": "hrassist.config.logs.JsonFormatter"},
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": LOG_FORMAT, "level": LOG_LEVEL}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        **{package: {"level": LOG_LEVEL} for package in logs.OWN_PACKAGES},
        "django": {"handlers": [], "level": "WARNING"},
        # A warning here is a 4xx with its path, and the path of a one-time link is a secret.
        "django.request": {"level": "ERROR"},
    },
}

# Django

INSTALLED_APPS = [
    "hrassist",
    "hrassist.accounts",
    "hrassist.system.audit",
    "hrassist.backup",
    "hrassist.language_model",
    "hrassist.employees",
    "hrassist.expenses",
    "hrassist.letters",
    "hrassist.schedule.leave",
    "hrassist.schedule.worktime",
    "hrassist.schedule.calendars",
    "hrassist.changes",
    "hrassist.intake.sync",
    "hrassist.intake.imports",
    "hrassist.intake",
    "hrassist.schedule.meetings",
    "hrassist.system.mail",
    "hrassist.access.company",
    "hrassist.access.privacy",
    "hrassist.access.logins",
    "hrassist.access.sso",
    "hrassist.access.invitations",
    "policies",
    "policies.service_links",
    "agents",
    "agents.life",
    "agents.inbox",
    "agents.channels.messaging",
    "agents.oversight.sensitive",
    "agents.oversight.cases",
    "agents.oversight.dashboard",
    "agents.oversight.review",
    "agents.oversight.approved",
    "agents.oversight.gaps",
    "agents.oversight.skills",
    "agents.oversight.replays",
    *ADDED_APPS,
    "unfold.apps.BasicAppConfig",
    "unfold.contrib.filters",
    "hrassist.system.admin.apps.HrAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "rest_framework",
    "drf_spectacular",
]
MIDDLEWARE = [
    "hrassist.system.running.views.HostMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "csp.middleware.CSPMiddleware",
    "hrassist.system.admin.resending.ResendingMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "hrassist.system.audit.middleware.RefusalMiddleware",
    "hrassist.intake.demo.middleware.DemoMiddleware",
    "hrassist.schedule.worktime.middleware.PersonalZoneMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ASGI_APPLICATION = "hrassist.asgi.application"
ROOT_URLCONF = "hrassist.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A checkout keeps templates at its top level; the wheel carries them inside the package.
        "DIRS": [
            PACKAGE_DIR / "templates" if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent / "templates"
        ],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "hrassist.system.switches.template_context",
                "hrassist.access.company.profile.template_context",
            ]
        },
    }
]
STATIC_URL = "/static/"
SERVESTATIC_USE_FINDERS = True

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["hrassist.accounts.backends.SignInBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "/"
PASSWORDS = env.flag("HRASSIST_PASSWORDS", True)
TOKEN_DAYS = env.whole_number("HRASSIST_TOKEN_DAYS", 90, minimum=1)
OIDC_ISSUER = env.text("HRASSIST_OIDC_ISSUER")
OIDC_CLIENT_ID = env.text("HRASSIST_OIDC_CLIENT_ID")
OIDC_CLIENT_SECRET = env.text("HRASSIST_OIDC_CLIENT_SECRET")
OIDC_CLAIM = env.text("HRASSIST_OIDC_CLAIM", "email")
OIDC_MATCH = env.choice("HRASSIST_OIDC_MATCH", "email", "employee_id")
OIDC_GOOGLE_DOMAINS = env.host_names("HRASSIST_OIDC_GOOGLE_DOMAINS")

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "agents.channels.api.protocol.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["agents.channels.api.protocol.JsonObjectParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "agents.channels.api.protocol.AlwaysJson",
    "DEFAULT_METADATA_CLASS": None,
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "agents.channels.api.protocol.describe_error",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "HR Assist",
    "DESCRIPTION": "Ask the assistant as one employee, follow its steps, and search the policies.",
    "VERSION": "1",
    "SCHEMA_PATH_PREFIX": "/api/v1/",
    "SERVE_INCLUDE_SCHEMA": False,
    "ENUM_NAME_OVERRIDES": {
        "StatusEnum": "agents.models.Run.Status",
        "ProposalStatusEnum": "agents.models.Proposal.Status",
        "CaseStatusEnum": "agents.oversight.cases.models.Case.Status",
    },
}

LANGUAGE_CODE = "en"
TIME_ZONE = env.time_zone("HRASSIST_TIME_ZONE", "UTC")
USE_TZ = True
