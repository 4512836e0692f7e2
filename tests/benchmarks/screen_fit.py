"""The screen's cross-validated misses and false alarms on its examples, at its own threshold and either side."""

import numpy as np
from sklearn.model_selection import StratifiedKFold

from tests.benchmarks.scratch import print_table, start_django


def cross_validate(fit_svm, known):
    features = known.features()
    kernel, scores = features.kernel(features), np.zeros(len(known.labels))
    for seen, unseen in StratifiedKFold(10, shuffle=True, random_state=0).split(scores, known.labels):
        fitted = fit_svm(kernel[np.ix_(seen, seen)], known.is_sensitive[seen])
        scores[unseen] = fitted.decision_function(kernel[np.ix_(unseen, seen)])
    return scores


def main():
    start_django()
    from agents.oversight.sensitive import classifier
    from agents.reasoners.planning import router

    rows = []
    for name, language in (("English and Filipino", "en"), ("Other languages", "es")):
        embedder = router.embedder_for(language)
        known = classifier.Examples.load(embedder)
        own, requests = np.split(cross_validate(classifier.fit_svm, known), [len(known.languages)])
        is_served = np.array([router.embedder_for(each) is embedder for each in known.languages])
        is_sensitive = known.is_sensitive[: len(own)]
        for threshold in classifier.THRESHOLD + np.array([-0.2, -0.1, 0, 0.1, 0.2]):
            groups = own[is_served & is_sensitive], own[is_served & ~is_sensitive], requests
            rows.append([name, f"{threshold:.2f}", *(f"{(group > threshold).mean():.1%}" for group in groups)])
    print_table(["Messages", "Threshold", "Disclosures caught", "Look-alikes stopped", "Requests stopped"], rows)


if __name__ == "__main__":
    main()
