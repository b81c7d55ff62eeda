import json

import pytest

import coseg
from coseg.pipeline.job import Job
from tests.colours import BLUE, RED, squares


@pytest.fixture
def run(photos, out):
    return lambda: coseg.segment(photos, out=out, method="colours")


def point(x, y):
    return {"type": "point", "x": x, "y": y, "is_object": False}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_corrections_as_people_type_them_are_obeyed(run, out, encoding):
    digest = run()[0].digest
    entries = [{"sha256": digest.upper(), "path": "é", "prompts": [point(*p)]} for p in (RED, BLUE)]
    text = json.dumps({"format": 2, "corrections": entries}, indent=4, ensure_ascii=False)
    (out / "corrections.json").write_text(text, encoding, newline="\r\n")
    for name in ("results.json", ".coseg"):
        text = (out / name).read_text().replace(digest, digest.upper())
        (out / name).write_text(text, encoding, newline="\r\n")
    assert coseg.Results.load(out)[0].digest == digest
    assert squares(run()[0].mask) == (False, False)


@pytest.mark.parametrize(
    ("number", "entry", "message"),
    [
        (1, '"exlcude": [[1, 2]]', "unknown field `exlcude`"),
        (1, '"exclude": [[0.2, 0.8]]', r"Expected `int`, got `float` - at .*exclude"),
        (1, '"exclude": [[1, 2]], "exclude": []', "`exclude` is repeated"),
        (2, f'"prompts": [{json.dumps(point(0.2, 0.8))}]', r"Expected `int`.*prompts\[0\]\.x"),
    ],
)
def test_a_mistake_in_a_correction_is_named(run, out, number, entry, message):
    entry = f'{{"sha256": "{run()[0].digest}", {entry}}}'
    (out / "corrections.json").write_text(f'{{"format": {number}, "corrections": [{entry}]}}')
    with pytest.raises(coseg.CosegError, match=message):
        run()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"found"', '"Found"', r"'Found' - at `\$.images\[0\].status"),
        ('"found"', '"failed"', "a/0.png must have either a mask or the status"),
        ('"group": "photos"', '"group": 1', r"Expected `str`.*images\[0\].group"),
        ('"confidence"', '"confidense"', "unknown field `confidense`"),
        ('"no_absent"', '"no-absent"', "parameter that it lacks: no-absent"),
    ],
)
def test_a_mistake_in_the_results_is_named(run, out, old, new, message):
    run()
    (out / "results.json").write_text((out / "results.json").read_text().replace(old, new, 1))
    with pytest.raises(coseg.CosegError, match=message):
        Job.of(coseg.Results.load(out))
