about: L-Eval's Natural Questions and contracts, split by document (An et al. 2023, GPL-3.0).
loader: wikiskill.suites.leval:leval
options:
  files:
  - natural_question
  - legal_contract_qa
download:
  natural_question.jsonl: https://raw.githubusercontent.com/OpenLMLab/LEval/cd34b050269148aed75acbbe4a599873ad0f37e9/LEval-data/Open-ended-tasks/natural_question.jsonl
  legal_contract_qa.jsonl: https://raw.githubusercontent.com/OpenLMLab/LEval/cd34b050269148aed75acbbe4a599873ad0f37e9/LEval-data/Open-ended-tasks/legal_contract_qa.jsonl
get: Get LEval-data/ from github.com/OpenLMLab/LEval.
settings:
  instruction: Answer from the document, in its own words and no others.
  environment: documents
  grader: f1
  max_steps: 24
