"""Plays one ALFWorld game: a JSON command a line in, a JSON state a line out."""

import json
import os
import sys
from typing import Any


def start(game: str, **extra_infos: bool) -> Any:
    import textworld
    from alfworld.agents.environment.alfred_tw_env import AlfredDemangler

    infos = textworld.EnvInfos(won=True, admissible_commands=True, **extra_infos)
    return textworld.start(game, infos, wrappers=[AlfredDemangler()])


def main(game: str) -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # The engine prints too.
    engine = start(game)
    state = engine.reset()
    while True:
        view = {
            "text": state.feedback.strip(),
            "commands": state.admissible_commands,
            "won": bool(state.won),
        }
        print(json.dumps(view), file=replies, flush=True)
        if not (line := sys.stdin.readline()):
            return
        state, _, _ = engine.step(json.loads(line))


if __name__ == "__main__":
    main(sys.argv[1])
