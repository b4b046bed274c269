about: SealQA. Needs `search_url` for live search, and the datasets extra for Parquet.
loader: wikiskill.suites.tables:questions
options:
  files:
  - '*.jsonl'
  - '*seal*0*.parquet'
  - '*.parquet'
  input: question
  answer: answer
get: 'Run: hf download vtllms/sealqa --repo-type dataset --local-dir DIR.'
settings:
  instruction: Answer the question. Search results may conflict or be out of date.
  environment: search
  grader: judge
  max_steps: 20
