about: Six intents of Banking77 (Casanueva et al. 2020, CC BY 4.0), few enough for a small model on a CPU.
loader: wikiskill.suites.banking77:banking77
options:
  intents: 6
  sizes: {train: 6, validation: 5, test: 10}
download:
  train.csv: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/master/banking_data/train.csv
  test.csv: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/master/banking_data/test.csv
get: Get banking_data/ from github.com/PolyAI-LDN/task-specific-datasets.
settings:
  instruction: Classify the bank customer message by intent.
  grader: label
  iterations: 4
