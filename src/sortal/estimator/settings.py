"""The settings of the default classifier's stages. `python -m scripts.ablate` shows what each earns."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Settings:
    """The mappings are by view, and a view that one lacks has no part in that stage."""

    # The prior
    prior_shares: Mapping[str, float] = field(default_factory=lambda: {"sentences": 3, "cues": 2})
    prior_spread: float = 2.0  # the standard deviation of its logits
    faintest: float = 0.04  # a view whose nearnesses vary less than this is mostly noise, and is not blown up
    library: bool = True  # whether a name also recalls the examples of like categories in our library
    catch_all_share: float = 0.12  # where no view can tell how many texts fit no category

    # Spreading
    point_shares: Mapping[str, float] = field(default_factory=lambda: {"sentences": 4, "meanings": 1.5, "stems": 0.75})
    rounds: int = 6
    centre_weight: float = 4.0
    neighbour_weight: float = 1 / 3
    family_weight: float = 1.0  # in a tree, of a parent's centre against its child's
    size_weight: float = 1.0
    labels_to_judge: float = 100  # from this many on, held-out labels decide how much of it to keep
    temperature: float = 0.4  # of the guesses in each round

    # The fit
    feature_shares: Mapping[str, float] = field(
        default_factory=lambda: {"sentences": 5, "meanings": 1.5, "stems": 2, "concepts": 1, "pairs": 3}
    )
    penalty: float = 0.05  # with few labels. It halves at `many_labels` a category, and goes on falling
    many_labels: float = 50
    steps: int = 15
    bias: float = 0.03  # the square of a constant feature, through which labels teach the categories' sizes
    guess_weight: float = 0.3  # of a sure guess, against a label's 1
    parent_weight: float = 0.5  # in a tree, the share of what a category learns that its siblings learn too
    reweighing: float = 1 / 6  # how far a label can move the views' shares; 0 keeps them
    clause_penalty: float | None = 1.5  # None reads a text of several categories only as a whole
    longest_answer: int = 400  # in bytes. If most texts are longer, a stray clause misleads more often than it helps

    # Calibration
    set_factor: float = 0.6  # on the scores of several categories, which learning from guesses leaves too sharp
    set_worth: float = 15  # in labels: the weight of that factor
    estimate_worth: float = 30  # in labels: the weight of the accuracy that is estimated without any
