"""Lab sessions: the timing of clicks in the real window, and the speed of what surrounds it.

It needs Xvfb. Clicks come from another process through the X server, and both processes read one clock.
"""

import multiprocessing
import os
import random
import signal
import subprocess
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

from .timing import Figure, command, seconds

SIZE = (1024, 768)
TAPS = 200
DEADLINE = 1.005  # Not a whole number of frames.
FRAME = 1 / 60
SPAWN = multiprocessing.get_context("spawn")


@contextmanager
def virtual_display() -> Iterator[None]:
    reading, writing = os.pipe()
    line = ["Xvfb", "-displayfd", str(writing), "-screen", "0", "{}x{}x24".format(*SIZE), "-noreset"]
    before = os.environ.get("DISPLAY")
    with subprocess.Popen(line, pass_fds=[writing], stderr=subprocess.DEVNULL) as server:
        os.close(writing)
        try:
            with os.fdopen(reading) as pipe:
                os.environ["DISPLAY"] = f":{int(pipe.readline())}"
            yield
        finally:
            server.terminate()
            os.environ.pop("DISPLAY", None)
            os.environ.update({} if before is None else {"DISPLAY": before})


def hand(orders: Connection) -> None:
    """For each order (x, y, delay, hold): click, and send back when the button went down."""
    from Xlib import X, display
    from Xlib.ext.xtest import fake_input

    server = display.Display()
    while order := orders.recv():
        x, y, delay, hold = order
        fake_input(server, X.MotionNotify, x=round(x), y=round(y))
        server.sync()
        time.sleep(delay)
        fake_input(server, X.ButtonPress, 1)
        if not hold:
            fake_input(server, X.ButtonRelease, 1)
        pressed = time.perf_counter()
        server.flush()
        if hold:
            time.sleep(hold)
            fake_input(server, X.ButtonRelease, 1)
        server.sync()
        orders.send(pressed)


@contextmanager
def other_process() -> Iterator[Connection]:
    ours, theirs = SPAWN.Pipe()
    process = SPAWN.Process(target=hand, args=(theirs,), daemon=True)
    process.start()
    try:
        yield ours
    finally:
        process.kill()


def tapped_session(folder: Path) -> tuple[list[float], int, float]:
    """Experiment 2, answered with instant taps: errors of the recorded times, lost taps, megabytes gained."""
    import psutil

    from cuelab.experiment import Setup
    from cuelab.experiment.layout import Pace
    from cuelab.experiment.robot import Robot
    from cuelab.experiment.session import start_session
    from cuelab.experiment.window.display import Display, Monitor
    from cuelab.experiment.window.events import Mouse
    from cuelab.experiment.window.player import Player
    from cuelab.modelling import Model
    from cuelab.stimuli import load_study

    class Watched(Display):
        onset = 0.0

        def show(self, scene, **how):
            self.onset = super().show(scene, **how)
            return self.onset

    rng, true_times, memory, pending, lost = random.Random(0), [], [], [], []
    with (
        other_process() as clicks,
        Watched(Monitor()) as display,
        start_session(load_study("jekel2014-exp2"), folder, Setup("taps", "robot", seed=0)) as recorder,
    ):
        robot = Robot(recorder.record, Model.named("base_rate+wadd"))

        def tap(form):
            if pending:
                key, onset = pending.pop()
                pressed = clicks.recv()
                if key.endswith("choice"):
                    true_times.append(pressed - onset)
                    memory.append(psutil.Process().memory_info().rss)
            step = form.step_towards(robot(form.screen).value)
            if isinstance(step, Mouse):
                pending.append((form.screen.key, display.onset))
                delay = rng.uniform(0.03, 0.05) * form.screen.key.endswith("choice")
                clicks.send((step.x, step.y, delay, 0))
                # A tap that the window missed is counted, and made up for from inside.
                signal.signal(signal.SIGALRM, lambda *_: (lost.append(step), display.inject(step)))
                signal.alarm(5)
            else:
                display.inject(step)

        Player(recorder, display, Pace(0, 0), tap).play()
        signal.alarm(0)
    errors = [abs(row["rt"] - true) for row, true in zip(recorder.record.rows, true_times, strict=True)]
    return errors, len(lost), (max(memory) - memory[0]) / 1e6


def polled_clicks() -> tuple[list[float], int]:
    """PsychoPy's usual loop, which asks the mouse once a frame: errors of held clicks, and lost taps."""
    from psychopy import event, logging, visual

    logging.console.setLevel(logging.ERROR)
    window, rng = visual.Window(SIZE, fullscr=True, checkTiming=False), random.Random(0)
    mouse = event.Mouse(win=window)

    def error(clicks: Connection, hold: float) -> float | None:
        clicks.send((500, 400, rng.uniform(0, 2 * FRAME), hold))
        seen = None
        while not clicks.poll() or mouse.getPressed()[0]:
            time.sleep(FRAME - time.perf_counter() % FRAME)  # Xvfb has no vertical sync to wait for.
            window.flip()
            if mouse.getPressed()[0] and seen is None:
                seen = time.perf_counter()
        pressed = clicks.recv()
        return None if seen is None else seen - pressed

    with other_process() as clicks:
        held = [error(clicks, 0.05) for _ in range(100)]
        lost = sum(error(clicks, 0) is None for _ in range(TAPS))
    window.close()
    return [late for late in held if late is not None], lost


def clicks(folder: Path) -> Iterator[Figure]:
    with ProcessPoolExecutor(1, SPAWN, max_tasks_per_child=1) as fresh:
        errors, lost, growth = fresh.submit(tapped_session, folder).result()
        polled_errors, polled_lost = fresh.submit(polled_clicks).result()
    polling, polled = "polling PsychoPy's mouse each frame", 1000 * mean(polled_errors)
    yield Figure(
        "Mean error of 300 response times", 1000 * mean(errors), "ms", polled, polling, "< 1 ms, 5× smaller"
    )
    yield Figure("Largest error of these", 1000 * max(errors), "ms", 1000 * max(polled_errors), polling)
    yield Figure(
        "Instant taps lost in a 300-trial session", lost, "taps", polled_lost, f"{polling}, of {TAPS}", "0"
    )
    yield Figure("Memory gained over a 300-trial session", growth, "MB", goal="< 50 MB")


def missed_deadlines(folder: Path) -> tuple[list[float], list[float]]:
    """How late the table vanishes when nobody answers: here, and in a loop that reads the clock once a frame."""
    from cuelab.experiment import Setup
    from cuelab.experiment.layout import Pace
    from cuelab.experiment.session import start_session
    from cuelab.experiment.window.display import Display, Monitor
    from cuelab.experiment.window.player import Player
    from cuelab.stimuli import Study, load_study

    class Synchronised(Display):
        def _flip(self, wait=True):
            if wait:
                time.sleep(FRAME - time.perf_counter() % FRAME)  # Xvfb has no vertical sync to wait for.
            return super()._flip(wait)

    phases = [{"kind": "test", "repeats": 2}]
    changes = {"deadline": DEADLINE, "phases": phases, "assignment": "between"}
    study, markers = Study.model_validate(load_study("jekel2014-exp1").model_dump() | changes), []
    with Synchronised(Monitor()) as display, start_session(study, folder, Setup("late", "robot")) as recorder:

        def read_on(form):
            if not form.find("countdown"):
                display.inject(form.step_towards(form.screen.expected))

        Player(recorder, display, Pace(0, 0), read_on, markers.append).play()
        usual = []
        for _ in range(14):
            onset = display.blank()
            while time.perf_counter() - onset < DEADLINE:
                display.blank()
            usual.append(abs(display.blank() - onset - DEADLINE))
    times = [marker.time for marker in markers if marker.screen.endswith("/choice")]
    return [abs(end - onset - DEADLINE) for onset, end in zip(times[::2], times[1::2], strict=True)], usual


def deadlines(folder: Path) -> Iterator[Figure]:
    with ProcessPoolExecutor(1, SPAWN) as fresh:
        ours, usual = fresh.submit(missed_deadlines, folder / "deadlines").result()
    loop = "a loop that reads the clock each frame"
    name = f"Largest error of {len(ours)} deadlines, at a simulated 60 Hz"
    yield Figure(name, 1000 * max(ours), "ms", 1000 * max(usual), loop, "< 16.7 ms")


def robots(folder: Path) -> Iterator[Figure]:
    def robot(study: str, *options: str) -> float:
        return seconds(lambda: command("run", study, "--robot", "ignore+wadd", *options, folder=folder), 1)

    pilot = robot("jekel2014-exp1", "--pilot")
    yield Figure("cuelab run --robot --pilot, 8 trials", pilot)
    for study, trials in (("jekel2014-exp1", 108), ("jekel2014-exp2", 300)):
        yield Figure(f"cuelab run --robot, {trials} trials", robot(study), "s", pilot, "the pilot")


def layouts(folder: Path) -> Iterator[Figure]:
    from cuelab.experiment import Setup
    from cuelab.experiment.flow import Session
    from cuelab.experiment.layout import lay_out
    from cuelab.experiment.robot import Robot
    from cuelab.experiment.session import start_session
    from cuelab.modelling import Model
    from cuelab.stimuli import load_study

    for name in ("jekel2014-exp1", "information-board"):
        with start_session(load_study(name), folder / name, Setup("p", "simulated")) as recorder:
            session, robot, taken = Session(recorder), Robot(recorder.record, Model.named("ignore+ttb")), []
            while screen := session.screen:
                if screen.progress is not None:
                    start = time.process_time()
                    lay_out(screen, session.texts)
                    taken.append(time.process_time() - start)
                robot.act(session)
        yield Figure(f"Laying out a trial's screen of {name}", 1000 * mean(taken), "ms", goal="< 0.5 ms")


def pictures(folder: Path) -> Iterator[Figure]:
    from cuelab.experiment import check_texts
    from cuelab.experiment.window import screen_pictures
    from cuelab.stimuli import load_study

    study = load_study("jekel2014-exp1")
    yield Figure("check_texts", seconds(lambda: check_texts(study)))
    for size in ((1024, 768), (1920, 1080), (3840, 2160)):
        taken = seconds(lambda size=size: screen_pictures(study, folder / "pictures", size=size), 1)
        yield Figure("screen_pictures, Experiment 1 at {} × {}".format(*size), taken)


def saving(folder: Path) -> Iterator[Figure]:
    from cuelab.experiment import Setup
    from cuelab.experiment.session import start_session
    from cuelab.stimuli import load_study

    with start_session(load_study("jekel2014-exp1"), folder / "saving", Setup("p")) as recorder:

        def answer() -> None:
            recorder.answer("trial/1/choice", "A", 1.0)
            recorder.save()

        def bare() -> None:
            with (folder / "bare").open("ab", buffering=0) as file:
                file.write(b"x" * 70)
                os.fsync(file.fileno())

        ours, floor = (1000 * median(seconds(work, 1) for _ in range(200)) for work in (answer, bare))
    yield Figure("Saving one answer", ours, "ms", floor, "appending a line with fsync")


def run() -> Iterator[Figure]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        with virtual_display():
            yield from clicks(folder)
            yield from deadlines(folder)
            yield from robots(folder)
        for part in (layouts, pictures, saving):
            yield from part(folder)
