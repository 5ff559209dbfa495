import pytest

from kernova_client import ConfigError, KernovaConfig
from kernova_client.built_ins import BuiltInToolConfig, HttpFetchConfig
from kernovad.config import Settings, load_settings
from kernovad.config.tools import BuiltInToolSettings, HttpFetchSettings


def load(tmp_path, content=b"", environ=(), **overrides):
    (tmp_path / "kernova.toml").write_bytes(content)
    return load_settings([tmp_path / "kernova.toml"], dict(environ), overrides)


def test_arguments_beat_the_environment_which_beats_the_file(tmp_path):
    content = b"[limits]\nbatch = 1\nnesting = 1\nmodel_calls = 1\n"
    environ = {"KERNOVA_LIMITS__BATCH": "2", "KERNOVA_LIMITS__NESTING": "2", "KERNOVA_MODEL": ""}
    settings = load(tmp_path, content, environ, limits={"batch": 3})
    limits = settings.limits
    assert (limits.batch, limits.nesting, limits.model_calls, settings.models.default) == (3, 2, 1, None)


def test_a_file_saved_by_notepad_reads_like_a_clean_one(tmp_path):
    assert load(tmp_path, b'\xef\xbb\xbfenv = "staging"\r\n').env == "staging"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (
            b"[limits]\nmodel_cals = 3",
            r"`limits\.model_cals` in .*kernova\.toml\. Did you mean `limits\.model_calls`",
        ),
        (b"threadHistory = false", "Did you mean `thread_history`"),
        (b"[limits]\nbatch = -1", r"`limits\.batch`"),
        (b'env = "prod"', "'prod'"),
        (b"env = production", "line 1"),
        ('env = "staging"'.encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_mistake_in_the_file_is_named(tmp_path, content, cause):
    with pytest.raises(ConfigError, match=cause):
        load(tmp_path, content)


def test_a_mistake_in_a_variable_names_the_variable(tmp_path):
    with pytest.raises(ConfigError, match="KERNOVA_DEBUG"):
        load(tmp_path, environ={"KERNOVA_DEBUG": "maybe"})


@pytest.mark.parametrize(
    ("keywords", "section"),
    [
        (KernovaConfig, Settings),
        (BuiltInToolConfig, BuiltInToolSettings),
        (HttpFetchConfig, HttpFetchSettings),
    ],
)
def test_a_type_checker_accepts_every_setting_as_a_keyword(keywords, section):
    assert set(section.__struct_fields__) - keywords.__annotations__.keys() == set()
