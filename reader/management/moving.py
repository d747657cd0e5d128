"""What the commands that import share: showing progress, and the report."""

from reader.management.base import UserCommand, printable
from reader.subscriptions.following import Imported


class ImportCommand(UserCommand):
    _shown: tuple[str, int] = "", 0

    def progress(self, step: str, done: int, total: int) -> None:
        """A bar on a terminal. Elsewhere, a line for each tenth of a step that is long enough to need it."""
        tenth = step, 10 * done // max(total, 1)
        if self.stderr.isatty():
            bar = f"\r\033[K{step} [{'#' * (30 * done // max(total, 1)):30}] {done:,}/{total:,}"
            self.stderr.write(bar, style_func=str, ending="")
        elif tenth != self._shown and (done < total or self._shown[0] == step):
            self.note(f"{step}: {done:,} of {total:,}")
        else:
            return
        self._shown = tenth

    def report(self, summary: str, feeds: Imported | None) -> None:
        if self._shown[0] and self.stderr.isatty():
            self.stderr.write("")
        if feeds:
            for line in feeds.refused:
                self.note(f"Refused {line}")
            for line in feeds.lost:
                self.note(f"Not brought for {line}")
            self.stdout.write(
                f"{'Feeds: added' if summary else 'Added'} {len(feeds.added)}, "
                f"skipped {len(feeds.skipped)} already followed, refused {len(feeds.refused)}."
            )
        if summary:
            self.stdout.write(printable(summary))
