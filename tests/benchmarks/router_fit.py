"""The router's cross-validated log loss and accuracy on its examples, at its own regularisation and either side."""

import numpy as np
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold

from tests.benchmarks.scratch import print_table, start_django


def cross_validate(fit, features, labels, strength):
    odds = np.zeros((len(labels), labels.max() + 1))
    for known, unseen in StratifiedKFold(5, shuffle=True, random_state=0).split(features, labels):
        odds[unseen] = fit(features[known], labels[known], strength).predict_proba(features[unseen])
    return log_loss(labels, odds), (odds.argmax(axis=1) == labels).mean()


def main():
    start_django()
    from django.conf import settings

    from agents.reasoners.planning import classifying, router
    from hrassist.ml import encoders

    data = router.features_of(router.training_set(), encoders.embedder(settings.ROUTER_MODEL))
    rows = []
    for strength in (classifying.INVERSE_REGULARISATION * by for by in (1 / 5, 1, 5)):
        loss, accuracy = cross_validate(classifying.fit_logistic, *data, strength)
        rows.append([f"{strength:g}", f"{loss:.3f}", f"{accuracy:.1%}"])
    print_table(["Inverse regularisation", "Log loss", "Accuracy"], rows)


if __name__ == "__main__":
    main()
