"""The Python agent of the saved workspace `python`. Its source is part of that workspace's keys."""

DESKS = {"refund": "billing", "crash": "engineering", "login": "accounts", "parcel": "shipping"}


def agent(task, skills):
    topic = task.split()[-1]
    return DESKS[topic] if f"A {topic} goes" in skills else "billing"
