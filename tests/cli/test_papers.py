"""Both papers' suites from the folders to the tables, with tiny networks and invented plates."""

from lprbench.bench.plan import make_plan
from lprbench.bench.suite import load_suite
from lprbench.cli.paper import paper
from tests.paper_sets import (
    write_ai_hub,
    write_aolp,
    write_openalpr,
    write_shrunk_suite,
    write_ufpr,
)
from tests.plates import read_json
from tests.training.toys import TINY

BRIEF = {"steps": 2, "batch_size": 2, "precision": "fp32"}
ONNX = {"runtimes": ["onnxruntime"], "precisions": ["fp32"]}
V4 = "resnet-attn-lstm"


def command(suite, models, folders):
    flags = [*(f"--model={each}" for each in models), *(f"--dataset={each}" for each in folders)]
    return "run", "--suite", suite, *flags


def test_paper_f_trains_once_on_the_intra_sets_and_prints_its_tables(cli, tmp_path, capfd):
    settings = BRIEF | {"options": TINY["options"], "input": TINY["input"]}
    suite = write_shrunk_suite(
        tmp_path / "f.yaml", "paper-f", lambda _: {"settings": settings}, **ONNX
    )
    aolp = write_aolp(tmp_path / "taiwan")
    folders = [write_ufpr(tmp_path / "ufpr"), aolp, write_openalpr(tmp_path / "openalpr-eu")]
    run = command(suite, ["holistic-cnn", "multi-task-lr"], folders)

    preview = cli(*run, "--dry-run")
    assert preview.code == 0 and "needs a GPU" in preview.stdout and "2 entries" in preview.stdout
    assert "Absent: Caltech-Cars, EnglishLP," in preview.stdout
    assert not (tmp_path / "trained_models").exists()

    outcome = cli(*run, "--out", "f.json")
    assert outcome.code == 0, outcome.stderr
    entries = read_json(tmp_path / "f.json")["entries"]
    assert [entry["trained_on"] for entry in entries] == [["AOLP", "UFPR-ALPR"]] * 2
    assert {name: (s["n"], s["role"]) for name, s in entries[0]["accuracy"].items()} == {
        "AOLP": (4, "intra"),
        "UFPR-ALPR": (3, "intra"),
        "OpenALPR-EU": (2, "cross"),
    }
    assert "were chosen on 3 validation plates" in outcome.stdout
    paper(tmp_path / "f.json")
    tables = capfd.readouterr().out
    assert outcome.stdout.endswith(tables) and all(f"Table {n}:" in tables for n in range(3, 7))

    again = cli(*run, "--dry-run")
    assert again.stdout.count("  trained\n") == 2 and "to train" not in again.stdout

    # Without the suite's cut, all of AOLP would be test plates.
    weights = str(next(tmp_path.glob("trained_models/*/*.safetensors")))
    plan = make_plan(load_suite("quick", models=[weights], datasets=[aolp]), tmp_path)
    assert plan.datasets[0].was_seen_by(next(iter(plan.models.values())).provenance)


def test_paper_k_trains_and_scores_each_seed_on_its_own_dataset(cli, tmp_path):
    options = {"resnet_widths": [16] * 4, "resnet_blocks": [1] * 4, "width": 8, "max_length": 4}
    settings = BRIEF | {"options": options, "input": {"height": 32, "width": 64}, "seeds": [0, 1]}
    suite = write_shrunk_suite(
        tmp_path / "k.yaml", "paper-k", lambda _: {"settings": settings}, **ONNX
    )
    folders = [write_ufpr(tmp_path / "ufpr"), write_ai_hub(tmp_path / "172")]
    outcome = cli(*command(suite, [V4], folders), "--out", "k.json")
    assert outcome.code == 0, outcome.stderr
    entries = read_json(tmp_path / "k.json")["entries"]
    assert [(e["label"], e["seed"], e["trained_on"], list(e["accuracy"])) for e in entries] == [
        (f"{V4}@paper-k.{name}#seed{seed}", seed, [name], [name])
        for name in ("AI-HUB", "UFPR-ALPR")
        for seed in (0, 1)
    ]
    table = outcome.stdout.partition("Tables 4 to 7")[2]
    assert table.count("published: v4, Jetson Nano") == 2 and table.count("% ± ") == 6
    assert "Absent: RodoSol-ALPR." in table


def test_what_would_stop_the_run_stops_it_before_the_training(cli, tmp_path):
    run = command("paper-f", ["crnn"], [write_ufpr(tmp_path / "ufpr")])
    (tmp_path / "taken.json").touch()
    for flag, message in {
        "--out=taken.json": "already exists",
        "--platform=jetson-nano": "This machine is no jetson-nano",
        "--detector=yolov4": "not a trained plate detector",
    }.items():
        outcome = cli(*run, flag)
        assert outcome.code == 2 and message in outcome.stderr
    assert not (tmp_path / "trained_models").exists()


def test_nothing_is_measured_after_a_failed_training(cli, tmp_path):
    settings = BRIEF | {"input": {"layout": "nhwc"}}
    suite = write_shrunk_suite(tmp_path / "f.yaml", "paper-f", lambda _: {"settings": settings})
    outcome = cli(*command(suite, ["crnn"], [write_ufpr(tmp_path / "ufpr")]), "--out", "f.json")
    assert outcome.code == 1 and not (tmp_path / "f.json").exists()
    assert "networks take nchw" in outcome.stderr
    assert "the training of crnn@paper-f exited with status 2" in outcome.stderr
