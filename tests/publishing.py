"""Publishes documents for a test, without the steps that find out which document a file is."""

from policies import services


def import_files(files, *, actor, terms=services.AT_ONCE):
    for file in files:
        services.check(file)
    changes = services.embed_changes([services.Change(file, terms) for file in files])
    return services.apply_changes(changes, actor=actor)
