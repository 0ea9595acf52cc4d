"""The manual's examples. Blocks fenced `bash` and `python` run; in those fenced `sh`, the settings must compose."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from foldbook.cli.dispatch import run_command
from foldbook.config.composing import compose_job
from foldbook.config.hydra_session import Sources
from foldbook.config.sweeps import read_command

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EVERY_PAGE = [*PAGES, *sorted(ROOT.glob("experiments/**/README.md"))]


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    return [(language, text) for language, text in found if language in languages]


def commands(text):
    lines = text.replace("\\\n", " ").splitlines()
    spelt_alike = (line.removeprefix("uv run ").replace("python train.py", "foldbook train") for line in lines)
    return [words for line in spelt_alike if (words := shlex.split(line, comments=True))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def simulated_patients(seed):
    rng = np.random.default_rng(seed)
    patient = np.arange(240) // 3
    age, dose = rng.integers(40, 80, 80)[patient], rng.gamma(4, size=240).round(1)
    score = (0.1 * age - dose + rng.normal(size=240)).round(2)
    sex = rng.choice(["F", "M"], 80)[patient]
    outcome = np.where(score + rng.normal(size=240) > 2.5, "yes", "no")
    return pd.DataFrame({"patient": patient, "age": age, "sex": sex, "dose": dose, "outcome": outcome, "score": score})


def latest_run():
    return str(
        max(Path().glob("**/metrics.json"), key=lambda path: (path.parts[0] != "mlruns", path.stat().st_mtime)).parent
    )


def name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "bash", "python")], ids=name)
def test_the_examples_run(page, workdir):
    simulated_patients(0).to_csv("my.csv", index=False)
    simulated_patients(1).to_csv("new.csv", index=False)
    namespace = {}
    for language, text in blocks(page, "bash", "python"):
        if language == "python":
            exec(re.sub(r"\bRUN\b", lambda _: latest_run(), text), namespace)
            continue
        for program, *arguments in commands(text):
            assert program == "foldbook"
            run_command([re.sub(r"\bRUN\b", lambda _: latest_run(), argument) for argument in arguments])


@pytest.mark.slow
@pytest.mark.parametrize("page", EVERY_PAGE, ids=name)
def test_settings_compose_and_links_lead_somewhere(page):
    for _, text in blocks(page, "sh", "bash"):
        for words in commands(text):
            settings = [word for word in words if "=" in word and not word.startswith("-")]
            # A reader's own config files are not here.
            if words[:2] == ["foldbook", "train"] and not any(
                re.match(r"(dataset|model|experiment|features)=my", s) for s in settings
            ):
                assert compose_job(read_command(settings, Sources(), multirun="-m" in words)).config["model"]
    for file, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
