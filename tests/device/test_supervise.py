import json
import sys

import psutil
import pytest

from lprbench.bench.session import WorkerError, until_the_end
from lprbench.device.control.supervise import Supervisor, choose_threads

SAY = "import json, os, sys, time\ndef say(**m): print(json.dumps(m), flush=True)\n"


def worker(code, folder, **job):
    (folder / "toy.py").write_text(SAY + code)
    lines = []
    job = {"module": "toy", "python": sys.executable, "threads": 3, "timeout_s": 60} | job
    Supervisor(str(folder), lines.append).run(job)
    return list(until_the_end(map(json.loads, lines)))


def test_messages_arrive_and_other_output_is_passed_over(tmp_path):
    code = "print('Welcome'); say(event=os.environ['OMP_NUM_THREADS']); say(event='done')"
    assert worker(code, tmp_path) == [{"event": "3"}]


def test_engines_are_built_by_a_worker_of_their_own(tmp_path):
    code = "say(event=str(json.load(sys.stdin).get('only_open'))); say(event='done')"
    assert worker(code, tmp_path, builds_engines=True) == [{"event": "True"}, {"event": "None"}]


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("os.kill(os.getpid(), 11)", "killed by SIGSEGV"),
        ("os.kill(os.getpid(), 9)", "lack of memory"),
        ("import no_such_runtime", "status 1: ModuleNotFoundError"),
        ("say(event='error', reason='bad graph')", "bad graph"),
        ("say(event='alive')", "status 0"),
    ],
)
def test_each_way_of_dying_gives_its_reason(tmp_path, code, reason):
    with pytest.raises(WorkerError, match=reason):
        worker(code, tmp_path)


def test_a_hung_worker_is_ended(tmp_path):
    before = psutil.Process().children()
    with pytest.raises(WorkerError, match="hung"):
        worker("time.sleep(600)", tmp_path, timeout_s=0.5)
    assert psutil.Process().children() == before


@pytest.mark.parametrize(
    ("asked", "platform", "cores", "physical", "threads"),
    [(None, 4, 2, 2, 2), (8, 4, 2, 2, 8), (None, None, 4, 2, 2), (None, None, 64, None, 4)],
)
def test_threads_fit_the_cores_that_are_on(asked, platform, cores, physical, threads):
    machine = {"cores": cores, "physical_cores": physical}
    job = choose_threads({"threads": asked, "platform_threads": platform}, machine)
    assert job["threads"] == threads
