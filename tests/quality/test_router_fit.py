import numpy as np
import pytest
from sklearn.model_selection import StratifiedKFold

from agents.reasoners.builtin import router
from hrassist import encoders


def cross_validate(features, labels, strength):
    logits = np.zeros((len(labels), labels.max() + 1))
    for known, unseen in StratifiedKFold(5, shuffle=True, random_state=0).split(features, labels):
        weights = router.fit(features[known], labels[known], strength)
        logits[unseen] = features[unseen] @ weights[:-1] + weights[-1]
    loss = np.log(np.exp(logits).sum(axis=1)) - logits[np.arange(len(labels)), labels]
    return loss.mean(), (logits.argmax(axis=1) == labels).mean()


def test_the_regularisation_has_the_lowest_cross_validated_log_loss(settings):
    try:
        embedder = encoders.embedder(settings.ROUTER_MODEL)
    except encoders.ModelUnavailable as error:
        pytest.skip(str(error))
    data = router.features_of(router.training_set(), embedder)
    (loss, accuracy), *others = (cross_validate(*data, router.INVERSE_REGULARISATION * by) for by in (1, 1 / 5, 5))
    print(f"Log loss {loss:.3f}, accuracy {accuracy:.1%}; weaker and stronger: {others}")
    assert loss < min(other for other, _ in others)
    assert accuracy > 0.75
