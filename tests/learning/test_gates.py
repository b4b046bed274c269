from hypothesis import given
from hypothesis import strategies as st

from wikiskill.evaluation.statistics import Paired
from wikiskill.learning.gates import GATES


def test_the_gates_differ():
    lucky = Paired.of([1, 1, -1] + [0] * 50)
    clear = Paired.of([1] * 9 + [0] * 50)
    assert {name: gate(lucky, 1) for name, gate in GATES.items()} == {
        "strict": True,
        "no-regression": False,
        "confident": False,
    }
    assert {name: gate(clear, 1) for name, gate in GATES.items()} == {
        "strict": True,
        "no-regression": True,
        "confident": True,
    }
    assert not GATES["confident"](clear, 50)
    assert not GATES["strict"](Paired.of([0.1, 0.2, -0.3]), 1)


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=2, max_size=60), st.data())
def test_no_gate_gives_up_on_a_candidate_that_would_pass(scores, data):
    seen = data.draw(st.integers(0, len(scores)))
    final = Paired.of(new - old for old, new in scores)
    at_best = Paired.of((new if n < seen else 1) - old for n, (old, new) in enumerate(scores))
    assert all(gate(at_best, 1) or not gate(final, 1) for gate in GATES.values())
