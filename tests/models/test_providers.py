def test_a_provider_that_langchain_does_not_list_still_works(evolve, monkeypatch, tmp_path):
    (tmp_path / "langchain_unlisted.py").write_text(
        "from langchain_core.language_models import FakeListChatModel\n"
        "def ChatUnlisted(model, **options):\n"
        "    return FakeListChatModel(responses=[model])\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert evolve(model="unlisted:billing", iterations=0).test.final == 0.25
