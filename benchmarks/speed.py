"""facelda's speed beside its peers, measured in one run. Run it on an idle machine.

python -m benchmarks.speed [scale] [recognizer] [large] [estimators] [video]
"""

import compileall
import sys
from collections.abc import Iterable
from pathlib import Path

import facelda
from benchmarks import speed_estimators, speed_recognizer, speed_scale, speed_video
from benchmarks.tables import print_markdown
from benchmarks.timing import Row


def print_ratios(rows: Iterable[Row]) -> None:
    def cells(row: Row) -> list[str]:
        ratio = (
            f"{row.speedup:.1f}× as fast" if row.speedup >= 1 else f"{1 / row.speedup:.1f}× as long"
        )
        memory = f"{row.peak_mb:,.0f}" if row.peak_mb else ""
        return [
            row.work,
            f"{1000 * row.seconds:,.0f}",
            row.peer,
            f"{1000 * row.peer_seconds:,.0f}",
            ratio,
            memory,
        ]

    print_markdown(["Work", "ms", "Against", "ms", "facelda is", "Peak MB"], map(cells, rows))


PARTS = {
    "scale": lambda: print_markdown(speed_scale.HEADER, speed_scale.rows()),  # first, for its peak
    "recognizer": lambda: print_ratios(speed_recognizer.rows()),
    "large": lambda: print_ratios(speed_recognizer.large_model_rows()),
    "estimators": lambda: print_ratios(speed_estimators.rows()),
    "video": lambda: print_markdown(speed_video.HEADER, speed_video.rows()),
}

if __name__ == "__main__":
    compileall.compile_dir(Path(facelda.__file__).parent, quiet=1)  # as installing does
    for part in sys.argv[1:] or PARTS:
        print(f"\n{part}\n")
        PARTS[part]()
