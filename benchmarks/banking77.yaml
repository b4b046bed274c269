about: All 77 intents of Banking77 (Casanueva et al. 2020, CC BY 4.0).
loader: wikiskill.suites.banking77:balanced
options:
  sizes: {train: 1000, validation: 300, test: 500}
download:
  train.csv: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/master/banking_data/train.csv
  test.csv: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/master/banking_data/test.csv
get: Get banking_data/ from github.com/PolyAI-LDN/task-specific-datasets.
settings:
  instruction: Classify the bank customer message by intent.
  grader: label
