"""Programs that play a user's own agent and the four headless clients."""

from conftest import program

ROUTER = """
import glob, os, sys
ticket = sys.stdin.read()
skills = "".join(open(p).read() for p in glob.glob(FOLDER + "/*/SKILL.md"))
wanted = f"A {ticket.split()[-1]} goes"
known = [line.split()[-1][:-1] for line in skills.splitlines() if wanted in line]
answer = (known or ["billing"])[0]
"""
MY_AGENT = ROUTER.replace("FOLDER", 'os.environ["WIKISKILL_SKILLS"]') + "print(answer)"

CLAUDE = """
use = {"type": "tool_use", "name": "Skill", "input": {"skill": "routing"}}
emit(type="assistant", message={"content": [use] * loads})
emit(type="result", subtype="success", is_error=failed, result=answer, total_cost_usd=0.01)
"""
CODEX = """
command = "cat .agents/skills/routing/SKILL.md" if loads else "ls"
emit(type="item.completed", item={"type": "command_execution", "command": command})
emit(type="item.completed", item={"type": "agent_message", "text": answer})
emit(type="turn.failed" if failed else "turn.completed", error={"message": answer})
"""
GEMINI = """
emit(type="tool_use", tool_name="activate_skill" if loads else "ls", parameters={"name": "routing"})
for part in (answer[:2], answer[2:]):
    emit(type="message", role="assistant", content=part, delta=True)
emit(type="result", status="error" if failed else "success", error=answer)
"""
OPENCODE = """
tool = "skill" if loads else "ls"
emit(type="tool_use", part={"tool": tool, "state": {"input": {"name": "routing"}}})
emit(type="error", error=answer) if failed else emit(type="text", part={"text": answer})
"""
STAND_INS = {
    "claude": (".claude/skills", CLAUDE),
    "codex": (".agents/skills", CODEX),
    "gemini": (".gemini/skills", GEMINI),
    "opencode": (".opencode/skills", OPENCODE),
}
EMIT = "print('a warning')\ndef emit(**event): print(json.dumps(event))"


def install(name, setup="", loads=True, failed=False):
    folder, events = STAND_INS[name]
    source = (
        ROUTER.replace("FOLDER", repr(folder))
        + f"import json\nloads, failed = {loads}, {failed}\n{setup}\n"
    )
    program(f"bin/{name}", source + EMIT + events)
