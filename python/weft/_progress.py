"""The progress bar of a run."""

import html
import shutil
import sys
import time
from typing import Any

from weft import _core

_QUIET_SECONDS = 1.0


def _clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}:{rest:02}" if minutes < 60 else f"{minutes // 60}:{minutes % 60:02}:{rest:02}"


def _is_in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


class ProgressBar:
    """It shows in a notebook or a terminal, once a run has lasted for a second, and goes when the run ends."""

    def __init__(self, runs: int, is_wanted: bool) -> None:
        self._runs = runs
        self._start = time.monotonic()
        self._is_in_notebook = _is_in_notebook()
        self._is_on = is_wanted and (self._is_in_notebook or (sys.stderr is not None and sys.stderr.isatty()))
        self._shown: Any = None

    def show(self, watch: _core.Watch) -> None:
        seconds = time.monotonic() - self._start
        if not self._is_on or seconds < _QUIET_SECONDS:
            return
        finished, stage, steps_done, steps, detail = watch.progress()
        share = (finished + (steps_done / steps if steps else 0)) / self._runs
        words = [f"run {min(finished + 1, self._runs)} of {self._runs}" * (self._runs > 1), stage]
        words += [f"step {steps_done}" + f" of {steps}" * bool(steps) if steps_done else "setting up", detail]
        words.append(f"{_clock(seconds * (1 - share) / share)} left" if share else f"{_clock(seconds)} so far")
        self._draw(share if share or steps else None, ", ".join(filter(None, words)))

    def _draw(self, share: float | None, text: str) -> None:
        if self._is_in_notebook:
            value = "" if share is None else f' value="{share:.3f}"'
            self._display({"text/html": f"<progress{value}></progress> {html.escape(text)}", "text/plain": text})
            return
        bar = "" if share is None else f"[{'#' * int(24 * share):<24}] {share:4.0%}  "
        print(f"\r{(bar + text)[: shutil.get_terminal_size().columns - 1]}\033[K", end="", file=sys.stderr, flush=True)
        self._shown = True

    def _display(self, forms: dict[str, str]) -> None:
        if self._shown is None:
            self._shown = sys.modules["IPython"].display.display(forms, raw=True, display_id=True)
        else:
            self._shown.update(forms, raw=True)

    def close(self) -> None:
        if self._shown is not None and self._is_in_notebook:
            self._display({"text/html": "", "text/plain": ""})
        elif self._shown is not None:
            print("\r\033[K", end="", file=sys.stderr, flush=True)
