"""What the prediction server takes and gives. Its OpenAPI document is made from these."""

from typing import Annotated, Literal, NotRequired

from pydantic import BaseModel, ConfigDict, Field
from typing_extensions import TypedDict  # pydantic refuses the standard one before Python 3.12

from sortal import limits

Category = str | bool | int | float


class PredictRequest(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    texts: list[str | None] = Field(
        max_length=limits.REQUEST_TEXTS, fail_fast=True, examples=[["The parcel never came"]]
    )
    explain: bool = Field(False, description="Add each term's weight to the answers.")


class Evidence(TypedDict):
    """One term's part in the likeliest category's score. `start` and `end` count Unicode code points."""

    start: int
    end: int
    word: str
    concept: str | None
    broader: str | None
    weight: float


class Prediction(TypedDict):
    category: Annotated[Category | None, Field(description="Null for a text that says nothing.")]
    confidence: float
    because: str
    review: Annotated[str, Field(description="Empty, or why a person should look.")]
    categories: NotRequired[Annotated[list[Category], Field(description="From a multi-label model only.")]]
    level_1: NotRequired[Annotated[str | None, Field(description="From a tree only, with one for each further level.")]]
    sentiment: NotRequired[Literal["positive", "negative", "neutral", "mixed"] | None]
    sentiments: NotRequired[Annotated[str | None, Field(examples=["Pay: negative; Team: positive"])]]
    text: NotRequired[Annotated[str, Field(description="What `evidence` points into, if not the text as sent.")]]
    evidence: NotRequired[Annotated[list[Evidence], Field(description="With `explain` only; strongest first.")]]


class PredictResponse(TypedDict):
    predictions: Annotated[list[Prediction], Field(description="One per text, in order.")]


class Health(TypedDict):
    status: Literal["ok"]


class Refusal(TypedDict):
    detail: str
