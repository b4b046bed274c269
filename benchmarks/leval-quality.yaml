about: L-Eval's QuALITY stories, split by document (An et al. 2023, GPL-3.0).
loader: wikiskill.suites.leval:leval
options:
  files:
  - quality
download:
  quality.jsonl: https://raw.githubusercontent.com/OpenLMLab/LEval/cd34b050269148aed75acbbe4a599873ad0f37e9/LEval-data/Closed-ended-tasks/quality.jsonl
get: Get LEval-data/ from github.com/OpenLMLab/LEval.
settings:
  instruction: Read the story, and answer with the letter of the right option.
  environment: documents
  grader: label
  max_steps: 24
