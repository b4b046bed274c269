about: OfficeQA questions on Treasury Bulletins, split by document.
loader: wikiskill.suites.officeqa:officeqa
get: Accept the terms of the gated Hugging Face data set databricks/officeqa, and put its CSV and its
  parsed text bulletins in one folder.
settings:
  instruction: Answer the question from the bulletins, with the figure alone.
  environment: documents
  grader: wikiskill.graders.matching:figure_or_text
  max_steps: 24
