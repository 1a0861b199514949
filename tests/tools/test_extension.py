import shutil
import subprocess

import pytest
from sphinx.errors import ConfigError

from tools.extension import repository_url

ADDRESS = "https://github.com/owner/my.book"


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    if not shutil.which("git"):
        pytest.skip("needs git")
    monkeypatch.delenv("ELMTUTOR_REPO_URL", raising=False)
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    return tmp_path


def add_remote(checkout, name, address):
    subprocess.run(["git", "remote", "add", name, address], cwd=checkout, check=True)


@pytest.mark.parametrize(
    "remote",
    [
        ADDRESS,
        f"{ADDRESS}/",
        f"{ADDRESS}.git",
        "git@github.com:owner/my.book.git",
        "ssh://git@github.com/owner/my.book.git",
        "https://name:secret@github.com/owner/my.book.git",
    ],
)
def test_every_form_of_a_remote_gives_the_public_address(checkout, remote):
    add_remote(checkout, "fork", "https://github.com/other/fork")
    add_remote(checkout, "origin", remote)
    assert repository_url(checkout) == ADDRESS


def test_without_a_github_remote_there_is_no_address(checkout):
    assert repository_url(checkout) is None
    add_remote(checkout, "origin", "../a folder")
    add_remote(checkout, "mirror", "https://example.org/github.com/owner/book")
    assert repository_url(checkout) is None


def test_the_variable_wins_and_is_checked(checkout, monkeypatch):
    add_remote(checkout, "origin", "https://github.com/other/fork")
    monkeypatch.setenv("ELMTUTOR_REPO_URL", ADDRESS)
    assert repository_url(checkout) == ADDRESS
    monkeypatch.setenv("ELMTUTOR_REPO_URL", "owner/book")
    with pytest.raises(ConfigError, match="OWNER/NAME"):
        repository_url(checkout)
