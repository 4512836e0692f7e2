"""Trains and calibrates all that HR Assist learns, and writes the results into the package."""

import argparse
import logging
import os
import sys
import tempfile
from pathlib import Path

import django

from training import check, messages

STEPS = ("screen", "reader", "reranker", "weights")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--data", type=Path, default=messages.DATA, help="the labelled messages")
    parser.add_argument("--work", type=Path, default=Path("build/training"), help="where progress is kept")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=STEPS, default=STEPS, help="take only these steps")
    options = parser.parse_args()
    if problems := list(check.problems(options.data)):
        sys.exit("\n".join(problems))
    try:
        import torch
    except ImportError:
        sys.exit("Training needs torch: pip install -r training/requirements.txt")
    torch.set_num_threads(options.threads)
    options.work.mkdir(parents=True, exist_ok=True)

    # Never an installation's own folder or database.
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HRASSIST_DATA_DIR=scratch, DJANGO_SETTINGS_MODULE="hrassist.settings")
        for name in ("DATABASE_URL", "REDIS_URL", "HRASSIST_EMBEDDING_MODEL"):
            os.environ.pop(name, None)
        django.setup()
        logging.basicConfig(format="%(asctime)s %(message)s", force=True)
        logging.getLogger("training").setLevel(logging.INFO)
        from training import pipeline

        pipeline.run(options.data, options.work.resolve(), options.only)


if __name__ == "__main__":
    main()
