import pytest

from lprbench.errors import InputError
from lprbench.training.history import History, Validation
from lprbench.training.optimise import rate_factor
from lprbench.training.recipe import Schedule, load_recipe


def history_of(*scores):
    return History(
        validations=[
            Validation(step=step, loss=1, score=score, tie_break=0)
            for step, score in enumerate(scores)
        ]
    )


def test_flags_replace_only_their_own_keys():
    recipe = load_recipe("paper-f-pytorch", {"epochs": 3, "optimiser": {"learning_rate": 0.5}})

    assert (recipe.steps, recipe.epochs, recipe.batch_size) == (None, 3, 128)
    assert (recipe.optimiser.name, recipe.optimiser.learning_rate) == ("adadelta", 0.5)


def test_paths_start_from_the_recipes_folder(tmp_path):
    text = "{steps: 1, init: a.safetensors, datasets: [cars], synthetic: {fonts: [faces]}}"
    (tmp_path / "mine.yaml").write_text(text)

    recipe = load_recipe(str(tmp_path / "mine.yaml"), {"validate_on": ["flag"]})

    assert recipe.init == str(tmp_path / "a.safetensors")
    assert recipe.datasets[0].path == tmp_path / "cars"
    assert recipe.synthetic.fonts == (tmp_path / "faces",)
    assert str(recipe.validate_on[0].path) == "flag"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps: 5\noptimiser: {learning_rat: 1}", "Did you mean 'learning_rate'"),
        ("steps: 5\nepochs: 5", "either 'steps' or 'epochs'"),
        ("steps: 5\nformat_version: 2", "format_version"),
        ("steps: 5\nvariant: ../up", "variant"),
        ("steps: 5\naugmentation: {margin: [0.2, 0]}", "smaller margin first"),
    ],
)
def test_a_faulty_recipe_is_named(text, message, tmp_path):
    (tmp_path / "mine.yaml").write_text(text)

    with pytest.raises(InputError, match=f"mine.yaml.*{message}"):
        load_recipe(str(tmp_path / "mine.yaml"), {})


def test_the_darknet_preset_steps_down_where_paper_f_says():
    recipe = load_recipe("paper-f-darknet", {})
    rates = [
        recipe.optimiser.learning_rate * rate_factor(recipe.schedule, step, recipe.steps, 0)
        for step in (29_999, 30_000, 59_999, 60_000)
    ]

    assert rates == pytest.approx([1e-3, 1e-4, 1e-4, 1e-5])


def test_the_cosine_schedule_rises_and_then_falls():
    schedule = Schedule(kind="cosine", warmup=0.1)
    factors = [rate_factor(schedule, step, 100, 0) for step in (0, 9, 55, 99)]

    assert factors == pytest.approx([0.1, 1, 0.5, 0], abs=0.001)


def test_the_keras_preset_slows_after_5_and_10_stalls_and_stops_after_11():
    recipe = load_recipe("paper-f-keras", {})
    histories = [history_of(0.1, 0.5, *[0.4] * stalls) for stalls in (4, 5, 10, 11)]
    plateaus = [history.plateaus(recipe.schedule.patience) for history in histories]

    assert [rate_factor(recipe.schedule, 0, 9, n) for n in plateaus[:3]] == pytest.approx(
        [1, 0.1, 0.01]
    )
    assert [history.has_stalled(recipe.patience) for history in histories] == [0, 0, 0, 1]
    assert histories[-1].best.step == 1
