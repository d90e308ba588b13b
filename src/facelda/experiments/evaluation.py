"""Compare methods on the user's own faces."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from os import PathLike
from statistics import median_low
from typing import Any

from facelda.errors import ParameterError
from facelda.experiments.answers import Answers, answer
from facelda.experiments.dataset import Dataset
from facelda.experiments.jobs import Jobs
from facelda.experiments.results import Result, Results
from facelda.experiments.splits import Split, Splitter
from facelda.io.images.read import ImageLike
from facelda.parallel import Progress
from facelda.recognition.arguments import labelled_images
from facelda.recognition.settings import DEFAULT_METHOD, DEFAULT_RATE, Settings, checked_rate
from facelda.subspace.checks import check_choice
from facelda.subspace.methods import METHODS

DEFAULT_METHODS = (DEFAULT_METHOD, "optimized-lda", "weighted-2d-lda", "fisherfaces", "pca")
PROTOCOLS = ("random", "first", "leave-one-out")
USUAL_TRAINING = 5


class Evaluation(Results):
    """What `evaluate` returns."""

    def write_report(self, path: str | PathLike[str]) -> None:
        """Write a self-contained HTML page. It shows faces, so only its owner may read it."""
        from facelda.experiments.reports.evaluation import write_report  # loads Matplotlib

        write_report(self, path)


def evaluate(
    source: str | PathLike[str] | Iterable[ImageLike],
    names: Iterable[str] | None = None,
    *,
    methods: str | Iterable[str] = DEFAULT_METHODS,
    train_per_person: int | Iterable[int] | None = None,
    protocol: str = "random",
    repeats: int = 10,
    seed: int = 0,
    features: str | PathLike[str] = "auto",
    detector: str = "auto",
    false_accept_rate: float = DEFAULT_RATE,
    split_identical: bool = False,
    n_jobs: int = -1,
    progress: Progress | None = None,
) -> Evaluation:
    """Test each method on the same splits of a SOURCE, or of images and their names.

    Args:
        methods: names as for `Recognizer.train`, or "all".
        train_per_person: one or more numbers of photos to learn each person from. By default
            half of what the median person has, and at most 5.
        protocol: "random" draws `repeats` distinct splits from `seed`; "first" learns from each
            person's first photos; "leave-one-out" tests each photo against all the others.
        false_accept_rate: the share of strangers let in where the open-set rate is read.
        split_identical: let copies of one picture fall on both sides, which flatters every method.
        n_jobs: joblib's number of workers. `joblib.parallel_config` chooses where they run.
        progress: called with the work done and its total: first photos, then fits.
    """
    check_choice("protocol", protocol, PROTOCOLS)
    if protocol == "leave-one-out" and train_per_person is not None:
        raise ParameterError(
            "Leave-one-out learns from all other photos, so it takes no number to train per person."
        )
    chosen, rate = _method_names(methods), checked_rate(false_accept_rate)
    settings, jobs = Settings.chosen(chosen[0], features, detector), Jobs(n_jobs, progress)
    dataset = Dataset.read(labelled_images(source, names), settings, progress)
    splitter = Splitter(dataset.labels, None if split_identical else dataset.pictures)
    plans = _plans(splitter, protocol, train_per_person, repeats, seed)

    fits = [
        (k, has_strangers, split)
        for k, plan in plans.items()
        for has_strangers, splits in zip((False, True), plan, strict=True)
        for split in splits
    ]
    arrays = dataset.gallery, dataset.labels, dataset.has_face
    tasks = [(*arrays, split, chosen) for *_, split in fits]
    parts = defaultdict(list)
    for (k, has_strangers, _), found in zip(fits, jobs.run(answer, tasks), strict=True):
        for method, part in zip(chosen, found, strict=True):
            parts[k, has_strangers, method].append(part)
    answers = {key: Answers.joined(each) for key, each in parts.items()}

    splits = {k: plan[0] for k, plan in plans.items()}
    results = []
    for k in plans:
        closed_set = {method: answers[k, False, method] for method in chosen}
        results += [
            Result.of(
                dataset, method, k, splits[k], closed_set, answers.get((k, True, method)), rate
            )
            for method in chosen
        ]
    notices = list(_data_notices(dataset, split_identical))
    for result in results[:: len(chosen)]:
        notices += _size_notices(result, dataset, repeats if protocol == "random" else 1, rate)
    return Evaluation(protocol, int(seed), rate, results, notices, dataset, splits)


def _method_names(methods: str | Iterable[str]) -> list[str]:
    names = _listed("methods", methods)
    for name in names:
        check_choice("method", name, (*METHODS, "all"))
    everything = [DEFAULT_METHOD, *METHODS] if "all" in names else []
    return [name for name in dict.fromkeys(names + everything) if name != "all"]


def _listed(parameter: str, given: object) -> list[Any]:
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not values:
        raise ParameterError(f"{parameter} is empty; give at least one.")
    return values


def _plans(
    splitter: Splitter, protocol: str, sizes: int | Iterable[int] | None, repeats: int, seed: int
) -> dict[int | None, tuple[list[Split], list[Split]]]:
    """For each training size, the splits in which everyone is known, and those with strangers."""
    if protocol == "leave-one-out":
        # Strangers need no fit for each photo, which would double an already long run.
        open_set = splitter.with_strangers(splitter.leave_one_each_out(), seed)
        return {None: (splitter.leave_one_out(), open_set)}
    if sizes is None:
        usual = median_low([count for count in splitter.counts if count > 1] or [2])
        sizes = min(usual // 2, USUAL_TRAINING)
    plans: dict[int | None, tuple[list[Split], list[Split]]] = {}
    for k in _listed("train_per_person", sizes):
        splits = [splitter.first(k)] if protocol == "first" else splitter.random(k, repeats, seed)
        plans[int(k)] = splits, splitter.with_strangers(splits, seed)
    return plans


def _data_notices(dataset: Dataset, split_identical: bool) -> Iterator[str]:
    for each in dataset.skipped:
        yield each.notice
    total = len(dataset.samples)
    if faceless := [sample.origin for sample in dataset.samples if not sample.photo]:
        yield (
            f"The person's face was not found in {len(faceless)} of {total} photos, such as "
            f"{faceless[0]}. Each counts as an error whenever it is tested."
        )
    if copies := total - len(set(dataset.pictures)):
        effect = "may fall on both sides" if split_identical else "stay on one side"
        yield f"Copies of another photo: {copies} of {total}. They {effect} of a split."


def _size_notices(result: Result, dataset: Dataset, repeats: int, rate: float) -> Iterator[str]:
    k = result.train_per_person
    where = "With leave-one-out" if k is None else f"With {k} per person"
    if spare := len(dataset.people) - result.people:
        yield (
            f"{where}, {spare} of {len(dataset.people)} people have no photo left to test, "
            "and serve only as strangers."
        )
    if len(result.split_accuracies) < repeats:
        yield f"{where}, only {len(result.split_accuracies)} distinct splits exist."
    if result.open_set_rate is None:
        yield f"{where}, the open-set rate is not measured: it takes a third person as a stranger."
    elif result.stranger_photos * rate < 1:
        yield (
            f"{where}, {result.stranger_photos} photos of strangers are too few to measure a false "
            f"accept rate of {100 * rate:g}%, so the open-set rate is rough."
        )
