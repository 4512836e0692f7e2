"""The tables as a given set of migrations left them, which need not be the latest."""

from collections.abc import Iterable
from functools import cache

from django.db import connection
from django.db.migrations import Migration
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.graph import MigrationGraph
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.migrations.state import ProjectState
from django.db.models import Model

State = frozenset[tuple[str, str]]


def applied() -> State:
    return frozenset(MigrationRecorder(connection).applied_migrations())


def latest() -> State:
    return frozenset(_graph().nodes)


def plan(state: State) -> list[tuple[Migration, bool]]:
    """Every migration of the state, in the order in which they apply."""
    graph = _graph()
    ordered = dict.fromkeys(key for leaf in graph.leaf_nodes() for key in graph.forwards_plan(leaf))
    return [(migration, False) for key in ordered if key in state and (migration := graph.nodes[key])]


def is_whole(state: State) -> bool:
    return all(parent.key in state for key in state for parent in _graph().node_map[key].parents)


@cache
def models(state: State) -> dict[str, type[Model]]:
    """By table. Historical models have fields but no methods, so no guard or seal of theirs can run."""
    project = ProjectState()
    for migration, _backwards in plan(state):
        migration.mutate_state(project, preserve=False)
    found = project.apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in found if model._meta.managed and not model._meta.proxy}


def migrate_to(state: State) -> None:
    """Apply the migrations of `state` that are missing, inside the caller's transaction."""

    def settle(action: str, *details: object) -> None:
        # PostgreSQL will not alter a table whose deferred checks an earlier migration left waiting.
        if action == "apply_success" and connection.vendor == "postgresql":
            connection.check_constraints()

    if steps := plan(state - applied()):
        MigrationExecutor(connection, settle).migrate(None, plan=steps)


def drop() -> None:
    """Remove the installation's tables, and leave any others in the database alone."""
    state = applied()
    tables = set(models(state & latest()))
    if newer := tuple(f"{app}_" for app, _name in state - latest()):
        # Going back to an earlier release: only their names tell which tables the later one added.
        tables.update(name for name in connection.introspection.table_names() if name.startswith(newer))
    cascade = " CASCADE" if connection.vendor == "postgresql" else ""
    with connection.cursor() as cursor:
        for table in quoted(sorted(tables)):
            cursor.execute(f"DROP TABLE IF EXISTS {table}{cascade}")
    if state:
        MigrationRecorder(connection).flush()


def quoted(names: Iterable[str]) -> list[str]:
    return [connection.ops.quote_name(name) for name in names]


@cache
def _graph() -> MigrationGraph:
    return MigrationLoader(None).graph
