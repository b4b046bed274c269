about: GSM8K test problems (Cobbe et al. 2021, MIT).
loader: wikiskill.suites.tables:questions
options:
  files:
  - test.jsonl
  input: question
  answer: answer
  answer_after: '####'
download:
  test.jsonl: https://raw.githubusercontent.com/openai/grade-school-math/3101c7d5072418e28b9008a6636bde82a006892c/grade_school_math/data/test.jsonl
get: Get grade_school_math/data/test.jsonl from github.com/openai/grade-school-math.
settings:
  instruction: Solve the word problem. The answer is a number.
  grader: numeric
