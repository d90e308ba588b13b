"""Print results as the docs hold them."""

from collections.abc import Iterable, Sequence


def print_markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Each row appears as soon as it is measured."""
    print("|", " | ".join(header), "|\n|" + "---|" * len(header))
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)
