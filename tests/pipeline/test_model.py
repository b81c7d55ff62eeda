import io
import pickle
import tempfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image
from skimage import data

import coseg
from coseg.store import archive
from coseg.vision.scores import jaccard
from tests.colours import BLUE, Colours, squares
from tests.io.samples import save


@pytest.fixture
def model(photos):
    return coseg.fit(photos / "a", method="colours", exclude=[(0, *BLUE)])


def forms_of(file):
    content = file.read_bytes()
    opened = Image.open(io.BytesIO(content))
    return [file, str(file), content, bytearray(content), io.BytesIO(content), opened]


def test_a_prediction_equals_a_run_s_result(model, photos, tmp_path):
    model.save(tmp_path / "red.npz")
    file = photos / "b/5.png"
    [expected] = coseg.segment(file, method="colours", model=tmp_path / "red.npz")
    assert squares(expected.mask) == (True, False)
    for photo in (*forms_of(file), np.asarray(Image.open(file))):
        result = model.predict(photo)
        assert (result.status, result.group, result.confidence) == ("found", "a", 0.8)
        assert np.array_equal(result.mask, expected.mask)
    assert model.predict(file).source == file


@pytest.mark.parametrize("name", ["turned.jpg", "turned.png", "turned.tif"])
def test_every_form_of_a_turned_photo_is_taken_upright(model, photos, tmp_path, name):
    file = save(tmp_path / name, np.asarray(Image.open(photos / "b/5.png")), 6)
    for photo in forms_of(file):
        result = model.predict(photo)
        assert (result.size, squares(result.mask)) == ((120, 160), (True, False))
        assert result.cutout().size == (160, 120)


def test_a_run_takes_bytes_and_files(photos):
    content = (photos / "a/0.png").read_bytes()
    for given, count in ((content, 1), (io.BytesIO(content), 1), ([content, b"junk"], 2)):
        results = coseg.segment(given, method="colours")
        assert [each.status for each in results] == ["found", "failed"][:count]


def test_a_prediction_writes_nothing_and_later_runs_are_cached(model, photos, out, monkeypatch):
    out.mkdir()
    monkeypatch.chdir(out)
    monkeypatch.setenv("COSEG_CACHE", str(out))
    monkeypatch.setattr(tempfile, "tempdir", str(out))
    assert model.predict(photos / "b/5.png").cutout().getbbox()
    assert list(out.iterdir()) == []
    coseg.fit(photos, method="colours")
    assert list(out.rglob("*.features"))


def test_a_prediction_outlives_what_it_was_given(model, photos):
    image = Image.open(photos / "b/5.png")
    array = np.array(image)
    results = [model.predict(image), model.predict(array)]
    image.close()
    array[:] = 0
    for result in (*results, pickle.loads(pickle.dumps(results[1]))):
        assert result.cutout().getpixel((40, 60)) == (230, 0, 0, 255)


@pytest.mark.parametrize(
    ("photo", "message"),
    [
        (b"junk", "The photo cannot be read: it is damaged, or not in a supported format"),
        (b"", "the file is empty"),
        ("gone.jpg", "The photo gone.jpg cannot be read"),
        (io.BytesIO(), r"read already. Call its seek\(0\)"),
        (io.StringIO("text"), 'mode "rb"'),
        (["a.jpg"], "cannot be of type list. Give a path, bytes"),
        (np.zeros((2, 8, 8, 3)), "shape"),
    ],
)
def test_an_unusable_photo_is_refused(model, photo, message):
    with pytest.raises(coseg.CosegError, match=message):
        model.predict(photo)


def test_a_fit_names_unreadable_photos_and_reports_progress(photos):
    (photos / "bad.png").touch()
    shares = []
    [notice] = coseg.fit(photos, method="colours", progress=shares.append).notices
    assert "left out: bad.png (the file is empty" in notice
    assert shares == [1 / 3, 2 / 3, 1]
    assert "only one distinct" in coseg.fit(photos / "a/0.png", method="colours").notices[0]
    with pytest.raises(coseg.CosegError, match=r"None of the photos can be read: bad\.png"):
        coseg.fit(photos / "bad.png", method="colours")


def test_a_model_is_saved_over_no_other_file_and_no_other_is_loaded(model, photos, tmp_path):
    with pytest.raises(coseg.CosegError, match="is not a coseg model"):
        model.save(photos / "a/0.png")
    with pytest.raises(coseg.CosegError, match="is not a coseg model"):
        coseg.Model.load(photos / "a/0.png")
    with pytest.raises(coseg.CosegError, match=r"the file that Model\.save wrote"):
        coseg.segment(photos, model=model)
    model.save(file := tmp_path / "red.npz")
    file.write_bytes(archive.pack(archive.unpack(file.read_bytes()) | {"format": 4}))
    with pytest.raises(coseg.CosegError, match="Upgrade coseg"):
        coseg.Model.load(file)


def test_a_run_s_model_loads(photos, tmp_path):
    coseg.segment(photos / "b", method="colours", save_model=tmp_path / "both.npz")
    model = coseg.Model.load(tmp_path / "both.npz")
    assert (model.method, model.group) == (Colours(), "b")


@pytest.mark.parametrize(
    "method",
    [coseg.Consensus(quality="fast"), coseg.ShapeTransfer(area=8000), coseg.Adaptive(alpha=4)],
    ids=lambda method: method.name,
)
def test_every_method_is_saved_whole_and_shared_by_threads(cups, tmp_path, method):
    files = sorted((cups / "photos").iterdir())[:3]
    fitted = coseg.fit(files, method=method)
    fitted.save(tmp_path / "cup.npz")
    model = coseg.Model.load(tmp_path / "cup.npz")
    assert model.method == method
    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(model.predict, files * 2)) == list(map(fitted.predict, files)) * 2


def test_a_new_photo_is_masked_and_another_object_is_absent(cups):
    *seen, new = sorted((cups / "photos").iterdir())
    model = coseg.fit(seen, quality="fast")
    truth = np.asarray(Image.open(cups / "truth" / new.name))
    assert jaccard(model.predict(new).mask, truth) > 0.9
    other = model.predict(data.stereo_motorcycle()[0])
    assert (other.status, other.box, other.instances) == ("absent", None, [])
