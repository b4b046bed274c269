about: InterCode SQL, the Spider questions on SQLite (Yang et al. 2023, MIT licence).
loader: wikiskill.suites.intercode:load
options: {kind: sql, files: "ic_spider_dev.json"}
get: Clone github.com/princeton-nlp/intercode.
settings:
  instruction: Answer the question about the database.
  environment: folder
  max_steps: 10
