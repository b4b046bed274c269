about: MATH-500 (Hendrycks et al. 2021, chosen by OpenAI; MIT). Needs the math extra.
loader: wikiskill.suites.tables:questions
options:
  files:
  - test.jsonl
  input: problem
  answer: answer
download:
  test.jsonl: https://huggingface.co/datasets/HuggingFaceH4/MATH-500/resolve/main/test.jsonl
get: Get test.jsonl from the Hugging Face data set HuggingFaceH4/MATH-500.
settings:
  instruction: Solve the problem. Write the answer in LaTeX.
  grader: math
