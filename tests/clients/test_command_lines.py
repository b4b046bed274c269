from wikiskill.clients.registry import CLIENTS


def test_codex_gets_its_dash_after_every_flag():
    words = CLIENTS["codex"].command_line("m", as_agent=True)
    assert words[-5:] == ["--sandbox", "workspace-write", "--model", "m", "-"]


def test_a_client_used_as_a_model_gets_no_permissions():
    words = CLIENTS["gemini"].command_line("", as_agent=False)
    assert words == ["gemini", "--output-format", "stream-json", "--skip-trust"]
