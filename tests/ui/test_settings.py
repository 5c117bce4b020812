from sigcap.ui.settings import Settings


def test_a_damaged_file_is_named_once_and_kept(qapp, private_home):
    text = "[General]\ntheme=dark\nno setting at all\n"
    (private_home / "settings.ini").write_text(text)
    settings = Settings()
    (copy,) = private_home.glob("*.unreadable-*")
    assert copy.name in settings.problem
    assert (copy.read_text(), settings.text("theme")) == (text, "dark")
    del settings
    assert "no setting" not in (private_home / "settings.ini").read_text()
    assert not Settings().problem
