"""The manual's commands are real, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
import typer

from lprbench.cli.app import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "results/README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^ *```{language}\n(.*?)^ *```", page.read_text(), re.M | re.S)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    words = (shlex.split(re.split(r" [|>] ", line)[0], comments=True) for line in lines)
    return [each[1:] for each in words if each[:1] == ["lprbench"]]


def test_the_first_benchmark_works_as_written(cli, tmp_path):
    steps = commands(ROOT / "docs/first-benchmark.md")
    assert len(steps) > 5
    for step in steps:
        outcome = cli(*step)
        assert outcome.code == 0, (step, outcome.stderr)
        if step[:2] == ["run", "--recipe"]:
            assert "Recipes, predicted and measured" in outcome.stdout
    assert (tmp_path / "report.html").stat().st_size


def test_the_python_example_works_as_written(tmp_path, monkeypatch, capsys, artefacts):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "exported_models").symlink_to(artefacts)
    exec(blocks(ROOT / "docs/python.md", "python")[0], {})
    assert capsys.readouterr().out.endswith("passed\n")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_each_command_parses_and_each_link_leads_somewhere(page):
    for words in commands(page):
        command = typer.main.get_command(app)
        while words and words[0] in getattr(command, "commands", ()):
            command = command.commands[words.pop(0)]
        assert not hasattr(command, "commands") or words[0].startswith("--"), words
        if not hasattr(command, "commands"):
            command.make_context(command.name, words)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in anchors, f"{path}#{anchor}"
