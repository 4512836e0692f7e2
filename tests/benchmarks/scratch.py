"""Django in this process, on data that is thrown away."""

import atexit
import os
import shutil
import tempfile

import django


def start_django(database_url=""):
    """Never the installation's own database or data folder, whatever the environment names."""
    folder = tempfile.mkdtemp(prefix="hrassist-benchmark-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    os.environ.update(
        HRASSIST_DATA_DIR=folder, DATABASE_URL=database_url, REDIS_URL="", DJANGO_SETTINGS_MODULE="hrassist.settings"
    )
    django.setup()


def print_table(header, rows):
    lines = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)) + " |")
