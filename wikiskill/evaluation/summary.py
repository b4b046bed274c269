"""The verdict in words, for the terminal, the export and the report alike."""

from wikiskill.core.results import Proof
from wikiskill.util.text import plural


def describe(proof: Proof) -> list[str]:
    low, high = (f"{100 * end:+.0f}" for end in proof.interval)
    interval = "95% interval" if proof.looks == 1 else "interval"
    lines = [
        f"{proof.verdict.replace('_', ' ').capitalize()}: test score {proof.baseline:.2f} → "
        f"{proof.final:.2f}, {100 * proof.gain:+.0f} points ({interval} {low} to {high}).",
        f"Of {proof.n} test tasks, {len(proof.fixed)} were fixed and {len(proof.broken)} broken.",
    ]
    if proof.no_skill != proof.baseline:
        lines.append(f"With no skill at all, the test score is {proof.no_skill:.2f}.")
    for name, control in proof.controls.items():
        low, high = (f"{100 * end:+.0f}" for end in control.interval)
        lines.append(
            f"The {name} control scores {control.score:.2f}, so learning added "
            f"{100 * control.gain:+.0f} points to it ({interval} {low} to {high})."
        )
    if proof.more_tasks:
        lines.append(f"About {plural(proof.more_tasks, 'more test task')} would settle it.")
    lines += [f"Warning: {warning}" for warning in proof.warnings]
    return lines + [f"{name}: {a:.2f} → {b:.2f}." for name, (a, b) in proof.categories.items()]
