from coseg.core.version import fingerprint


def test_the_fingerprint_follows_the_source_and_nothing_else(tmp_path):
    sources = {"here": b"a = 1\n", "windows": b"a = 1\r\n", "later": b"a = 2\n"}
    for name, source in sources.items():
        (tmp_path / name / "sub").mkdir(parents=True)
        (tmp_path / name / "sub" / "__init__.py").write_bytes(source)
    (tmp_path / "here" / "sub" / "compiled.pyc").touch()
    here, windows, later = (fingerprint(tmp_path / name) for name in sources)
    assert here == windows != later
