"""A folder of face crops, with a folder for each group, that grows from run to run."""

import os
import secrets
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from facelda.errors import ImageError, ParameterError, Skipped
from facelda.io.files import private_file, private_folder
from facelda.io.sharing import retry_if_locked
from facelda.io.sources.grouped import UNGROUPED, number_of
from facelda.io.sources.listing import is_same_file, stamp_of
from facelda.io.sources.litter import GROUP_STATE, is_litter
from facelda.parallel import Progress
from facelda.recognition.grouping import crops as files
from facelda.recognition.grouping.arrangement import arranged, settled_groups, successors
from facelda.recognition.grouping.crops import WAITING, Crop
from facelda.recognition.grouping.ledger import Entry, Ledger, Stamp
from facelda.recognition.grouping.reading import read_batches
from facelda.recognition.model import Model


@contextmanager
def opened(root: Path) -> Iterator["Collection"]:
    """Make or open a collection, for this run alone. Raises ParameterError if it cannot."""
    state = root / GROUP_STATE
    with ExitStack() as stack:
        try:
            is_foreign = root.is_dir() and not state.is_dir()
            if is_foreign and not all(is_litter(each.name) for each in root.iterdir()):
                raise ParameterError(
                    f"{root} holds other files. Give a new folder, or one that `group` made."
                )
            for folder in (root, state, root / WAITING):
                private_folder(folder)
            with suppress(PermissionError):  # some disks have no permissions to set
                root.chmod(0o700)
            stack.enter_context(FileLock(state / "lock", timeout=0, mode=0o600))
        except Timeout:
            raise ParameterError(f"Another run is using {root}. Wait for it to end.") from None
        except OSError as error:
            raise ParameterError(f"Cannot write in {root}: {error.strerror}.") from error
        try:
            yield Collection(root, stack.enter_context(closing(Ledger(state / "faces.sqlite"))))
        except sqlite3.Error as error:
            raise ParameterError(
                f"Cannot use the records in {state}: {error}. The folders of crops can still be "
                "trained on. If the disk is not full, group into a new folder."
            ) from error


@dataclass(frozen=True)
class Collection:
    """It knows photos by their real paths."""

    root: Path
    ledger: Ledger

    def unread(self, photos: Sequence[str], folders: Sequence[Path]) -> dict[str, Stamp]:
        """The new and changed ones. Photos that have gone from these folders are forgotten."""
        known, stamps = self.ledger.photos(), {path: stamp_of(Path(path)) for path in photos}
        absent = [path for path in known if path not in stamps]
        missing = {path for path in absent if not os.path.lexists(path)}
        former = {(Path(p).name, known[p]): p for p in sorted(absent, key=missing.__contains__)}
        moves = {
            former.pop(key): path
            for path, stamp in stamps.items()
            if path not in known
            and (old := former.get(key := (Path(path).name, stamp)))
            and (old in missing or is_same_file(Path(old).parent, Path(path).parent))
        }
        self.ledger.move(moves)
        # One that is missing from another folder, or an empty one, may be on an unplugged disk.
        filled = {folder for path in photos for folder in Path(path).parents}
        folders = [folder for folder in folders if folder in filled]
        self.ledger.forget(p for p in missing if any(map(Path(p).is_relative_to, folders)))
        known = self.ledger.photos()
        return {path: stamp for path, stamp in stamps.items() if known.get(path) != stamp}

    def read(
        self, photos: dict[str, Stamp], smallest: float | None, progress: Progress
    ) -> Iterator[Skipped]:
        """Record the photos' faces, a batch at a time, and yield the photos that are unreadable."""
        done = 0
        for batch in read_batches(photos, lambda f, row: (f.box, row, files.encoded(f)), smallest):
            stamps, faces = {}, []
            for image, found in batch:
                path = str(image)
                if isinstance(found, ImageError):
                    yield Skipped(path, found.reason)
                    continue
                stamps[path] = photos[path]
                for box, row, content in found:
                    faces.append(Entry(secrets.token_hex(6), path, box, row, WAITING, WAITING))
                    name = files.file_name(Path(path), faces[-1].id)
                    with private_file(self.root / WAITING / name) as file:
                        file.write(content)
            self.ledger.add(stamps, faces)
            progress(done := done + len(batch), len(photos))

    def arrange(self, model: Model | None, progress: Progress | None = None) -> list[Crop]:
        """Group the faces and move their crops. Returns those whose photos are current."""
        crops = self._without_stale(files.located(self.root, self.ledger.faces()))
        taken = {folder.name for folder in self.root.iterdir()}
        groups = arranged(crops, taken, model, progress)
        self._move({c: g or UNGROUPED for c, g in groups.items() if g != c.group or c.is_pending})
        for unrecorded in (self.root / WAITING).iterdir():
            retry_if_locked(unrecorded.unlink)
        for folder in self.root.iterdir():
            if number_of(folder.name) or folder.name == UNGROUPED:
                with suppress(OSError):  # it is not empty
                    folder.rmdir()
        return [crop for crop in crops if crop.face.photo]

    def _without_stale(self, crops: list[Crop]) -> list[Crop]:
        """A face outlives its photo in a newer version of it, or where the user has sorted it."""
        orphans = [crop for crop in crops if not crop.face.photo]
        found = successors(orphans, [c for c in crops if c.face.photo and c.folder == WAITING])
        for orphan, successor in found.items():
            old = orphan.face
            orphan.face = replace(successor.face, id=old.id, placed=old.placed, target=old.target)
        settled = settled_groups(crops)
        stale = {c for c in orphans if not (c in found or c.is_moved or c.group in settled)}
        dropped = stale | set(found.values())
        self._move(dict.fromkeys(stale, WAITING))  # which is emptied of what has no record
        self.ledger.save([crop.face for crop in found], [crop.face for crop in dropped])
        return [crop for crop in crops if crop not in dropped]

    def _move(self, moves: dict[Crop, str]) -> None:
        """Recorded before and after, so that no half-done move passes for one of the user's."""
        for crop, folder in moves.items():
            crop.face.placed, crop.face.target = str(crop.folder), folder
        self.ledger.save(crop.face for crop in moves)
        for folder in set(moves.values()):
            private_folder(self.root / folder)
        for crop, folder in moves.items():
            with suppress(FileNotFoundError):  # the user has just moved it
                retry_if_locked(
                    partial(os.replace, self.root / str(crop.path), self.root / folder / crop.name)
                )
            crop.folder = crop.face.placed = folder
        self.ledger.save(crop.face for crop in moves)
