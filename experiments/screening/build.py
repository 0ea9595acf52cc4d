"""Regenerate results.md and the figure of the screening study."""

from pathlib import Path

from writeup import markdown_sections, markdown_table

import foldbook

HERE = Path(__file__).parent


def shares_table(played: foldbook.Replay) -> str:
    summary = played.summary()
    table = summary[["measured"]]
    for name, heading in {"found": "expected improvement", "random": "random"}.items():
        shares = summary[[name, f"{name}_low", f"{name}_high"]].to_numpy()
        table[heading] = ["{:.1%} ({:.1%} to {:.1%})".format(*each) for each in shares]
    return markdown_table(table)


def main() -> None:
    docking = foldbook.replay(experiment="screening", top=100, seeds=10, minimize=True, acquisition="ei")
    docking.plot().save_png(HERE / "found.png", dpi=110)
    series = foldbook.replay(dataset="chembl_series", start=50, batch=10, top=20, seeds=20, acquisition="ei")
    soluble = foldbook.replay(dataset="aqsoldb", top=100, seeds=4, minimize=True, acquisition="ei")
    sections = {
        "Enamine10k: the best 100 of 10,446": shares_table(docking),
        f"AqSolDB: the least soluble 100 of {soluble.pool:,}": shares_table(soluble),
        "The ChEMBL series: the best 20 of 1,017": shares_table(series),
    }
    (HERE / "results.md").write_text(markdown_sections(sections), encoding="utf-8")


if __name__ == "__main__":
    main()
