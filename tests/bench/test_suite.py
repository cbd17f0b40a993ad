import pytest

from lprbench.bench.suite import load_suite
from lprbench.errors import InputError


def test_paths_start_from_the_suite_and_flags_override_it(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text("models: [crnn, w.safetensors]\ndatasets: [plates]\nthreads: 2\nlimit: 9")
    suite = load_suite(str(path), threads=1, limit=None)
    assert (suite.name, suite.threads, suite.limit) == ("mine", 1, 9)
    assert suite.models == ("crnn", str(tmp_path / "w.safetensors"))
    assert suite.datasets[0].path == tmp_path / "plates"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("modles: [crnn]", "unknown key 'modles'. Did you mean 'models'?"),
        ("models: [crnn]\ntiming: {warmup: 1}", "'timing.warmup'. Did you mean 'warmup_s'?"),
        ("models: [crnn]\ndatasets: [{pth: a}]", "Did you mean 'path'?"),
        ("models: [crnn]\nprecisions: [fp8]", "precisions.0: Input should be 'fp32'"),
        ("models: [crnn", "not valid YAML"),
        ("", "holds no settings"),
    ],
)
def test_a_faulty_suite_gets_one_line_with_the_fix(tmp_path, content, message):
    (tmp_path / "s.yaml").write_text(content)
    with pytest.raises(InputError) as refusal:
        load_suite(str(tmp_path / "s.yaml"))
    assert message in str(refusal.value) and "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("models: [a]\nmodels: [b]", "line 2 repeats 'models'"),
        ("name: 2027-13-45", "not valid YAML"),
        ("models: " + "[" * 5000, "not valid YAML"),
        ("models: crnn", "models: Input should be a list"),
    ],
    ids=["repeated", "date", "deep", "bare"],
)
def test_a_slip_in_the_yaml_is_named(tmp_path, content, message):
    (tmp_path / "s.yaml").write_text(content)
    with pytest.raises(InputError, match=message):
        load_suite(str(tmp_path / "s.yaml"))


@pytest.mark.parametrize(
    ("given", "strategy"), [({"strategy": "hc"}, "hc"), (True, "mv-bm"), (False, "mv-bm")]
)
def test_pipeline_settings_replace_the_suites_and_the_flag_keeps_them(tmp_path, given, strategy):
    path = tmp_path / "s.yaml"
    path.write_text("models: [crnn]\ndetector: yolov12-n\npipeline: {strategy: mv-bm}")
    assert load_suite(str(path), pipeline=given).pipeline.strategy == strategy
