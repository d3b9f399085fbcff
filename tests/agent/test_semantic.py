"""Matching by meaning. Tests that take `model` run the real encoder, and are skipped where it cannot be fetched."""

import shutil
import threading

import pytest
from hooking import quoted, skips
from support import Project

from compound_memory.app.agent import hooks
from compound_memory.core.errors import CompoundMemoryError
from compound_memory.core.recall import meaning
from compound_memory.core.semantic import download as pinned
from compound_memory.core.semantic import switching
from compound_memory.core.service import Service, catch_up

MONEY = "Monetary amounts are stored as integer cents."
OTHERS = ("Uploads retry three times before they fail.", "The office dog is called Biscuit.", "Logs go to Loki.")
BY_MEANING = "which data type should hold a price in dollars?"

pytestmark = pytest.mark.skipif(bool(pinned.missing_library()), reason="the extra `semantic` is not installed")


@pytest.fixture(scope="session")
def model(request, tmp_path_factory):
    """A folder with the model. It is downloaded as `use --semantic` does it, once, into pytest's cache."""
    cache = getattr(request.config, "cache", None)
    folder = cache.mkdir("encoder") if cache else tmp_path_factory.mktemp("encoder")
    for name in pinned.FILES:
        if not pinned.is_whole(file := folder / name.rpartition("/")[2], name):
            scratch = tmp_path_factory.mktemp("download")
            with pytest.MonkeyPatch.context() as patch:
                patch.setenv("HF_HOME", str(scratch))
                try:
                    shutil.copy(switching._download(name, str(scratch)), part := folder / scratch.parent.name)
                except CompoundMemoryError as error:
                    pytest.skip(f"the real model was not tested: {error.message}")
            part.replace(file)
    return folder


@pytest.fixture
def ask(project, hook):
    project.apply("line", "add", "--from", project.write("../facts.txt", "\n".join([MONEY, *OTHERS])))
    return lambda prompt: quoted(hook("prompt", cwd=project.root, prompt=prompt))


@pytest.fixture
def offline(monkeypatch):
    """The downloads that were tried."""
    tried = []

    def download(*arguments, **_):
        tried.append(arguments)
        raise ConnectionError

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    return tried


def test_the_encoder_finds_what_shares_no_word_and_is_for_this_user_only(project, ask, model, offline):
    project.commit()
    assert ask(BY_MEANING) == []
    project.apply("use", "--semantic", model)
    assert ask(BY_MEANING) == [MONEY] and ask("rename the sidebar component") == []
    assert (project.json("status")["matching"], project.git("status", "--short"), offline) == ("semantic", "", [])
    assert Service(project.root).recall.preview_hook(BY_MEANING)["semantic"]
    project.apply("use", "--semantic", "--remove")
    assert ask(BY_MEANING) == [] and project.json("status")["matching"] == "lexical"


def test_context_search_and_the_agents_tools_use_the_encoder_too(project, ask, model):
    tools = Service(project.root).tools

    def answers(task):
        return [
            project.pack(task),
            project.run("search", task)[1],
            tools.context(task, 900)[0],
            tools.search(task, 5)[0],
        ]

    assert not any(MONEY in answer for answer in answers(BY_MEANING))
    project.apply("use", "--semantic", model)
    assert all(MONEY in answer and OTHERS[1] not in answer for answer in answers(BY_MEANING))
    assert not any(MONEY in answer for answer in answers("rename the sidebar component"))
    assert all(answer.count(OTHERS[0]) == 1 for answer in answers("why do uploads retry?"))


def test_a_cut_vocabulary_gives_the_tokens_of_the_whole(project, model, monkeypatch):
    from compound_memory.core.semantic import encoder

    project.apply("use", "--semantic", model)
    texts = [
        MONEY,
        "Naïve CAFÉ → İstanbul’s ΟΔΟΣ",
        "数据库迁移 한국어",
        "up\u200bload\x00s\tre\ntry [SEP] a##b \ud800",
        "zqxj" * 99,
    ]
    loaded = encoder.Encoder(project.workspace.home)
    cut = [loaded.tokens([text]) for text in texts]
    monkeypatch.setattr(encoder, "FEW_CHARACTERS", 0)
    assert cut == [loaded.tokens([text]) for text in texts]


def test_it_can_be_turned_on_with_set_up_and_off_without_unwiring(tmp_path, model):
    project = Project(tmp_path / "new", use=False)
    project.apply("use", "--provider", "claude", "--semantic", model)
    assert project.json("status")["matching"] == "semantic"
    project.apply("use", "--remove", "--semantic")
    assert "hook prompt" in (project.root / ".claude/settings.json").read_text()


@pytest.mark.parametrize("fault", ["damaged", "missing"])
def test_a_bad_model_leaves_matching_lexical_and_status_says_why(project, ask, model, offline, fault):
    project.apply("use", "--semantic", model)
    assert ask(BY_MEANING) == [MONEY]
    weights = pinned.kept(project.workspace.home, pinned.WEIGHTS)
    weights.write_bytes(weights.read_bytes()[:-1] + b"?") if fault == "damaged" else weights.unlink()
    assert ask(BY_MEANING) == [] and ask("why do uploads retry?") == [OTHERS[0]]
    status = project.json("status")
    assert status["matching"] == "lexical" and fault in status["warnings"][0] and offline == []
    project.apply("use", "--semantic", model)
    assert ask(BY_MEANING) == [MONEY]


def test_many_new_claims_are_embedded_in_the_background(project, ask, model, started, monkeypatch):
    project.apply("use", "--semantic", model)
    monkeypatch.setattr(meaning, "FEW_TEXTS", 1)
    assert ask(BY_MEANING) == [] and started
    catch_up.catch_up(project.root)
    assert ask(BY_MEANING) == [MONEY]
    (vectors,) = project.private.glob("index-vectors-*")
    vectors.write_bytes(b"damaged" * 99)
    ask(BY_MEANING)
    catch_up.catch_up(project.root)
    assert ask(BY_MEANING) == [MONEY]


def test_a_late_encoder_leaves_the_lexical_pack(project, ask, monkeypatch):
    project.write(project.workspace.home / pinned.SWITCH, "")
    reached, released, real = threading.Event(), threading.Event(), hooks._by

    def by(deadline, work, name=None):
        """The pack's time runs out when it reaches the encoder."""
        if name != hooks.PACK_THREAD:
            return real(deadline, work)
        threads.append(threading.Thread(target=work))
        threads[0].start()
        assert reached.wait(60)
        return None

    threads = []
    monkeypatch.setattr(meaning.Meaning, "of", lambda *_: reached.set() or (released.wait(60) and None))
    monkeypatch.setattr(hooks, "_by", by)
    assert ask("why do uploads retry?") == [OTHERS[0]]
    released.set()
    threads[0].join()
    assert skips(project) == []


def test_a_download_is_previewed_and_a_failed_one_changes_nothing(project, offline):
    preview = project.json("use", "--semantic")
    assert pinned.FILES[pinned.WEIGHTS][1] in str(preview["steps"]) and offline == []
    assert (
        project.error("use", "--semantic", "--confirm", "--operation-id", preview["operationId"]) == "DOWNLOAD_FAILED"
    )
    assert len(offline) == 1 and not pinned.is_on(project.workspace.home)


def test_other_files_than_the_pinned_ones_are_refused(project, tmp_path, monkeypatch):
    assert project.error("use", "--semantic", tmp_path) == "NOT_FOUND"
    other = project.write(tmp_path / pinned.WEIGHTS, "another model")
    assert project.error("use", "--semantic", tmp_path) == "WRONG_DIGEST"
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda *_, **__: other)
    confirm = ("--confirm", "--operation-id", project.json("use", "--semantic")["operationId"])
    assert project.error("use", "--semantic", *confirm) == "WRONG_DIGEST"
    assert not pinned.kept(project.workspace.home, pinned.WEIGHTS).exists()


def test_without_the_extra_the_way_to_install_it_is_given(project, monkeypatch):
    monkeypatch.setattr(pinned, "LIBRARIES", ("no_such_library",))
    assert project.error("use", "--semantic") == "EXTRA_REQUIRED"
    project.write(project.workspace.home / pinned.SWITCH, "")
    assert '"onnxruntime' in project.json("status")["warnings"][0]
