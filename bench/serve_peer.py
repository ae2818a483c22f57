"""fastText behind FastAPI, for serve.py. Like Mien, it answers with the text, its label and every score."""

import os
import re

import fasttext
from fastapi import FastAPI
from pydantic import BaseModel

LABEL = "__label__"
WORD_OR_MARK = re.compile(r"[\w']+|\S")


class Question(BaseModel):
    text: str


class Answer(BaseModel):
    text: str
    label: str
    scores: dict[str, float]


def line_of(text: str) -> str:
    return " ".join(WORD_OR_MARK.findall(text.lower())) + "\n"


def make_app() -> FastAPI:
    model = fasttext.load_model(os.environ["FASTTEXT_MODEL"]).f  # its predict() fails with NumPy 2

    # Asynchronous, since FastAPI would hand a plain function to a thread, which takes longer than fastText.
    async def classify(question: Question) -> Answer:
        ranking = model.predict(line_of(question.text), -1, 0.0, "strict")
        scores = {name.removeprefix(LABEL): score for score, name in ranking}
        return Answer(text=question.text, label=next(iter(scores)), scores=scores)

    app = FastAPI()
    app.add_api_route("/v1/classify", classify, methods=["POST"])
    return app
