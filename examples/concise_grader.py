"""A grader that gives half marks to a right answer with other words around it."""

from wikiskill import Grade, Task


def grade(task: Task, answer: str) -> Grade:
    expected = task.answer.casefold()
    given = answer.strip().casefold()
    if given == expected:
        return Grade(score=1)
    if expected in given:
        return Grade(score=0.5, feedback=f"Right, but reply with only '{task.answer}'.")
    return Grade(score=0, feedback=f"The right answer is '{task.answer}'.")
