"""The command as a process: Ctrl-C, a full disk, and streams that are closed."""

import os
import signal
import subprocess
import sys
import time

import psutil
import pytest

import corewalk
from corewalk.cli import main
from tests.support import SAMPLES

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and process groups")

COMMAND = [sys.executable, "-m", "corewalk"]
CHAIN = SAMPLES / "chain.txt"


def shell(line, **environment):
    """`corewalk` in the line is the command."""
    script = f'corewalk() {{ "{sys.executable}" -m corewalk "$@"; }}; {line}'
    done = subprocess.run(["bash", "-c", script], capture_output=True, env=os.environ | environment)
    assert b"Traceback" not in done.stderr
    assert b"Exception ignored" not in done.stderr
    return done


def started(*arguments):
    return subprocess.Popen(
        [*COMMAND, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        # A shell's background job, as these tests may be, ignores Ctrl-C and hands that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def workers_after(process, seconds_of_work):
    """All of its children, once two of them have each worked for so long after their imports."""
    starting = 0
    while True:
        assert process.poll() is None, process.stderr.read()
        children = psutil.Process(process.pid).children()
        workers = [child for child in children if "LokyProcess" in " ".join(child.cmdline())]
        if seconds_of_work and not workers:
            starting = psutil.Process(process.pid).cpu_times().user
        if sum(worker.cpu_times().user >= starting + seconds_of_work for worker in workers) == 2:
            return children
        time.sleep(0.02)


def all_have_ended(processes):
    alive = psutil.wait_procs(processes, timeout=2)[1]
    return all(each.status() == psutil.STATUS_ZOMBIE for each in alive)


@pytest.mark.slow
@pytest.mark.parametrize(("model", "seconds"), [("walk", 0), ("walk", 0.7), ("max-antecedent", 0.7)])
def test_ctrl_c_keeps_the_best_of_parallel_restarts(tmp_path, model, seconds):
    out = tmp_path / "model.json"
    process = started("train", SAMPLES, "--model", model, "--restarts", 4000, "--jobs", 2, "--out", out)
    children = workers_after(process, seconds)
    os.killpg(process.pid, signal.SIGINT)
    printed, complaints = process.communicate(timeout=60)
    assert (process.returncode, complaints) == (0, b"")
    assert b"of 4000 runs had finished" in printed
    saved = corewalk.load_model(out)
    assert saved.training["stop_reason"] == "stopped"
    assert any(saved.weights.values()) or not seconds
    assert all_have_ended(children)


@pytest.mark.slow
def test_ctrl_c_ends_an_evaluation_and_its_workers():
    process = started("evaluate", SAMPLES, "--folds", 3, "--restarts", 4000, "--jobs", 2)
    children = workers_after(process, 0.5)
    os.killpg(process.pid, signal.SIGINT)
    assert process.communicate(timeout=60) == (b"", b"")
    assert process.returncode == 130
    assert all_have_ended(children)


def test_ctrl_c_while_the_command_starts_is_quiet():
    script = (
        "import sys; from signal import raise_signal; from corewalk.cli import main;"
        "sys.addaudithook(lambda event, of: event == 'import' and of[0] == 'numpy' and raise_signal(2));"
        "main(['--help'])"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (130, b"", b"")


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_output_that_is_cut_short_is_an_error(tmp_path, unbuffered):
    done = shell(f"ulimit -f 1; corewalk convert {SAMPLES} > {tmp_path}/out", PYTHONUNBUFFERED=unbuffered)
    assert done.returncode == 2
    assert b"standard output: cannot be written" in done.stderr


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        (f"convert {CHAIN} >&-", 2, "standard output is closed"),
        ("convert - <&-", 2, "standard input is closed"),
        ("--help > /dev/full", 2, "No space left"),
        ("convert nowhere 2>&-", 2, ""),
        ("convert - <<< 'Ada left.' 2> /dev/full", 0, ""),
    ],
)
def test_closed_and_full_streams(line, status, words):
    done = shell(f"corewalk {line}")
    assert done.returncode == status
    assert words.encode() in done.stderr
    assert bool(done.stdout) == (status == 0)


def test_help_goes_through_a_windows_pipe():
    done = shell("corewalk train --help", PYTHONIOENCODING="cp1252")
    assert (done.returncode, b"--restarts" in done.stdout) == (0, True)


@pytest.mark.parametrize("command", ["train", "convert", "resolve", "entities", "errors"])
@pytest.mark.parametrize("out", ["/proc/model.json", "no/such/folder.json", "."])
def test_an_out_that_cannot_be_written_is_refused_before_any_reading(capsys, command, out):
    with pytest.raises(SystemExit):
        main([command, "not-there.txt", "--out", out])
    assert capsys.readouterr().err.startswith(f"{out}: cannot be written")
