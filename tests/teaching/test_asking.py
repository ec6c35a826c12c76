from collections import Counter

import pytest

import sortal
from sortal import Category, Codebook, ConceptClassifier
from sortal.errors import InputError

# Made-up words, so that only the teacher knows where they belong.
WORDS = {"animals": ["zorb", "quill"], "vehicles": ["fremp", "wunk"], "food": ["glim", "tasp"]}
PLACES = ["here", "there", "today", "again", "outside", "nearby", "early", "late", "twice", "alone"]
TRUTH = {f"a {word} {place}": name for name, words in WORDS.items() for word in words for place in PLACES}
TEXTS = list(TRUTH)


class Oracle:
    def __init__(self, answer=TRUTH.get):
        self.answer, self.asked, self.sample = answer, [], None

    def describe(self, codebook, sample):
        self.sample = list(sample)
        return Codebook(Category(path, "blick" if path == "food" else "snarf", ["a thing"]) for path in codebook.paths)

    def label(self, texts, codebook):
        self.asked += texts
        return list(map(self.answer, texts))


def classifier(teacher, budget, categories=tuple(WORDS), **options):
    return ConceptClassifier(categories, teacher=teacher, budget=budget, encoder=None, thesaurus=None, **options)


def test_the_model_learns_from_a_budget_and_is_saved_without_its_teacher(tmp_path):
    teacher = Oracle()
    model = classifier(teacher, 24)
    answers = model.fit_explain(TEXTS * 2)
    assert len(teacher.asked) == len({*teacher.asked, *teacher.sample}) == 24
    assert [answer.answered_by == "teacher" for answer in answers] == [text in teacher.asked for text in TEXTS * 2]
    assert [answer.category for answer in answers] == list(TRUTH.values()) * 2
    model.save(tmp_path / "model.sortal")
    loaded = sortal.load(tmp_path / "model.sortal")
    assert loaded.teacher is None
    assert loaded.predict(["one zorb", "one wunk", "one tasp"]).tolist() == list(WORDS)

    again = Oracle()
    classifier(again, 24).fit(TEXTS[::-1])
    assert again.asked == teacher.asked


def test_with_no_budget_the_teacher_sees_no_text_and_replaces_no_description():
    teacher = Oracle()
    model = classifier(teacher, 0, {"animals": "", "food": ""}).fit(TEXTS)
    assert (teacher.asked, teacher.sample) == ([], [])
    assert model.predict(["blick", "snarf"]).tolist() == ["food", "animals"]
    own = Codebook([Category("animals", "blick"), Category("food", "snarf")])
    assert classifier(teacher, 0, own).fit(TEXTS).predict(["blick", "snarf"]).tolist() == ["animals", "food"]


def test_a_full_codebook_is_not_described():
    teacher = Oracle()
    classifier(teacher, 5, Codebook(Category(name, name, [name]) for name in WORDS)).ask_teacher(TEXTS)
    assert teacher.sample is None


def test_a_person_wins_by_label_or_rule_and_the_teacher_answers_all_the_rest():
    teacher, texts = Oracle(), [*TEXTS, TEXTS[0], "", "n/a"]
    book = Codebook(["animals", "vehicles", Category("food", always=["wunk late"])])
    answers = classifier(teacher, 100, book).fit_answer(texts, ["food"] + [None] * 62)
    assert sorted(teacher.asked) == sorted(TEXTS[1:])
    ruled = TEXTS.index("a wunk late")
    assert answers.category[[0, ruled, -2, -1]].tolist() == [1, 1, -1, -1]
    assert answers.answered_by.tolist() == [1] + [0 if row == ruled else 2 for row in range(1, 60)] + [0] * 3


def test_an_odd_answer_is_kept_but_doubted_and_an_unusable_one_is_left_to_the_model(caplog):
    odd = {TEXTS[0]: "FOOD ", TEXTS[1]: "weather", TEXTS[2]: None, TEXTS[3]: ["food", "animals"]}
    model = classifier(Oracle((TRUTH | odd).get), 60)
    first, *unusable, usual = model.fit_explain(TEXTS)[:5]
    assert (first.category, first.review) == ("food", "the teacher may be wrong: it reads like animals")
    assert first.confidence < 0.8 < usual.confidence
    assert {(answer.category, answer.answered_by) for answer in unusable} == {("animals", "model")}
    assert "no usable answer for 3 of 60" in caplog.text
    assert model.fit_answer(TEXTS, min_confidence=0.8).category[[0, 4]].tolist() == [-1, 0]


def test_too_few_answers_are_not_shifted_onto_other_texts():
    teacher = Oracle()
    teacher.label = lambda texts, codebook: ["food"] * (len(texts) - 1)
    assert classifier(teacher, 60).ask_teacher(TEXTS).choices == {}


def test_a_tree_with_several_codes():
    paths = {"animals": ["Alive > animals"], "food": ["Alive > food", "vehicles"], "vehicles": []}
    teacher = Oracle(lambda text: [path.split(" > ")[-1] for path in paths[TRUTH[text]]])
    model = classifier(teacher, 30, ["Alive > animals", "Alive > food", "vehicles"], multi_label=True)
    answers = dict(zip(TEXTS, model.fit_explain(TEXTS), strict=True))
    assert len(teacher.asked) == 30
    assert [answers[text].categories for text in teacher.asked] == [paths[TRUTH[text]] for text in teacher.asked]


def test_the_teachers_sentiments_are_kept():
    said = {"lovely food": ["food: negative", "animals: positive"], "awful food": ["food"]}
    answers = classifier(Oracle(said.get), 2, multi_label=True, sentiment=True).fit_explain(list(said))
    assert [(answer.sentiment, answer.sentiments) for answer in answers] == [
        ("mixed", {"animals": "positive", "food": "negative"}),
        ("negative", {"food": "negative"}),
    ]


def test_a_teacher_that_reads_the_names_otherwise_than_the_person_is_noticed(caplog):
    labels = [name if row % 2 else None for row, name in enumerate(TRUTH.values())]
    classifier(Oracle(), 30).ask_teacher(TEXTS, labels)
    assert "agrees" not in caplog.text
    classifier(Oracle(lambda text: "food" if TRUTH[text] != "food" else "animals"), 30).ask_teacher(TEXTS, labels)
    assert "agrees with what your labels suggest on only 0 of 30" in caplog.text


def test_kept_answers_serve_a_refit_in_which_a_person_corrects_one():
    teacher = Oracle()
    model = classifier(teacher, 10)
    model.set_params(teacher=model.ask_teacher(TEXTS))
    answers = model.fit_explain(TEXTS, ["food" if text == teacher.asked[0] else None for text in TEXTS])
    assert len(teacher.asked) == 10
    assert Counter(answer.answered_by for answer in answers) == {"label": 1, "teacher": 9, "model": 50}


@pytest.mark.parametrize(("teacher", "budget"), [(Oracle(), -1), (Oracle(), 0.5), ("http://localhost/v1", 3)])
def test_a_bad_teacher_or_budget_is_refused(teacher, budget):
    with pytest.raises(InputError, match=r"The (budget|teacher) is"):
        classifier(teacher, budget).fit(TEXTS)
