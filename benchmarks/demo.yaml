about: >
  Route the support tickets of an imaginary bicycle-hire company to its four desks.
  The tickets are model-written and model-labelled.
loader: wikiskill.suites.tables:task_file
options:
  file: demo-tickets.csv
settings:
  instruction: Route the support ticket to the desk that handles it.
  grader: label
  model: local:HuggingFaceTB/SmolLM2-1.7B-Instruct
  iterations: 3
