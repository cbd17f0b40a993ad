import pytest

from lprbench.analysis.predictions import pool_from_predictions
from lprbench.errors import InputError

CLEAN = """dataset,image,truth,model,text,confidence,latency_ms,split
lot,1.jpg,0012345,a,0012345,0.9,1.5,test
lot,1.jpg,0012345,b,12345,0.25,4,test
lot,2.jpg,NA,a,,,2.5,test
lot,2.jpg,NA,b,NA,1,4,test
"""


@pytest.fixture
def load(tmp_path):
    def from_text(text):
        path = tmp_path / "predictions.csv"
        path.write_text(text, encoding="utf-8")
        return pool_from_predictions(path)

    return from_text


def test_labels_stay_text_and_latencies_are_averaged(load):
    pool = load(CLEAN)
    [plates] = pool.plate_sets
    assert plates.truths == ["0012345", "NA"]
    assert plates.texts == [["0012345", ""], ["12345", "NA"]]
    assert plates.confidences == [[0.9, 0], [0.25, 1]]
    assert [(member.name, member.latency_ms) for member in pool.members] == [("a", 2), ("b", 4)]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace(",", ";").replace("0.", "0,").replace(".5", ",5"),
        CLEAN.replace("0.9", "90%").replace("0.25", "25 %"),
        CLEAN.replace("NA,b,NA", "n-a,b,N.A"),
        CLEAN.replace(",split", "").replace(",test", ""),
        CLEAN.replace("1.jpg", "\u00e9.jpg", 1).replace("1.jpg", "e\u0301.jpg"),
        CLEAN.replace("1.5,", "1.500,"),
    ],
)
def test_other_spellings_give_the_same_pool(load, text):
    assert load(text) == load(CLEAN)


def test_splits_are_kept_apart_and_training_rows_are_left_out(load):
    pool = load(
        CLEAN + "lot,1.jpg,V,a,V,1,,Validation\nlot,1.jpg,V,b,V,1,4,val\nl,9,T,a,T,1,9,train"
    )
    assert [(p.split, len(p.truths)) for p in pool.plate_sets] == [("test", 2), ("val", 1)]
    assert pool.notes == [
        "Rows of the train split were left out: 1.",
        "The latency of a is the mean of 2 of its 3 rows.",
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("NA,b,NA", "NA,a,NA", "line 5: a second row for a on 2.jpg"),
        ("NA,b,NA", "NB,b,NA", "line 5: the truth of 2.jpg is 'NB', but 'NA' on line 4"),
        ("lot,2.jpg,NA,b,NA,1,4,test\n", "", "b has no row for 2.jpg.* line 4"),
        ("0.9", "90", "line 2: the confidence '90'"),
        ("0.9", "-0.1", "line 2: the confidence '-0.1'"),
        ("0.9", "nan", "line 2: the confidence 'nan'"),
        ("0.9", "", "line 2: the confidence ''"),
        ("1.5", "fast", "line 2: the latency_ms 'fast'"),
        ("1.5", "-1", "line 2: the latency_ms '-1'"),
        ("1.5", '"1,500"', "line 2: .* thousands separator"),
        (",4,", ",0,", "every latency_ms of b is 0"),
        ("b,12345", "b,12345.0", "line 3: .* turned into a number"),
        ("0012345", "1.23E+04", "line 2: .* turned into a number"),
        ("b,12345", "b," + "1" * 101, "line 3: the text is over 100"),
        ("b,12345", "b,12345\u200b", "line 3: .* invisible character"),
        ("NA,a", "-,a", "line 4: the truth is empty"),
        ("NA,a", "NA,", "line 4: the model is empty"),
        ("1.5,test", "1.5,holdout2", "line 2: unknown split"),
    ],
)
def test_doubtful_tables_are_refused_by_line(load, old, new, message):
    with pytest.raises(InputError, match=message):
        load(CLEAN.replace(old, new))
