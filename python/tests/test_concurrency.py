"""Progress, the interpreter lock, cancelling and Ctrl-C. Each search here would never end."""

import multiprocessing
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import tazo

# Ends a search that a test has failed to end.
PATIENCE = 120


def assert_idle():
    before = time.process_time()
    time.sleep(0.5)
    assert time.process_time() - before < 0.05


class Enough(Exception):
    pass


def test_progress_is_shown_on_the_calling_thread_and_raising_ends_the_search():
    shown = []

    def show(progress):
        shown.append((threading.get_ident(), progress))
        if progress.explored > shown[0][1].explored:
            raise Enough

    with pytest.raises(Enough):
        tazo.load("endless.xta").verify("E<> false", progress=show, time_limit=PATIENCE)
    assert {thread for thread, _ in shown} == {threading.get_ident()}
    assert shown[-1][1].stored > 0
    assert_idle()


def test_answers_come_one_by_one_and_closing_ends_the_search():
    started = time.monotonic()
    answers = tazo.load("endless.xta").verify_each(["E[] false", "E<> false"], time_limit=PATIENCE)
    assert next(answers).verdict == "not-satisfied"
    answers.close()
    assert time.monotonic() - started < PATIENCE
    assert_idle()


def test_other_threads_run_during_a_search():
    model, ticks = tazo.load("endless.xta"), 0
    with ThreadPoolExecutor() as pool:
        search = pool.submit(model.verify, "E<> false", time_limit=3, threads=1)
        while not search.done():
            time.sleep(0.001)
            ticks += 1
    assert search.result().stopped == "time-limit"
    # With the lock held, only the ten calls for progress in each second would let this thread run.
    assert ticks > 100


def test_threads_share_a_model():
    model = tazo.load("small.xta")
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(model.verify, ["E<> P.b", "E<> P.c"] * 8))
    assert [answer.verdict for answer in answers] == ["satisfied", "not-satisfied"] * 8


def verdict_with(n):
    return tazo.load("small.xta", set={"N": n}).verify("E<> n == 2").verdict


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_can_search():
    assert verdict_with(2) == "satisfied"
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(verdict_with, [1, 2]).get(PATIENCE) == ["not-satisfied", "satisfied"]


@pytest.mark.parametrize(
    "call",
    [
        "tazo.load('endless.xta').verify('E<> false', **options)",
        "tazo.batch(['small.xta', 'endless.xta'], 'E<> false', results='r.jsonl', **options)",
    ],
)
def test_ctrl_c_raises_keyboard_interrupt_and_leaves_the_package_usable(call):
    Path("script.py").write_text(f"""
import signal, tazo
signal.signal(signal.SIGINT, signal.default_int_handler)
def show(progress):
    if getattr(progress, "done", 1):
        print("running", flush=True)
options = dict(progress=show, time_limit={2 * PATIENCE})
try:
    {call}
except KeyboardInterrupt:
    print(tazo.load("small.xta").verify("E<> P.b").verdict)
""")
    with subprocess.Popen(
        [sys.executable, "script.py"], stdout=subprocess.PIPE, text=True
    ) as child:
        assert child.stdout.readline() == "running\n"
        time.sleep(0.05)
        child.send_signal(signal.SIGINT)
        assert child.communicate(timeout=PATIENCE)[0].endswith("satisfied\n")
    assert child.returncode == 0
    if "batch" in call:
        assert len(Path("r.jsonl").read_text().splitlines()) == 2
