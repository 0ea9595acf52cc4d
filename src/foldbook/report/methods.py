"""A paragraph for a paper, written from what ran."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from foldbook.core.findings import RowsLeftOut
from foldbook.core.given import Given
from foldbook.core.versions import library_versions
from foldbook.data.roles.units import unit_word
from foldbook.evaluation.result import Result
from foldbook.features.imputation import ImputingEncoder
from foldbook.features.log_scale import LogScale
from foldbook.features.molecules import MoleculeEncoder
from foldbook.features.text import TextEncoder
from foldbook.learners.blending.weights import WeightedMean
from foldbook.metrics.classification import POOLED
from foldbook.metrics.drift import next_stretch
from foldbook.predictors.least_loss import LeastLossRule
from foldbook.predictors.ordered import OrderedClassifier
from foldbook.predictors.predictor import Steps
from foldbook.report.numbers import number, with_interval
from foldbook.report.regression_methods import regression_name, regression_sentences, threshold_sentences

# By factory: its name, unless the task has its own, and its library.
_MODELS = {
    "dummy": ("a constant", ""),
    "linear": ("a penalised linear model", "scikit-learn"),
    "glm": ("a regression", ""),
    "ols": ("ordinary least squares", ""),
    "forest": ("a random forest", "scikit-learn"),
    "svm": ("a support vector machine", "scikit-learn"),
    "mlp": ("a multilayer perceptron", "scikit-learn"),
    "lightgbm": ("gradient-boosted trees", "lightgbm"),
    "catboost": ("gradient-boosted trees", "catboost"),
    "xgboost": ("gradient-boosted trees", "xgboost"),
    "tabicl": ("TabICL, a pretrained network for tables,", "tabicl"),
    "keras": ("a neural network", "keras"),
    "gp": ("a Gaussian process", ""),
    "boosted_gp": ("a Gaussian process corrected by gradient-boosted trees", "lightgbm"),
}
_KINDS = {"number": "numeric", "category": "categorical", "date": "date", "text": "free-text", "smiles": "molecular"}
_SPLITS = {
    "kfold": "{k}-fold cross-validation",
    "group": "{k}-fold cross-validation",
    "stratified": "stratified {k}-fold cross-validation",
    "stratified_group": "stratified {k}-fold cross-validation",
    "scaffold": "{k}-fold cross-validation by molecular scaffold",
    "forward": "{k}-fold forward validation",
    "holdout": "a holdout of {held:,} rows",
    "leave_one_out": "leave-one-out cross-validation in {k:,} folds",
    "given": "cross-validation on {k:,} predefined folds",
    "splitter": "cross-validation in {k:,} folds of {splitter}",
}


def methods(result: Result, *, search: str = "") -> str:
    """`search` tells how the model's settings were chosen, if by a search."""
    sentences = [
        *_data(result),
        *_model(result, searched=bool(search)),
        search,
        *_members(result),
        *threshold_sentences(result),
        *result.data.task.methods(result),
        *_validation(result),
        *_outcome(result),
    ]
    return " ".join(filter(None, sentences))


def _listed(items: Iterable[str]) -> str:
    *most, last = items
    return f"{', '.join(most)} and {last}" if most else last


def _settings(settings: Mapping[str, Any]) -> str:
    plain = (
        f"{key}={value}"
        for key, value in settings.items()
        if key != "_target_" and value not in (None, [], {}) and not isinstance(value, Mapping)
    )
    return f" ({joined})" if (joined := ", ".join(plain)) else ""


def _data(result: Result) -> Iterator[str]:
    data, scored = result.data, ~result.data.train_only
    outcome = data.task.describe(data.y[scored])
    group = data.roles.group
    subjects = f" from {data.frame[group][scored].nunique():,} {unit_word(data)}s ('{group}')" if group else ""
    kinds = Counter(_KINDS[data.roles.features[name]] for name in result.feature_columns)
    columns = _listed(f"{count:,} {kind}" for kind, count in kinds.items()) if kinds else "derived"
    yield (
        f"We predicted {outcome} from {columns} column{'' if kinds.total() == 1 else 's'}, in {scored.sum():,} "
        f"rows of {'simulated ' if data.simulated else ''}data{subjects}."
    )
    yield from filter(None, [getattr(data.reshape, "methods", None), gaps_sentence(result)])
    if data.train_only.any():
        yield f"A further {data.train_only.sum():,} rows served for training only."
    for finding in data.findings:
        if isinstance(lost := finding.facts, RowsLeftOut):
            rows = "1 row was" if len(lost.rows) == 1 else f"{len(lost.rows):,} rows were"
            yield f"{rows} left out because {lost.reason}."
    derived = result.design.derived
    if derived and result.feature_count > kinds.total():
        count = result.feature_count - kinds.total()
        yield f"{count:,} more features were derived ({_listed(derived)})."


def gaps_sentence(result: Result) -> str:
    gaps = result.data.frame[result.feature_columns].isna()
    if not (share := gaps.any(axis=1).mean()):
        return "No feature had a missing value."
    worst = gaps.mean()
    return (
        f"{_percent(share)} of the rows had at least one missing feature; '{worst.idxmax()}' was missing most often "
        f"({_percent(worst.max())})."
    )


def _percent(share: float) -> str:
    return f"{share:.0%}" if 0.01 <= share <= 0.99 or share == 1 else f"{share:.2%}"


def _in_words(step: object) -> str:
    """A step's own `wording`, or else the words of its class's name."""
    return getattr(step, "wording", None) or re.sub(r"(?<=[a-z])(?=[A-Z])", " ", type(step).__name__).lower()


def _factory(target: str) -> str:
    return target.rpartition(".")[2] if target.startswith("foldbook.") else ""


def _name(result: Result, target: str) -> str:
    """A model's, with its library."""
    factory, theirs = _factory(target), target.startswith("sklearn.")
    name, library = _MODELS.get(factory, (target.rpartition(".")[2], "scikit-learn") if theirs else (target, ""))
    library = library and f" in {library} {library_versions().get(library, '')}".rstrip()
    return result.data.task.model_names.get(factory, name) + library


def _model(result: Result, *, searched: bool) -> Iterator[str]:
    fitted, model = result.outcome.predictor.fitted, result.design.model
    # A search across models has no one model, and names them itself.
    target, settings = (model.target, {**model.parameters, "joint": model.joint or None}) if model else ("", {})
    if isinstance(fitted, WeightedMean) and (portfolio := settings.get("portfolio")):
        # A variation of a member has its name and a number.
        used = {re.sub(r" \d+$", "", name) for name in result.extra.get("blend", ())}
        targets = {name: entry["model"] for name, entry in portfolio.items() if name in used}
        named = [f"{_name(result, each)} ('{name}')" for name, each in targets.items()]
        yield f"The model was a blend of {_listed(named)}."
        members = [each for each in fitted.members if isinstance(each, Steps)]
        yield from _fitting(result, members, {}, penalised="linear" in map(_factory, targets.values()))
    if not isinstance(fitted, Steps):
        return
    if isinstance(given := settings.get("estimator"), Given):
        target, settings = repr(given.value), settings | {"estimator": None}
    estimator, factory = fitted.heads[0].estimator, _factory(target)
    if target:
        shown = "" if searched or factory == "glm" else _settings(settings)
        yield f"The model was {regression_name(estimator) or _name(result, target)}{shown}."
    yield from regression_sentences(estimator)
    yield getattr(estimator, "methods", "")
    penalised = factory == "linear" and isinstance(settings.get("penalty"), str | None) and not searched
    if fitted.encoding.inputs.raw:
        yield "All its steps were fitted on each fold's training rows."
    else:
        yield from _fitting(result, [fitted], settings, penalised=penalised)


def _members(result: Result) -> Iterator[str]:
    for name, run in result.members.items():
        outcome, tuning = replace(result.outcome, predictor=run.predictor), run.summary.get("tuning")
        own = replace(result, design=run.design, outcome=outcome, extra=run.summary)
        sentences = list(_model(own, searched=bool(tuning)))
        if tuning:
            sentences.append(f"Its settings were tuned in {tuning['trials']} trials{_settings(tuning['winner'])}.")
        if text := " ".join(filter(None, sentences)):
            yield f"The run '{name}' was made as follows. {text}"


def _fitting(result: Result, models: list[Steps], settings: Mapping[str, Any], *, penalised: bool) -> Iterator[str]:
    """What was done before and after the models' fits. A blend has several `models`, and each thing is said once."""
    steps: list[str] = []
    yield from dict.fromkeys(sentence for each in models for sentence in _preparation(result, each, settings, steps))
    if steps := [*dict.fromkeys(steps), *["the choice of the penalty"] * penalised]:
        yield (text := f"{_listed(steps)} used each fold's training rows only.")[0].upper() + text[1:]
    yield from dict.fromkeys(sentence for each in models for sentence in _predictions(result, each))


def _preparation(result: Result, fitted: Steps, settings: Mapping[str, Any], steps: list[str]) -> Iterator[str]:
    """The sentences on the features. Steps that need only a name are added to `steps`."""
    encoding, estimator = fitted.encoding, fitted.heads[0].estimator
    kinds = {result.data.roles.features.get(column, "number") for column in encoding.columns}
    settings_of = result.design.encoders
    for encoder, _ in encoding.steps:
        if isinstance(encoder, MoleculeEncoder):
            yield _molecules(encoder)
        elif isinstance(encoder, TextEncoder):
            yield _texts(encoder, summarised=not encoding.inputs.sparse or encoding.inputs.unscaled)
            steps.append("the weighting of terms" if encoder.weighting != "counts" else "the vocabulary")
        elif hasattr(encoder, "methods"):
            yield encoder.methods
        elif isinstance(encoder, ImputingEncoder):
            steps.append("single imputation by regression on the other columns")
        elif (kind := type(encoder).__name__) in settings_of:
            steps.append(f"{_in_words(encoder)}{_settings(settings_of[kind])}")
    if not encoding.inputs.missing and any(len(adapter.flagged) for _, adapter in encoding.steps):
        steps.append("median imputation with indicators of missingness")
    if not encoding.inputs.unscaled and "number" in kinds:
        steps.append("standardisation")
    if "category" in kinds:
        steps.append("coding of categories" if encoding.inputs.categories else "one-hot coding")
    if encoding.selected is not None:
        steps.append(f"selection of {len(encoding.selected):,} features")
    if fitted.scale is not None:
        steps.append(_in_words(fitted.scale))
    if "validation" in getattr(estimator, "learning_curve_", {}) and settings.get("patience", True):
        steps.append("early stopping")


def _predictions(result: Result, fitted: Steps) -> Iterator[str]:
    estimator = fitted.heads[0].estimator
    if isinstance(estimator, OrderedClassifier):
        yield (
            "It learned each class's place in the order, and a proportional-odds model of its predictions in inner "
            "folds gave the probabilities."
        )
    if isinstance(fitted.scale, LogScale):
        mean = ", corrected in inner folds to estimate the mean" * (fitted.scale.lines is not None)
        yield f"Predictions were taken back from the logarithm to the target's units{mean}."
    if any(isinstance(each, LeastLossRule) for head in fitted.heads for each in head.decisions):
        yield f"Predictions were chosen to minimise the expected {result.metrics[result.primary].label}."
    if changes := _settings(
        {
            key: str(value)
            for key, value in vars(result.design.postprocess).items()
            if value and key in ("round", "clip", "constant")
        }
    ):
        yield f"Predictions were post-processed{changes}."


def _molecules(encoder: MoleculeEncoder) -> str:
    parts = {
        f"Morgan fingerprints ({encoder.morgan}, radius {encoder.radius})": encoder.morgan,
        "atom-pair counts": encoder.pairs,
        "descriptors on a signed log scale": encoder.descriptors,
        "nine bulk properties": encoder.descriptors,
        "stereochemistry"
        + " (if stereoisomers were among the training rows)" * (encoder.stereo == "auto"): encoder.stereo,
    }
    folded = f", with each fingerprint folded to {encoder.size:,} columns" if encoder.size else ""
    tool = f"RDKit {library_versions().get('rdkit', '')}".strip()
    return f"Molecules were described in {tool} by {_listed(part for part, used in parts.items() if used)}{folded}."


def _texts(encoder: TextEncoder, *, summarised: bool) -> str:
    terms = {"words": True, "word pairs": encoder.pairs, "runs of 3 to 5 characters": encoder.pieces}
    weights = {"counts": "counts", "tfidf": "TF-IDF weights", "relevance": "target-weighted TF-IDF"}[encoder.weighting]
    return (
        f"Texts were described by {weights} of {_listed(term for term, used in terms.items() if used)}"
        + ", with negated words kept apart" * encoder.negation
        + f", and reduced to a linear score, the length and up to {encoder.topics} latent topics" * summarised
        + "."
    )


def _validation(result: Result) -> Iterator[str]:
    data, folds = result.data, result.folds
    scheme = folds.scheme
    how = _SPLITS[scheme.kind].format(
        k=len(folds) // scheme.repeats, held=len(folds.folds[0].test), splitter=scheme.splitter
    )
    if data.roles.site:
        how = f"internal-external cross-validation, leaving out each of {len(folds):,} sites ('{data.roles.site}')"
    how += f", repeated {scheme.repeats} times" if scheme.repeats > 1 else ""
    shared = len(pd.unique(data.units)) < len(data)
    if data.forward:
        how += f", always training on earlier values of '{data.roles.time}'"
    elif any(finding.code == "units_split" for finding in data.findings):
        how += ", with related rows on both sides of a split"
    elif shared and scheme.kind != "scaffold":
        copies = "the rows of a structure" if data.roles.of_kind("smiles") else "duplicate rows"
        how += f", keeping {f'the rows of a {unit_word(data)}' if folds.group else copies} together"
    yield f"Performance was estimated by {how} (seed {result.design.seed})."
    unit = unit_word(data) if folds.group else "stretch of time" if data.forward else "related rows" if shared else ""
    if data.roles.weight:
        yield f"Fits, metrics and intervals used the sampling weights in '{data.roles.weight}'."
    yield from _intervals(result, unit)
    if result.sites and result.sites.pooled:
        yield (
            "The sites' discrimination and calibration were pooled by random-effects meta-analysis (restricted maximum "
            "likelihood, with Hartung-Knapp intervals)."
        )


def _intervals(result: Result, unit: str) -> Iterator[str]:
    metric, rows = result.metrics[result.primary], result.evaluation.repeats[0]
    yield (
        f"95% intervals come from the infinitesimal jackknife{f', clustered by {unit}' if unit else ''}, widened "
        "for variation from training."
    )
    if result.scores[metric.name].low is None:
        return
    if metric.range == "share":
        yield f"For {metric.label}, Wilson's score interval was used."
    elif metric.error_power == 2:
        yield f"For {metric.label}, a modification of Hall's transformation allowed for skewed errors."
    if metric.error_power and unit:
        yield "The upper confidence limit is at least the modified large-sample limit for a sum of variance components."
    if next_stretch(metric, rows, metric.compute(rows).influence):
        yield "As errors drifted over time, the interval was widened to a prediction interval for one more fold."


def _outcome(result: Result) -> Iterator[str]:
    metric, score = result.metrics[result.primary], result.scores[result.primary]
    ranks = metric.name in ("auc", "average_precision", "c_index") and len(result.folds) > 1 and score.value is not None
    folds = "the folds that held both classes" if score.note else "folds"
    how = "" if not ranks else ", pooled over folds," if score.note == POOLED else f", averaged over {folds},"
    baseline, kind = result.baseline_values[metric.name], f"the baseline, {result.baseline.description}"
    against = "" if baseline is None else f", against {number(baseline)} for {kind}"
    yield f"{metric.label}{how} was {with_interval(score)}{against}."
    versions = library_versions()
    yield f"The analysis used foldbook {versions.get('foldbook', '')} on Python {versions['python']}."
