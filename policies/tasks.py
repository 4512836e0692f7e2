from celery import shared_task

from policies import rereading, services
from policies.passages import embeddings
from policies.rules.proposals import background
from policies.rules.proposals import services as proposals
from policies.search import multilingual

# Few enough to finish before the task is next due.
VECTORS_PER_RUN = 1000


@shared_task
def index_version(version_id: int) -> None:
    services.index_version(version_id)


@shared_task
def draft_rules_with_model(drafting_id: int) -> None:
    proposals.run(drafting_id)


@shared_task
def draft_for_new_documents() -> None:
    background.work_for_a_while()


@shared_task
def requeue_stalled_versions() -> None:
    for version_id in services.stalled_version_ids():
        index_version.delay(version_id)


@shared_task
def fill_missing_vectors() -> None:
    embeddings.fill_missing(VECTORS_PER_RUN)
    multilingual.embed_waiting()


@shared_task
def reread_next_version() -> None:
    rereading.reread_next()
