about: tau2-bench retail (Sierra, MIT). The judge model plays the customer.
loader: wikiskill.suites.tau.loader:tau
options:
  domain: retail
download:
  tasks.json: https://raw.githubusercontent.com/sierra-research/tau2-bench/a2c024725189473d2d7cea3a5cfdbcc67478e41f/data/tau2/domains/retail/tasks.json
  split_tasks.json: https://raw.githubusercontent.com/sierra-research/tau2-bench/a2c024725189473d2d7cea3a5cfdbcc67478e41f/data/tau2/domains/retail/split_tasks.json
  policy.md: https://raw.githubusercontent.com/sierra-research/tau2-bench/a2c024725189473d2d7cea3a5cfdbcc67478e41f/data/tau2/domains/retail/policy.md
  db.json: https://raw.githubusercontent.com/sierra-research/tau2-bench/a2c024725189473d2d7cea3a5cfdbcc67478e41f/data/tau2/domains/retail/db.json
get: Get data/tau2/domains/ from github.com/sierra-research/tau2-bench.
settings:
  instruction: You are a customer service agent. Follow the policy.
  environment: tau
