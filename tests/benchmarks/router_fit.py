"""The router's cross-validated log loss and accuracy on its examples, at its own regularisation and either side."""

import numpy as np
from sklearn.model_selection import StratifiedKFold

from tests.benchmarks.scratch import print_table, start_django


def cross_validate(fit, features, labels, strength):
    logits = np.zeros((len(labels), labels.max() + 1))
    for known, unseen in StratifiedKFold(5, shuffle=True, random_state=0).split(features, labels):
        weights = fit(features[known], labels[known], strength)
        logits[unseen] = features[unseen] @ weights[:-1] + weights[-1]
    loss = np.log(np.exp(logits).sum(axis=1)) - logits[np.arange(len(labels)), labels]
    return loss.mean(), (logits.argmax(axis=1) == labels).mean()


def main():
    start_django()
    from django.conf import settings

    from agents.reasoners.planning import router
    from hrassist import encoders

    data = router.features_of(router.training_set(), encoders.embedder(settings.ROUTER_MODEL))
    rows = []
    for strength in (router.INVERSE_REGULARISATION * by for by in (1 / 5, 1, 5)):
        loss, accuracy = cross_validate(router.fit, *data, strength)
        rows.append([f"{strength:g}", f"{loss:.3f}", f"{accuracy:.1%}"])
    print_table(["Inverse regularisation", "Log loss", "Accuracy"], rows)


if __name__ == "__main__":
    main()
