"""A job or a model that was copied from a page is refused with the cause."""

import pytest

import reducta

NO_BREAK = "\N{NO-BREAK SPACE}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('```toml\ntable = "t.csv"\n```\n', "remove the Markdown fences"),
        (f'# A job\r\ntable{NO_BREAK}= "t.csv"\r\n', "line 2.*no-break space"),
        ("table = “t.csv”\n", "straight double quotes"),
        ('table = ""\ngranulations = [["a"]]\n', "table: the name of a file is missing"),
    ],
)
def test_a_job(tmp_path, text, cause):
    (job := tmp_path / "job.toml").write_bytes(text.encode())
    with pytest.raises(reducta.InputError, match=cause):
        reducta.run_jobs([job])


@pytest.mark.parametrize(
    ("text", "cause"),
    [("```json\n{}\n```", "remove the Markdown fences"), (f"{{\n{NO_BREAK}}}", "line 2.*no-break")],
)
def test_a_model(tmp_path, text, cause):
    (model := tmp_path / "model.json").write_bytes(text.encode())
    with pytest.raises(reducta.InputError, match=cause):
        reducta.load_rules(model)
