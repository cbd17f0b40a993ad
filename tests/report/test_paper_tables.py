import pytest

from lprbench.report.paper_tables import paper_tables
from lprbench.report.table import text_of
from lprbench.results.redaction import redact
from tests.analysis.runs import broken, detector, reader, run_of

V4, V7 = "resnet-attn-lstm", "mobilenet-transformer"


def rows_of(result, title):
    (table,) = [each for each in paper_tables(result) if title in each.title]
    return [dict(zip(table.columns, map(text_of, row), strict=True)) for row in table.rows]


def seeded(model, seed=0, dataset="AI-HUB", options="", **changes):
    variant = f"paper-k{options}.{dataset}"
    names = {"variant": variant, "label": f"{model}@{variant}#seed{seed}", "seed": seed}
    return reader(model, datasets=[dataset], **names | changes)


def test_seeds_give_a_mean_and_deviation_above_the_published_rows():
    seeds = [seeded(V4, seed, ms=ms, wrong=range(2 * seed)) for seed, ms in enumerate((2, 4, 5))]
    result = run_of(*seeds, seeded(V7, dataset="UFPR-ALPR"))
    own, *published = rows_of(result, "Tables 4 to 7")[:4]
    assert (own["Seeds"], own["Plates right"], own["FPS"]) == ("3", "99.00% ± 1.00%", "317 ± 161")
    assert own["Edits"] == "0.0100 ± 0.0100"
    assert [(row["Source"], row["CER"], row["FPS"]) for row in published] == [
        ("published: v4, RTX 2080 Ti", "0.76%", "208.19"),
        ("published: v4, Jetson Nano", "0.77%", "22.16"),
        ("published: v4, Raspberry Pi 5", "0.77%", "16.34"),
    ]
    alone, theirs = rows_of(result, "Tables 4 to 7")[4:6]
    assert (alone["Dataset"], alone["FPS"], theirs["CER"]) == ("UFPR-ALPR", "500", "79.45%")


def test_a_failed_seed_and_a_doubted_speed_show():
    lost = {**broken(V4), **{key: seeded(V4, 1)[key] for key in ("variant", "label", "seed")}}
    result = run_of(seeded(V4, flags={"noisy": "Run again."}), lost, lost | {"precision": "int8"})
    partly, never, *_ = rows_of(result, "Tables 4 to 7")
    assert (partly["Seeds"], partly["FPS"]) == ("1 of 2", "500!")
    assert (never["Ran in"], never["Seeds"], never["CER"]) == ("failed", "0 of 1", "-")


def test_a_speed_from_a_busy_machine_is_marked():
    [own, *_] = rows_of(run_of(seeded(V4, core_wait_share=0.4)), "Tables 4 to 7")
    assert own["FPS"] == "500!"


def test_a_redacted_copy_says_that_its_notes_on_splits_are_gone():
    result = run_of(seeded(V4))
    result.datasets[0].notes = ["It has no 'test' split, so lprbench cut its own."]
    assert "cut its own" in paper_tables(result)[-1].notes[-1]
    assert "where splits were cut" in paper_tables(redact(result))[-1].notes[-1]


@pytest.mark.parametrize("change", [{"seed": 0}, {"seen": ["other"]}, {"params": 5}])
def test_namesakes_that_are_no_repeats_are_not_averaged(change):
    result = run_of(seeded(V4), seeded(V4, 1) | change)
    assert [row["Seeds"] for row in rows_of(result, "Tables 4 to 7") if row["Seeds"]] == ["1", "1"]


def test_each_model_goes_to_its_tables():
    sizes = ["+layers14+heads14", "", "+layers1+heads1", "+layers3+heads4"]
    found = detector(0.9) | {"variant": "paper-k.lot"}
    entries = [seeded(V4), seeded("resnet-transformer"), *(seeded(V7, options=s) for s in sizes)]
    result = run_of(*entries, seeded(V7, dataset="UFPR-ALPR"), found)
    assert [row["Source"][-16:].split()[0] for row in rows_of(result, "Table 13")] == [
        *("onnxruntime", "1/1", "onnxruntime", "onnxruntime", "7/7", "onnxruntime", "/14")
    ]
    assert [(row["Model"].partition("@")[0], row["CER"]) for row in rows_of(result, "Table 8")] == [
        (V4, "0.00%"),
        (V4, "10.36%"),
        ("resnet-transformer", "0.00%"),
    ]
    assert not [row for row in rows_of(result, "4 to 7") if "+" in row["Model"]]
    assert [row["F1"] for row in rows_of(result, "detection")] == ["90.00%"]


def test_a_mini_gets_no_published_row_and_other_weights_no_tables():
    assert len(rows_of(run_of(seeded(f"{V4}-mini")), "Tables 4 to 7")) == 1
    assert paper_tables(run_of(reader(V4, variant="custom"), reader("crnn"))) == []


def paper_f_run(intra, cross):
    def member(model, wrong, ms):
        entry = reader(model, ms, wrong=range(wrong), datasets=intra, variant="paper-f")
        unseen = reader(model, wrong=range(100), datasets=cross)
        for role, part in (("intra", entry), ("cross", unseen)):
            part["accuracy"] = {name: s | {"role": role} for name, s in part["accuracy"].items()}
        return entry | {key: entry[key] | unseen[key] for key in ("accuracy", "readings")}

    return run_of(
        member("crnn", 20, 1), member("trba", 10, 4), datasets={n: n for n in (*intra, *cross)}
    )


def test_paper_f_means_are_over_the_intra_sets_as_published():
    result = paper_f_run(["Caltech-Cars", "AOLP"], ["OpenALPR-EU", "PKU", "CD-HARD", "CLPD"])
    assert [list(row.values())[1:] for row in rows_of(result, "Table 3")[:4]] == [
        ["measured", "200", "200", ""],
        ["published", "46", "687", ""],
        ["measured", "90.0%", "90.0%", "90.0%"],
        # The paper's mean is of eight sets.
        ["published", "93.5%", "97.1%", "-"],
    ]
    assert [row["Mean"] for row in rows_of(result, "Table 5")[2:4]] == ["50.0%", "78.1%"]
    assert [row["mv-bm"] for row in rows_of(result, "Table 4")] == ["95.0%", "92.4%"] * 2
    assert [list(row.values())[1:] for row in rows_of(result, "by speed")[2:]] == [
        ["measured", "95.0%", "4.00", "5.00", "200"],
        ["published", "90.2%", "2.5", "4.9", "206"],
    ]


def test_paper_f_says_why_one_model_gives_no_tables():
    first, _ = paper_tables(run_of(reader(variant="paper-f")))
    assert not first.rows and "two trained OCR models" in first.notes[0]
