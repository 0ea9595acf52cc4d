"""Regenerate results.md and the figure of the sentiment study."""

from pathlib import Path

import pandas as pd
from writeup import evaluate, markdown_sections, markdown_table, score_table

import foldbook
from foldbook.data.studies.catalogue import study_path

HERE = Path(__file__).parent
PRESET = "experiment=sentiment"
COUNTS = ("features=word_counts", "model=linear_plain")
MINILM = "features.encoders.embeddings.model=sentence-transformers/all-MiniLM-L6-v2"
METRICS = ["accuracy", "auc"]


def strongest_words(name: str, run: foldbook.Run) -> dict[str, str]:
    words = run.table("coefficients").sort_values("estimate")["term"]
    return {"Rows": name, "Most negative": ", ".join(words[:8]), "Most positive": ", ".join(words[::-1][:8])}


def main() -> None:
    pooled = foldbook.train(PRESET, track=False)
    data = foldbook.load_dataset(PRESET)
    pooled.plots()["Most positive and negative words"].save_png(HERE / "words.png", dpi=110)
    # As published: pandas takes a stray quote to open a cell, which then swallows the rows that follow.
    misread = pd.read_csv(study_path("sentiment/imdb_labelled.txt"), sep="\t", names=["sentence", "label"])
    imdb = {
        f"{len(misread)}, as pandas reads them": foldbook.train(*COUNTS, data=misread, target="label", track=False),
        "All 1,000": foldbook.train("experiment=sentiment_published", track=False),
    }
    runs = {
        PRESET: pooled.evaluation,
        "TF-IDF of words and characters": evaluate(PRESET, "features=tfidf"),
        "Word counts": evaluate(PRESET, *COUNTS),
        "LightGBM on the dense summary": evaluate(PRESET, "model=lightgbm"),
        "features=embeddings": evaluate(PRESET, "features=embeddings"),
        "features=embeddings, with all-MiniLM-L6-v2": evaluate(PRESET, "features=embeddings", MINILM),
    }
    sites = data.frame["site"]
    by_site = {}
    designs = {
        "the other two": evaluate(f"{PRESET}_sites"),
        "all three": pooled.evaluation,
        "the other two, with embeddings": evaluate(f"{PRESET}_sites", "features=embeddings"),
    }
    for trained_on, evaluation in designs.items():
        for site in sites.unique():
            by_site[f"{site}, trained on {trained_on}"] = evaluation.where(sites[evaluation.table["row"]] == site)
    sections = {
        "Three sites pooled, 5-fold CV": score_table(runs, METRICS),
        "By site": score_table(by_site, METRICS, heading="Scored on"),
        "Word counts on IMDb": markdown_table(pd.DataFrame([strongest_words(*each) for each in imdb.items()])),
    }
    (HERE / "results.md").write_text(markdown_sections(sections), encoding="utf-8")


if __name__ == "__main__":
    main()
