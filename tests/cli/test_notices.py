import pytest

from sortal.estimator.concept import ConceptClassifier
from sortal.progress import log

TABLE = "text,label\n" + "".join(f"{word} parcel,delivery\n{word} invoice,billing\n" for word in ("a", "late", "lost"))


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("classify in.csv --report r.html", 1),
        ("evaluate in.csv", 0),
        ("study latent in.csv --draws 1", 0),
        ("study representations in.csv", 0),
    ],
)
def test_advice_is_for_the_users_own_fit_and_a_warning_is_given_once(command, tmp_path, monkeypatch, arguments, advice):
    def fit(*arguments, real=ConceptClassifier._fit):
        log.info("Some advice.")
        log.warning("A warning.")
        return real(*arguments)

    monkeypatch.setattr(ConceptClassifier, "_fit", fit)
    for name, values in {"FEATURE_COUNTS": (50,), "ROUNDS": (1,)}.items():
        monkeypatch.setattr(f"sortal.theses.ifrim.study.{name}", values)
    (tmp_path / "in.csv").write_text(TABLE)
    outcome = command(*arguments.split())
    assert outcome.status == 0, outcome.err
    assert (outcome.err.count("Some advice."), outcome.err.count("A warning.")) == (advice, 1)
