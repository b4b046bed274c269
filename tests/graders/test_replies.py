# ruff: noqa: RUF001, E501
"""Replies, and the verdict that a person would give each."""

import json
from pathlib import Path

import pytest

from wikiskill.core.settings import Settings
from wikiskill.core.task import Task
from wikiskill.graders.form import right_in_substance
from wikiskill.graders.matching import figure_or_text, number
from wikiskill.graders.registry import TEXT_GRADERS
from wikiskill.util.concurrency import block

DESKS = ["billing", "shipping", "returns"]
YES_NO = ["yes", "no"]
LETTERS = ["A", "B", "C", "D"]
SAVED = (Path(__file__).parent / "replies.jsonl").read_text(encoding="utf-8").splitlines()


def grade(grader, expected, reply, labels=()):
    made, task = TEXT_GRADERS[grader](Settings(), labels), Task(id="t", input="", answer=expected)
    made.check(task)
    return block(made.grade(task, reply))


def rows(*groups):
    """One row for each reply in the list that ends a group."""
    return [(*group[:-1], reply) for group in groups for reply in group[-1]]


@pytest.mark.parametrize("case", [json.loads(line) for line in SAVED], ids=lambda case: case["why"])
def test_saved_replies(case):
    got = grade(case["grader"], case["expected"], case["reply"], case.get("labels", ()))
    assert got.score == case["passes"]


# fmt: off
LABELS = rows(
    (DESKS, "billing", [
        "# Billing", "> billing", "- billing", "`billing`", '"billing"', "__billing__", "_billing_",
        "[billing]", "<b>billing</b>", "\\boxed{\\text{billing}}", "```text\nbilling\n```",
        '{"label": "billing"}', '{"reason": "the shipping fee", "label": "billing"}',
        "**Answer:** billing", "**Final answer: billing**", "Category: Billing", "ｂｉｌｌｉｎｇ",
        "It mentions shipping and returns.\n\nFinal answer: billing",
        "It mentions shipping, but the charge matters, so billing.",
        "It mentions shipping, but it is billing.", "Not shipping but billing.",
        "billing, not shipping", "billing (not shipping)", "billing rather than shipping",
        "It isn't shipping; it's billing.", "shipping. Actually, billing.",
        "Answer: shipping\nWait, that is wrong.\nAnswer: billing", "~~shipping~~ billing",
        "This is a billing issue.", "I think it's billing.", "Probably billing", "billing-related",
        "billing: the shipping fee was doubled", "billing — shipping is only mentioned",
        "billing because the shipping fee was doubled", "billing, since shipping went well",
        "I would classify this as **billing**, although shipping comes up.",
        "The card was not charged right, so this is billing.",
        "Shipping is not the issue. The answer is billing.", "Shipping? No. Billing.",
        "Neither shipping nor returns: billing.", "Label: billing\nReason: shipping was free",
        "Is it billing or shipping? The answer is billing.", "## Answer\nbilling",
        "<think>shipping or returns?</think>billing", "The parcel's shipping was fine.\nbilling",
        "This is a billing issue, not a shipping issue.", "billing.\nIt is not about returns.",
        "I'm not sure, but I think it is billing.", "Billing. Shipping is mentioned too.",
        "This is billing because shipping was charged twice.", "Billing is the best fit; shipping is minor.",
        "It mentions shipping, but the real issue is billing.", "Billing or shipping? Billing.",
        "Billing, shipping fee charged twice", "1. billing", "The correct category is billing. Shipping was fine.",
    ]),
    (DESKS, None, [
        "", "billing/shipping", "billing, shipping", "billing and shipping", "billing | shipping",
        "billing\nshipping\nreturns", "- billing\n- shipping", "1. billing\n2. shipping",
        "Answer: billing or shipping", "Either **billing** or **shipping**.", "billing. Or maybe shipping.",
        "It could be billing, or possibly shipping.", "billing, but it could also be shipping",
        "The answer is billing, shipping or returns.", "billing (or shipping)", "billing? shipping?",
        "It is not billing.", "This isn't a billing issue.", "Definitely not billing", "non-billing",
        "The answer is not billing.", "Billing is wrong.", "Neither billing nor shipping.",
        "It is not billing or shipping.", "I can't tell whether it is billing.", "rebilling",
        "This has nothing to do with billing.", "I'm not sure if this is billing.", "billing_address",
        "billing. shipping. returns.", "I don't believe that this ticket is about billing.",
        "I can't help with billing questions.", "It is hardly billing",
        "I wouldn't call it billing.", "Anything but billing", "billing\nor\nshipping",
    ]),
    (YES_NO, "no", ["No.", "NO!", "**No** - it lapsed", "The answer is no.", "No it is not.",
                    "I would say no.", "No, although some say yes.", "Not yes but no", "no\n\nYes, I checked."]),
    (YES_NO, "yes", ["Yes, no problem.", "Yes. No exceptions apply.", "There is no reason to refuse, so yes.",
                     "Yes it is", "Yes, no one objects."]),
    (YES_NO, None, ["No one knows.", "No-one can say", "yes/no", "Yes and no.", "Maybe yes, maybe no.",
                    "There is no information.", "I cannot say yes.", "No comment.", "yes, no", "No answer"]),
    (["bug", "feature", "other"], "other", ["Other.", "This falls under other.", "Category: other", "the other category"]),
    (["bug", "feature", "other"], "bug", ["A bug, like the other reports.", "On the other hand, it is a bug."]),
    (LETTERS, "B", ["(B)", "B.", "b", "Option B", "**B**. Paris", "B: Paris", "Answer: (B) Paris", "B is correct.",
                    "A is wrong, so B.", "It is a close call, but B.", "I'd pick B", "$\\boxed{B}$",
                    "A) no\nB) yes\n\nAnswer: B", "The answer is B because C is too big.", "B) Vitamin C"]),
    (LETTERS, "A", ["A", "A) a cat", "The answer is A.", "A is correct", "A because it fits"]),
    (LETTERS, None, ["A or B", "A, B, C, D", "A hard one.", "Not B", "A and C", "I'd rather not."]),
    (["(A)", "(B)"], "(B)", ["B", "So the answer is (B)."]),
    (["正面", "负面"], "负面", ["这不是正面，是负面。", "答案：负面", "「负面」", "负面，因为没有正面的词"]),
    (["正面", "负面"], None, ["正面或负面", "不是正面", "正面、负面"]),
    (["肯定", "否定"], "肯定", ["答えは肯定です。", "否定ではなく肯定です"]),
    (["긍정", "부정"], "긍정", ["긍정입니다.", "정답: 긍정"]),
    (["ข่าว", "ข้าว"], "ข่าว", ["คำตอบคือข่าว", "ไม่ใช่ข้าว แต่เป็นข่าว"]),
    (["दिन", "दान"], "दिन", ["उत्तर: दिन।", "यह दिन है", "दान नहीं, दिन"]),
    (["نعم", "لا"], "نعم", ["**نعم**", "الجواب: نعم"]),
    (["да", "нет"], "да", ["Ответ: Да.", "Да, конечно."]),
    (["sí", "si"], "sí", ["**Sí**", "si\u0301."]),
    (["Straße", "Weg"], "Straße", ["STRASSE", "Nicht Weg, sondern Straße."]),
    (["👍", "👎"], "👍", ["I'd say 👍", "**👍**"]),
    (["C", "C++", "C#"], "C++", ["It is C++.", "`C++`", "C++, not C"]),
    (["1.1", "1.10", "1"], "1.10", ["Version 1.10.", "**1.10**"]),
    (["1", "2", "-1"], "-1", ["Score: −1", "**-1**"]),
    (["<5", ">5"], ">5", ["It is >5.", "**>5**"]),
    (["<", ">"], ">", ["Answer: >", "`>`"]),
    (["spam", "not spam"], "not spam", ["This is not spam.", "**Not spam**", "not_spam"]),
    (["positive", "very positive"], "very positive", ["It is very positive."]),
    (["visa_or_amex", "card_not_working", "card"], "card_not_working", ["Intent: card not working", "card\\_not\\_working"]),
    (["true", "false"], "false", ["That is not true; it is false.", "False. The true value is 3."]),
)

NUMBERS = rows(
    ("42", [
        "42.", "**42**", "`42`", "Answer: **42**", "#### 42", "\\boxed{42}", "\\(42\\)", "x = 42", "x=42", "42.0",
        "+42", "४२", "٤٢", "４２", "๔๒", "答案是42。", "共42个", "6 x 7 = 42", "6*7=42", "42 = 6 × 7", "42 (6 x 7)",
        "Answer: 6 × 7 = 42", "The answer is 42, because 6 times 7.", "42, since there are 6 rows of 7",
        "42\n\nThere are 6 rows of 7.", "42. There are 6 rows of 7.", "Not 41 but 42.", "42, not 41",
        "41. Wait, actually 42.", "Answer: 41\nThat is wrong.\nFinal answer: 42", "It is **42** for all 3 cases.",
        "1. Take 6.\n2. Multiply by 7.\n3. We get 42.", "The total is 42 [1].", "42 out of 50", "42 ± 2",
        "She earns $42 for 3 hours.", "He buys 3 hats for $42.", "The cost of 3 hats is $42.", "42nd", "42°C",
        "42 m²", "42 m/s^2", "42 km/h", "42kg", "42m", "42 cm3", "42%", "USD42", "₹42", "about 42", "≈42", "~42",
        "It rose from 30 to 42.", "I am 90% sure that it is 42.", "42\nConfidence: 0.9", "50 - 8 = 42", "50-8=42",
        "Answer: 6 rows hold 7 each, so 6 * 7 = 42.", "The answer is 42 apples in 3 boxes.", "84/2", "84/2 = 42",
        '{"answer": 42, "steps": 3}', "\\boxed{42}\n\nThat took 3 steps.", "It is 42. Check: 42 / 6 = 7.",
        "Since 6 rows hold 7, there are 42.", "At 3:30 there were 42.", "42 or 42.0", "- 42", "So 42 H2O molecules",
        "**Step 1:** 6 rows.\n**Step 2:** That makes 42.", "The final answer is: $\\boxed{42}$", "42 hours, or 1.75 days\nAnswer: 42",
        "$42/year", "10 + 32 = 42 more than the 3 he had.",
        "Answer: 6 rows stayed upright because 12 / 2 = 6\nSo 6 * 7 = 42", "35 checked in, so 35 + 7 = 42 guests",
        "There are 42 apples because 6 rows hold 7.", "Result: 42 (rounded to 2 places)",
    ]),
    ("0.5", ["½", "\\frac{1}{2}", "$\\dfrac{1}{2}$", ".5", "50%", "50 per cent", "0,5", "1/2 or 0.5", "5e-1", "2^-1", "٠٫٥", "1 / 2"]),
    ("1.5", ["1 1/2", "1½", "1 and 1/2 cups", "3/2", "1\\frac{1}{2}", "1-1/2 inches"]),
    ("-1.5", ["-1 1/2", "−1.5", "minus 1.5", "-$1.50", "$-1.50", "-\\frac{3}{2}", "x = -1.5", "negative 1.5", "－１．５"]),
    ("1200000", ["1.2 million", "$1.2M", "1,200,000", "1 200 000", "1\u202f200\u202f000", "12,00,000", "12 lakh", "120万",
                 "1.2 × 10⁶", "1.2 \\times 10^{6}", "1.2e6", "1.2*10^6", "1200k", "1'200'000", "1\\,200\\,000"]),
    ("25%", ["25", "0.25", "25 %", "1/4", "25\\%", "25％"]),
    ("1234.5", ["1.234,5"]),
    ("8", ["2³", "2^3"]),
    ("3/4", ["0.75", "75%"]),
    ("2.5 million", ["2,500,000"]),
    ("300", ["300K", "300 K"]),
    ("12345678901234567891", ["12,345,678,901,234,567,891"]),
)

WRONG_NUMBERS = rows(
    ("12", [
        "", "10-12", "10–12", "10 to 12", "between 10 and 12", "12 or 13", "Answer: 12 or 13", "10, 11, 12", "10 and 12",
        "10 kg or 12 kg", "$10 or $12", "Maybe 10, maybe 12.", "12, or possibly 13", "10\n11\n12", "It is not 12.",
        "The answer isn't 12.", "13, not 12", "Not 12 but 13", "12 is wrong", "5/12", "12 million", "-12", "−12", "1.12",
        "312", "B12", "3:12", "2024-01-12", "1.2.12", "I cannot tell if it is 12.", "It is more than 12.", "12 1/2", "12½",
        "Answer: 13\nI checked 12 times.", "13 (1 + 12)", "12. Actually, 13.", "10^12", "12/0", "12e999999999", "1 + 12",
        "The answer is 12 + 1 = 13.", "**12** or **13**", "The answer is 12, but it could be 13.", "1,12", "Answer: 12-15",
    ]),
    ("23", ["2³"]), ("25%", ["0.25%", "2500"]), ("0.25", ["0.25%", "25"]), ("1e-12", ["2e-12", "0"]),
    ("12345678901234567891", ["12345678901234567892"]),
)

TEXTS = rows(
    ("exact", "Paris", 1, [
        "*Paris*", "__Paris__", "`Paris`", '"Paris"', "“Paris”.", "**Paris.**", "**Paris**.", "# Paris", "> Paris", "- Paris",
        "Paris!", "Paris。", "~~~\nParis\n~~~", "\\boxed{\\text{Paris}}", "**Answer:** Paris", "**Answer**: Paris", "**Answer: Paris**",
        "Final answer: **Paris**", "The answer is Paris.", "France's capital.\n\nAnswer: Paris", "Answer:\nParis", "答案：Paris",
        "Answer: Paris\n\nIt lies on the Seine.", "Answer: Paris\nReason: it is the capital", "Ｐａｒｉｓ", "Paris\u200b",
        "The answer is Paris, because it is the capital.", "So it is $\\boxed{Paris}$.", "Answer: Lyon\nFinal answer: Paris",
    ]),
    ("exact", "Paris", 0, [
        "It is Paris", "Paris or Lyon", "Answer: Paris or Lyon", "Answer: not Paris", "Paris, Texas", "Paris?", "~~Paris~~", "Parí",
        "Answer: Paris\n\nOr maybe Lyon.", "Answer: Paris\nAnswer: Lyon", "Paris\nLyon", "\\boxed{Lyon} or \\boxed{Paris}",
        "Wrong answer: Paris", "I don't think the answer is Paris.", "Answer: Paris\nLyon",
    ]),
    ("exact", "**kwargs", 1, ["`**kwargs`", "Answer: **kwargs"]), ("exact", "init", 0, ["__init__"]),
    ("exact", "> >", 0, ["> > >", ">"]), ("exact", "] ]", 1, ["Answer: ] ]", "`] ]`"]), ("exact", "5", 0, ["-5", "- 5", "5!", ".5"]),
    ("exact", "2³", 1, ["2^3", "**2³**"]), ("exact", "1½", 0, ["11/2"]), ("exact", "x²", 0, ["x2"]), ("exact", "8 km²", 1, ["8 km2"]),
    ("exact", "Acme, Inc.", 1, ["Answer: Acme, Inc.", "**Acme, Inc.**"]), ("exact", "1.10", 0, ["1.1"]), ("exact", "दिन", 1, ["दिन।"]),
    ("contains", "Paris", 1, ["Paris's mayor", "**Paris**", "Not Lyon but Paris.", "首都是Paris。", "Paris is larger than Lyon."]),
    ("contains", "Paris", 0, ["Parisian", "It is not Paris.", "Paris or Lyon", "It is Lyon or Paris.", "I don't know if it is Paris."]),
    ("contains", "12", 1, ["It is 12.", "12kg", "$12.00"]), ("contains", "12", 0, ["12.5", "3.12", "-12", "12,000", "120"]),
    ("contains", "refund", 1, ["Refunds take a week."]), ("contains", "北京", 1, ["首都是北京。"]), ("contains", "दिन", 0, ["दिनों"]),
    ("contains", "New York", 1, ["In New\nYork.", "New\n\nYork"]), ("contains", "C", 0, ["C++"]), ("contains", "no", 0, ["no idea"]),
    ("json", '{"a": 1}', 1, [
        'Here: {"a": 1}. Done [1].', 'Like {"a": 0}:\n```json\n{"a": 1}\n```', '```json\n{"a": 1}\n```\nNot {"a": 2} as before.',
        'Answer: {"a": 1} from {"b": 2}', '{"a": 1.0}', 'Not {"a": 2} but {"a": 1}', '{"a": 1}\n\nAn empty one is {}.',
    ]),
    ("json", '{"a": 1}', 0, ['{"a": 2} or {"a": 1}', 'It is not {"a": 1}', '{"a": "1"}', '{"a": 1', "{'a': 1}", '[{"a": 1}]', '{"a": NaN}']),
    ("json", "[true, null]", 1, ["It is [true, null].", "It is [true, null] [2]."]), ("json", "[3]", 1, ["It is [3]."]),
    ("json", "[3]", 0, ["[1, 2]\n\nSee note [3].", "It is [1, 2], see [3]."]), ("json", '"a[1]"', 1, ['"a[1]"']),
    ("json", "true", 1, ["```json\ntrue\n```", "Answer: true"]), ("json", "true", 0, ["1"]),
    ("f1", "red fox", 1, ["Answer: the red fox", "“red fox”"]), ("f1", "北京大学", 2 / 3, ["北京"]), ("f1", "yes", 1, ["**Yes**"]),
    ("regex", r"^\d+$", 1, ["<Answer>12</Answer>"]),
)

SUBSTANCE = rows(
    ("Paris", True, ["It is Paris", "The capital of France is Paris.", "Paris, of course, on the Seine", "Not Lyon but Paris"]),
    ("Paris", False, ["", "Not Paris", "Paris or Lyon", "It may be Lyon or Paris.", "Parisian", "Paris and Lyon", "Lyon, Paris, Nice",
                      "Is Paris or is Lyon the capital of France?", "is paris or is lyon the capital", "Paris is big. Answer: Lyon",
                      "I can't say whether it is Paris.", "It is Paris, but it could be Lyon.", "It is Lyon, not Paris."]),
    ("42", True, ["There are 42 of them.", "42.0"]), ("42", False, ["41 or 42", "not 42", "420"]),
    ("", False, ["", "anything"]), ("(B)", True, ["B", "(B) Monday"]), ("] ]", False, ["] ] >"]), ("no", False, ["no idea"]),
    ('{"a": true}', True, ["{'a': True}", '{"result": {"a": true}}', '[{"a": true}]', '"{\\"a\\": true}"', 'It is {"a": true}']),
    ('{"a": true}', False, ['{"a": 1}', '{"a": false} or {"a": true}']),
    ("ant bee", False, ["ant bee cat", "cat ant bee"]), ("1.10", False, ["1.1"]), ("007", False, ["7"]),
)
# fmt: on


@pytest.mark.parametrize(("labels", "given", "reply"), LABELS)
def test_a_reply_passes_for_the_label_it_gives_and_no_other(labels, given, reply):
    passing = [label for label in labels if grade("label", label, reply, labels).score]
    assert passing == ([given] if given else [])


@pytest.mark.parametrize(("expected", "reply"), NUMBERS)
def test_the_right_number_passes(expected, reply):
    assert grade("numeric", expected, reply).feedback == "Correct."
    assert grade("numeric", "7", reply).score == 0


@pytest.mark.parametrize(("expected", "reply"), WRONG_NUMBERS)
def test_a_wrong_denied_or_hedged_number_fails(expected, reply):
    assert grade("numeric", expected, reply).score == 0


@pytest.mark.parametrize(("grader", "expected", "score", "reply"), TEXTS)
def test_texts(grader, expected, score, reply):
    assert grade(grader, expected, reply).score == pytest.approx(score)


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ("billing or shipping", 0),
        ("It could be billing. It could be shipping. It could be returns.", 0),
        ("Answer: shipping. The billing was fine.", 0),
        ("Send it to billing, as the shipping fee is wrong.", 1),
        ("Send it to the billing desk.", 1),
    ],
)
def test_contains_knows_the_other_answers(reply, score):
    assert grade("contains", "billing", reply, DESKS).score == score


@pytest.mark.parametrize(("expected", "right", "reply"), SUBSTANCE)
def test_right_in_substance(expected, right, reply):
    task = Task(id="t", input="Is Paris or is Lyon the capital of France?", answer=expected)
    assert right_in_substance(task, reply, []) is right


def test_an_echo_is_not_right_in_substance():
    task = Task(id="t", input="My billing is wrong", answer="billing")
    assert not right_in_substance(task, "You wrote: my billing is wrong.", DESKS)
    assert right_in_substance(task, "That goes to billing.", DESKS)


def test_a_pattern_that_would_run_for_ever_fails_with_the_reason():
    got = grade("regex", "^(a|aa)+$", "a" * 80 + "!")
    assert got.score == 0
    assert "time limit" in got.feedback
    assert grade("regex", "^(a+)+$", "a" * 40 + "!").score == 0


def test_a_figure_may_repeat_the_scale_that_its_question_names():
    assert figure_or_text(Task(id="t", input="", answer="2,602"), "$2,602 million").score == 1


def test_a_whole_text_as_a_number():
    assert [number(text) for text in ("25%", "$1,200.5", "+3", "-.5")] == [25, 1200.5, 3, -0.5]
