import sys

import psutil
import pytest

from lprbench.bench.launch import WorkerError, worker_messages

SAY = "import json, os, sys, time\ndef say(**m): print(json.dumps(m), flush=True)\n"


def worker(code, folder, timeout_s=60):
    return worker_messages([sys.executable, "-c", SAY + code], folder, 3, timeout_s)


def test_messages_arrive_and_other_output_is_passed_over(tmp_path):
    code = "print('Welcome'); say(event=os.environ['OMP_NUM_THREADS']); say(event='done')"
    assert list(worker(code, tmp_path)) == [{"event": "3"}]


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
        list(worker(code, tmp_path))


def test_a_hung_worker_is_ended(tmp_path):
    before = psutil.Process().children()
    with pytest.raises(WorkerError, match="hung"):
        list(worker("time.sleep(600)", tmp_path, timeout_s=0.5))
    assert psutil.Process().children() == before
